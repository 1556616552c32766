"""Runs an ASGI application under uvicorn, inside the server's own event loop."""

import asyncio
import socket
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from functools import partial
from typing import Any, cast

import uvicorn
from starlette.types import ASGIApp
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from turnfold_service.settings import Tls

# Longer than the minute for which most load balancers keep an idle connection.
KEEP_ALIVE_S = 75
MAX_HEAD_BYTES = 64 * 1024
HEAD_TOO_LARGE = (
    b"HTTP/1.1 431 Request Header Fields Too Large\r\nconnection: close\r\n\r\n"
    b"A request's URL and headers are at most 64 kB.\n"
)


class EmbeddedServer(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """The command that runs the server handles them."""
        yield


class BoundedHttp(HttpToolsProtocol):
    """uvicorn's own takes headers of any size."""

    _head_bytes: int | None = 0
    """None while a body is being read."""

    def data_received(self, data: bytes) -> None:
        while self._head_bytes is not None and self._head_bytes + len(data) > MAX_HEAD_BYTES:
            if not (room := MAX_HEAD_BYTES - self._head_bytes):
                self.transport.write(HEAD_TOO_LARGE)
                self.transport.close()
                return
            self._parse(data[:room])
            if self.transport.is_closing() or self.transport.get_protocol() is not self:
                return
            data = data[room:]
        self._parse(data)

    def on_headers_complete(self) -> None:
        self._head_bytes = None
        super().on_headers_complete()

    def on_message_complete(self) -> None:
        self._head_bytes = 0
        super().on_message_complete()

    def _parse(self, data: bytes) -> None:
        if self._head_bytes is not None:
            self._head_bytes += len(data)
        super().data_received(data)


class Handover(asyncio.Protocol):
    """uvicorn gives it a WebSocket's connection, and then the handshake. It passes both on."""

    def __init__(self, protocol_for: Callable[[str], asyncio.BufferedProtocol], **_: Any) -> None:
        self._protocol_for = protocol_for

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = transport

    def data_received(self, data: bytes) -> None:
        protocol = self._protocol_for((self._transport.get_extra_info("peername") or [""])[0])
        self._transport.set_protocol(protocol)
        protocol.connection_made(self._transport)
        while data and not self._transport.is_closing():
            buffer = memoryview(protocol.get_buffer(-1))
            count = min(len(buffer), len(data))
            buffer[:count], data = data[:count], data[count:]
            protocol.buffer_updated(count)


@asynccontextmanager
async def serving_http(
    app: ASGIApp,
    listener: socket.socket,
    tls: Tls | None,
    grace_s: int,
    socket_protocol_for: Callable[[str], asyncio.BufferedProtocol] | None = None,
) -> AsyncIterator[None]:
    """`socket_protocol_for` takes a peer's address, and gives what speaks WebSocket to it."""
    config = uvicorn.Config(
        app,
        interface="asgi3",
        http=BoundedHttp,
        lifespan="off",
        ws=cast("Any", partial(Handover, socket_protocol_for)) if socket_protocol_for else "none",
        log_config=None,
        log_level="error",
        access_log=False,
        server_header=False,
        proxy_headers=False,
        timeout_keep_alive=KEEP_ALIVE_S,
        timeout_graceful_shutdown=grace_s,
        ssl_certfile=tls.chain if tls else None,
        ssl_keyfile=tls.key if tls else None,
    )
    server = EmbeddedServer(config)
    running = asyncio.create_task(server.serve([listener]))
    try:
        yield
    finally:
        server.should_exit = True
        await running
