"""The transports over the socket: one for asyncio, and one that blocks on it."""

import asyncio
import os
import ssl
import threading
import time
import weakref
from collections.abc import Coroutine
from functools import cache
from typing import Any, Generic, TypeVar

import grpc
from google.protobuf.message import Message

from turnfold_client.errors import TurnfoldError
from turnfold_client.socket_call import Call
from turnfold_client.socket_link import Link, closed_error
from turnfold_client.transport import ResponseT, Stream

T = TypeVar("T")


class AsyncSocketTransport:
    can_await = True

    def __init__(self, address: str, tls: ssl.SSLContext | None) -> None:
        self._address = address
        self._tls = tls
        self._link: Link | None = None
        self._is_closed = False

    async def call(
        self, request: Message, response_type: type[ResponseT], token: str, timeout_s: float
    ) -> ResponseT:
        call = self.open_stream(request, response_type, token, timeout_s)
        try:
            response = await call.read()
        finally:
            call.cancel()
        if response is None:
            raise TurnfoldError("the call ended with no response", grpc.StatusCode.INTERNAL, "")
        return response

    def open_stream(
        self,
        request: Message,
        response_type: type[ResponseT],
        token: str,
        timeout_s: float | None = None,
    ) -> Stream[ResponseT]:
        if self._is_closed:
            raise closed_error()
        if self._link is None or self._link.is_closed:
            self._link = Link(self._address, self._tls)
        return Call(self._link, request, response_type, token, timeout_s)

    async def sleep(self, seconds: float) -> None:
        await asyncio.sleep(seconds)

    async def close(self) -> None:
        self._is_closed = True
        if self._link is not None:
            await self._link.close()


class BlockingSocketTransport:
    """Only a background thread touches the socket. It answers pings while the callers are busy."""

    can_await = False

    def __init__(self, inner: AsyncSocketTransport) -> None:
        self._inner = inner
        self._loop = loop = _background_loop(os.getpid())
        # A client that is dropped unclosed would otherwise hold its socket for ever.
        closer = weakref.finalize(
            self, lambda: asyncio.run_coroutine_threadsafe(inner.close(), loop)
        )
        closer.atexit = False

    async def call(
        self, request: Message, response_type: type[ResponseT], token: str, timeout_s: float
    ) -> ResponseT:
        return _wait(self._loop, self._inner.call(request, response_type, token, timeout_s))

    def open_stream(
        self,
        request: Message,
        response_type: type[ResponseT],
        token: str,
        timeout_s: float | None = None,
    ) -> Stream[ResponseT]:
        async def start() -> Stream[ResponseT]:
            return self._inner.open_stream(request, response_type, token, timeout_s)

        return _BlockingStream(self._loop, _wait(self._loop, start()))

    async def sleep(self, seconds: float) -> None:
        time.sleep(seconds)  # noqa: ASYNC251

    async def close(self) -> None:
        _wait(self._loop, self._inner.close())


class _BlockingStream(Generic[ResponseT]):
    def __init__(self, loop: asyncio.AbstractEventLoop, inner: Stream[ResponseT]) -> None:
        self._loop = loop
        self._inner: Stream[ResponseT] = inner

    async def read(self) -> ResponseT | None:
        return _wait(self._loop, self._inner.read())

    def send(self, request: Message) -> None:
        self._loop.call_soon_threadsafe(self._inner.send, request)

    def cancel(self) -> None:
        self._loop.call_soon_threadsafe(self._inner.cancel)


@cache
def _background_loop(process_id: int) -> asyncio.AbstractEventLoop:
    """One for each process, because a fork does not inherit the thread."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="turnfold-socket", daemon=True).start()
    return loop


def _wait(loop: asyncio.AbstractEventLoop, coroutine: Coroutine[Any, Any, T]) -> T:
    future = asyncio.run_coroutine_threadsafe(coroutine, loop)
    try:
        return future.result()
    finally:
        # For Ctrl-C.
        future.cancel()
