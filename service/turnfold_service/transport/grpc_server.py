"""Puts the methods on gRPC: tokens in, statuses out."""

from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import aclosing
from typing import Any, NoReturn, TypeAlias
from urllib.parse import unquote

import grpc
from google.protobuf import any_pb2
from google.rpc import status_pb2

from turnfold_engine.rules.errors import RequestError
from turnfold_service.auth import tokens
from turnfold_service.observing import ID_HEADER, PARENT_HEADER, Trace
from turnfold_service.transport.gate import Gate, by_name
from turnfold_service.transport.methods import Method
from turnfold_service.transport.statuses import STATUS_BY_ERROR, error_info, message_of

Context: TypeAlias = "grpc.aio.ServicerContext[Any, Any]"


def service_handler(methods: Sequence[Method], gate: Gate) -> grpc.GenericRpcHandler:
    handlers: dict[str, grpc.RpcMethodHandler[Any, Any]] = {}
    for method in methods:
        if method.takes_stream:
            handlers[method.name] = grpc.stream_stream_rpc_method_handler(_streaming(method, gate))
        elif method.gives_stream:
            handlers[method.name] = grpc.unary_stream_rpc_method_handler(_streaming(method, gate))
        else:
            handlers[method.name] = grpc.unary_unary_rpc_method_handler(_unary(method, gate))
    return grpc.method_handlers_generic_handler(methods[0].service_name, handlers)


def _unary(method: Method, gate: Gate) -> Callable[[bytes, Any], Awaitable[bytes]]:
    async def handle(data: bytes, context: Context) -> bytes:
        headers = _headers_of(context)
        trace = Trace(headers.get(PARENT_HEADER, ""))
        try:
            response = await method.call(data, *_caller(context, headers, gate), trace)
        except RequestError as error:
            await _reject(context, error, trace.id)
        if trace.id:
            context.set_trailing_metadata(((ID_HEADER, trace.id),))
        return response

    return handle


def _streaming(method: Method, gate: Gate) -> Callable[[Any, Any], Awaitable[None]]:
    async def handle(sent: bytes | AsyncIterator[bytes], context: Context) -> None:
        try:
            caller = _caller(context, _headers_of(context), gate)
            # Closed here and not by the collector, so that an abandoned watch ends at once.
            async with aclosing(method.stream(sent, *caller)) as responses:
                async for response in responses:
                    await context.write(response)
                    # An idle watcher must not keep its last update in memory.
                    del response
        except RequestError as error:
            await _reject(context, error)

    return handle


def _headers_of(context: Context) -> dict[str, str]:
    return by_name((key, value) for key, value in context.invocation_metadata() or ())


def _caller(context: Context, headers: dict[str, str], gate: Gate) -> tuple[str, str]:
    """Return the call's token, and the client that it counts as."""
    token = tokens.token_in(headers.get("authorization", ""), headers.get(tokens.TOKEN_HEADER, ""))
    # Without its port, so that what is known of an address serves all its connections.
    peer = unquote(context.peer()).partition(":")[2].rpartition(":")[0]
    return token, gate.client(peer, headers, token)


async def _reject(context: Context, error: RequestError, trace_id: str = "") -> NoReturn:
    code, message, info = STATUS_BY_ERROR[type(error)], message_of(error), any_pb2.Any()
    info.Pack(error_info(error))
    status = status_pb2.Status(code=code.value[0], message=message, details=[info])
    details = "grpc-status-details-bin", status.SerializeToString()
    await context.abort(code, message, (details, (ID_HEADER, trace_id)) if trace_id else (details,))
