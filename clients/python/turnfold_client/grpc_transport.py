"""The transports over gRPC: one that blocks, and one for asyncio."""

import asyncio
import threading
import time
from collections.abc import AsyncIterator, Callable
from functools import partial
from queue import SimpleQueue
from typing import Any, Generic

import grpc
from google.protobuf.message import Message

from turnfold_client.errors import from_grpc
from turnfold_client.loopback import is_loopback
from turnfold_client.tokens import TokenHeader
from turnfold_client.transport import ResponseT, Stream, method_for

CHANNEL_OPTIONS = {
    # gRPC's own backoff grows to two minutes, and would keep us away long after a restart.
    "grpc.initial_reconnect_backoff_ms": 100,
    "grpc.max_reconnect_backoff_ms": 1_000,
    # Pings find a connection that died without a word, about as soon as the socket's do. gRPC
    # may let two intervals pass before it sends one.
    "grpc.keepalive_time_ms": 4_000,
    "grpc.keepalive_timeout_ms": 6_000,
    "grpc.http2.ping_timeout_ms": 6_000,
    "grpc.http2.max_pings_without_data": 0,
}
INTERRUPTED_CLOSE_S = 1


class _Channel:
    """A channel of `grpc` or of `grpc.aio`, which are opened and called alike."""

    def __init__(
        self,
        library: Any,
        address: str,
        credentials: grpc.ChannelCredentials | None,
        token_header: TokenHeader,
    ) -> None:
        self._token_header = token_header
        self._token_prefix = "Bearer " if token_header == "authorization" else ""
        self.address, options = address.strip(), list(CHANNEL_OPTIONS.items())
        options.append(("grpc.enable_http_proxy", int(not is_loopback(self.address))))
        if credentials is None:
            self._channel = library.insecure_channel(self.address, options)
        else:
            self._channel = library.secure_channel(self.address, credentials, options)
        self.was_interrupted = False
        self._stubs: dict[type[Message], Callable[..., Any]] = {}

    def stub(
        self, request: Message, response_type: type[Message], token: str, timeout_s: float | None
    ) -> Callable[[object], Any]:
        """Starts the request's RPC, when given the request or an iterator of requests."""
        if type(request) not in self._stubs:
            method = method_for(request)
            sends = "stream" if method.client_streaming else "unary"
            receives = "stream" if method.server_streaming else "unary"
            self._stubs[type(request)] = getattr(self._channel, f"{sends}_{receives}")(
                f"/{method.containing_service.full_name}/{method.name}",
                type(request).SerializeToString,
                response_type.FromString,
            )
        metadata = ((self._token_header, self._token_prefix + token),) if token else ()
        return partial(self._stubs[type(request)], metadata=metadata, timeout=timeout_s)

    def close(self) -> Any:
        return self._channel.close()


class _BlockingStream(Generic[ResponseT]):
    def __init__(self, start: Callable[[object], Any], first: Message, channel: _Channel) -> None:
        self._channel = channel
        self._outbox: SimpleQueue[Message | None] = SimpleQueue()
        self.send(first)
        self._call = start(iter(self._outbox.get, None) if _sends_stream(first) else first)

    async def read(self) -> ResponseT | None:
        try:
            return next(self._call, None)
        except grpc.RpcError as error:
            raise from_grpc(error, self._channel.address) from None
        except KeyboardInterrupt:
            self._channel.was_interrupted = True
            raise

    def send(self, request: Message) -> None:
        self._outbox.put(request)

    def cancel(self) -> None:
        self._call.cancel()
        # Ends the thread in which gRPC waits for the next request.
        self._outbox.put(None)


class _AsyncStream(Generic[ResponseT]):
    def __init__(self, start: Callable[[object], Any], first: Message, address: str) -> None:
        self._address = address
        self._outbox: asyncio.Queue[Message | None] = asyncio.Queue()
        self.send(first)
        self._call = start(_until_none(self._outbox) if _sends_stream(first) else first)

    async def read(self) -> ResponseT | None:
        try:
            response: ResponseT = await self._call.read()
        except grpc.RpcError as error:
            raise from_grpc(error, self._address) from None
        return response if isinstance(response, Message) else None

    def send(self, request: Message) -> None:
        self._outbox.put_nowait(request)

    def cancel(self) -> None:
        self._call.cancel()
        self._outbox.put_nowait(None)


class BlockingGrpcTransport:
    can_await = False

    def __init__(
        self,
        address: str,
        credentials: grpc.ChannelCredentials | None,
        token_header: TokenHeader = "authorization",
    ) -> None:
        self._channel = _Channel(grpc, address, credentials, token_header)

    async def call(
        self, request: Message, response_type: type[ResponseT], token: str, timeout_s: float
    ) -> ResponseT:
        start = self._channel.stub(request, response_type, token, timeout_s)
        try:
            response: ResponseT = start(request)
        except grpc.RpcError as error:
            raise from_grpc(error, self._channel.address) from None
        return response

    def open_stream(
        self,
        request: Message,
        response_type: type[ResponseT],
        token: str,
        timeout_s: float | None = None,
    ) -> Stream[ResponseT]:
        start = self._channel.stub(request, response_type, token, timeout_s)
        return _BlockingStream(start, request, self._channel)

    async def sleep(self, seconds: float) -> None:
        time.sleep(seconds)  # noqa: ASYNC251

    async def close(self) -> None:
        if not self._channel.was_interrupted:
            self._channel.close()
            return
        # Ctrl-C can leave one of gRPC's locks held, and closing would then wait for ever.
        closing = threading.Thread(target=self._channel.close, daemon=True)
        closing.start()
        closing.join(INTERRUPTED_CLOSE_S)


class AsyncGrpcTransport:
    can_await = True

    def __init__(
        self,
        address: str,
        credentials: grpc.ChannelCredentials | None,
        token_header: TokenHeader = "authorization",
    ) -> None:
        self._channel = _Channel(grpc.aio, address, credentials, token_header)

    async def call(
        self, request: Message, response_type: type[ResponseT], token: str, timeout_s: float
    ) -> ResponseT:
        start = self._channel.stub(request, response_type, token, timeout_s)
        try:
            response: ResponseT = await start(request)
        except grpc.RpcError as error:
            raise from_grpc(error, self._channel.address) from None
        return response

    def open_stream(
        self,
        request: Message,
        response_type: type[ResponseT],
        token: str,
        timeout_s: float | None = None,
    ) -> Stream[ResponseT]:
        start = self._channel.stub(request, response_type, token, timeout_s)
        return _AsyncStream(start, request, self._channel.address)

    async def sleep(self, seconds: float) -> None:
        await asyncio.sleep(seconds)

    async def close(self) -> None:
        await self._channel.close()


def _sends_stream(request: Message) -> bool:
    return bool(method_for(request).client_streaming)


async def _until_none(outbox: asyncio.Queue[Message | None]) -> AsyncIterator[Message]:
    while (request := await outbox.get()) is not None:
        yield request
