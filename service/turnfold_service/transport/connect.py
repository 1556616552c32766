"""Puts the methods on Connect and gRPC-Web, and serves the browser table beside them."""

from collections.abc import AsyncIterator, Sequence
from contextlib import aclosing
from functools import partial
from typing import Any, NamedTuple

from connectrpc.code import Code
from connectrpc.errors import ConnectError
from connectrpc.method import IdempotencyLevel, MethodInfo, StreamType
from connectrpc.request import RequestContext
from connectrpc.server import ConnectASGIApplication, Endpoint
from starlette.datastructures import Headers
from starlette.middleware.cors import CORSMiddleware
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from turnfold_engine.rules.errors import RequestError
from turnfold_service.auth import tokens
from turnfold_service.auth.identity import Identities
from turnfold_service.errors import NotAllowed
from turnfold_service.observing import ID_HEADER, PARENT_HEADER, Trace
from turnfold_service.transport import guest_cookie
from turnfold_service.transport.decoding import Json
from turnfold_service.transport.encoding import as_json, parsed
from turnfold_service.transport.gate import Gate, by_name
from turnfold_service.transport.grpc_web_text import GRPC_WEB, TEXT_TYPES, as_text
from turnfold_service.transport.methods import Method
from turnfold_service.transport.static_files import StaticFiles
from turnfold_service.transport.statuses import STATUS_BY_ERROR, error_info, message_of
from turnfold_service.validation import MAX_REQUEST_BYTES

REASON_HEADER = "turnfold-reason"
EXPOSED_HEADERS = [
    "grpc-status",
    "grpc-message",
    "grpc-status-details-bin",
    REASON_HEADER,
    ID_HEADER,
]
PREFLIGHT_KEPT_S = 7200
GRPC_WEB_TYPES = (GRPC_WEB, f"{GRPC_WEB}+proto", f"{GRPC_WEB}+json")
CONTENT_TYPES = {
    StreamType.UNARY: ("application/json", "application/proto", *GRPC_WEB_TYPES),
    StreamType.SERVER_STREAM: (
        "application/connect+json",
        "application/connect+proto",
        *GRPC_WEB_TYPES,
    ),
}


class Encoded(NamedTuple):
    """A response that is encoded already, with its message's type."""

    type_name: str
    data: bytes


class BinaryCodec:
    """Passes protobuf's binary form through as it is."""

    def name(self) -> str:
        return "proto"

    def encode(self, message: Encoded) -> bytes:
        return message.data

    def decode(self, data: bytes | bytearray, message_class: Any) -> bytes:
        """Leave the decoding to the method, which first checks the caller's limits."""
        return bytes(data)


class JsonCodec:
    """Turns an encoded response into protobuf's JSON."""

    def name(self) -> str:
        return "json"

    def encode(self, message: Encoded) -> bytes:
        try:
            return as_json(*message)
        except RequestError as error:
            raise _error(error) from None

    def decode(self, data: bytes | bytearray, message_class: Any) -> Json:
        return Json(bytes(data))


class Api(ConnectASGIApplication[None]):
    """The Connect and gRPC-Web application, with every service under one root."""

    @property
    def path(self) -> str:
        return "/"


def web_app(
    methods: Sequence[Method], gate: Gate, identities: Identities, cors_origins: Sequence[str]
) -> ASGIApp:
    # HTTP/1.1 cannot stream both ways.
    endpoints = {
        f"/{method.service_name}/{method.name}": _endpoint(method, gate)
        for method in methods
        if not method.takes_stream
    }
    api: Any = Api(
        service=None,
        endpoints=lambda _: endpoints,
        read_max_bytes=MAX_REQUEST_BYTES,
        codecs=[BinaryCodec(), JsonCodec()],
    )
    static_files = StaticFiles()

    async def app(scope: Scope, receive: Receive, send: Send) -> None:
        # Another site's cookie may be in any encoding, and the library takes only UTF-8.
        scope["headers"] = [(k, v.decode(errors="replace").encode()) for k, v in scope["headers"]]
        endpoint = endpoints.get(scope["path"])
        if endpoint and endpoint.method.stream_type != StreamType.UNARY:
            send = partial(_send_unbuffered, send)
        kind = Headers(scope=scope).get("content-type", "").partition(";")[0].strip().lower()
        if endpoint is None and scope["method"] in ("GET", "HEAD"):
            await (_refusal(gate, scope) or static_files)(scope, receive, send)
        elif endpoint is None or scope["method"] != "POST":
            await api(scope, receive, send)
        elif kind in TEXT_TYPES:
            await as_text(api, scope, receive, send)
        elif kind in (kinds := CONTENT_TYPES[endpoint.method.stream_type]):
            await api(scope, receive, send)
        else:
            advice = f"Send this method a content-type of {', '.join(kinds[:2])} or {GRPC_WEB}.\n"
            await PlainTextResponse(advice, 415)(scope, receive, send)

    shared = CORSMiddleware(
        app,
        allow_origins=cors_origins,
        allow_methods=["GET", "POST"],
        allow_headers=["*"],
        expose_headers=EXPOSED_HEADERS,
        max_age=PREFLIGHT_KEPT_S,
    )
    cookie = guest_cookie.GuestCookie(identities, gate)

    async def routed(scope: Scope, receive: Receive, send: Send) -> None:
        # No other origin may read the cookie's token, not even one that --cors-origins names.
        await (cookie if scope["path"] == guest_cookie.PATH else shared)(scope, receive, send)

    return routed


def _refusal(gate: Gate, scope: Scope) -> ASGIApp | None:
    """Return the page that says why the table would not work this way, if it would not."""
    try:
        gate.client((scope["client"] or [""])[0], by_name(Headers(scope=scope).items()))
    except NotAllowed as error:
        return PlainTextResponse(f"Refused: {error}.\n", 403)
    return None


async def _send_unbuffered(send: Send, message: Message) -> None:
    """Tell nginx not to buffer, since by default it would hold a watch's messages back."""
    if message["type"] == "http.response.start":
        message["headers"] = [*message["headers"], (b"x-accel-buffering", b"no")]
    await send(message)


def _endpoint(method: Method, gate: Gate) -> Any:
    def caller(context: RequestContext[Any, Any]) -> tuple[str, str]:
        headers = by_name(context.request_headers.allitems())
        token = tokens.token_in(
            headers.get("authorization", ""), headers.get(tokens.TOKEN_HEADER, "")
        )
        return token, gate.client((context.client_address or "").rpartition(":")[0], headers, token)

    async def call(request: Any, context: RequestContext[Any, Any]) -> Encoded:
        trace = Trace(context.request_headers.get(PARENT_HEADER, ""))
        try:
            return Encoded(
                method.response_name, await method.call(request, *caller(context), trace)
            )
        except RequestError as error:
            context.response_headers[REASON_HEADER] = error.reason
            raise _error(error) from None
        finally:
            if trace.id:
                context.response_headers[ID_HEADER] = trace.id

    async def stream(request: Any, context: RequestContext[Any, Any]) -> AsyncIterator[Encoded]:
        try:
            async with aclosing(method.stream(request, *caller(context))) as responses:
                async for response in responses:
                    yield Encoded(method.response_name, response)
        except RequestError as error:
            context.response_trailers[REASON_HEADER] = error.reason
            raise _error(error) from None

    is_stream = method.gives_stream
    info: MethodInfo[Any, Any] = MethodInfo(
        name=method.name,
        service_name=method.service_name,
        input=method.request_type,
        output=Encoded,
        idempotency_level=IdempotencyLevel.UNKNOWN,
        stream_type=StreamType.SERVER_STREAM if is_stream else StreamType.UNARY,
    )
    return Endpoint.server_stream(info, stream) if is_stream else Endpoint.unary(info, call)


def _error(error: RequestError) -> ConnectError:
    info = error_info(error)
    # A detail that is given as a message is also sent as JSON, under "debug".
    detail = parsed(info.DESCRIPTOR.full_name, info.SerializeToString())
    return ConnectError(Code[STATUS_BY_ERROR[type(error)].name], message_of(error), [detail])
