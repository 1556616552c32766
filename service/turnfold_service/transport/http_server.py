"""Runs an ASGI application under uvicorn, inside the server's own event loop."""

import asyncio
import socket
import ssl
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from functools import partial
from typing import Any, cast

import httptools
import uvicorn
from starlette.types import ASGIApp
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from turnfold_service.transport.ports import MAX_HEAD_BYTES

# A load balancer must be the first to close an idle connection, and Google's waits 600 s.
KEEP_ALIVE_S = 620
HEAD_TOO_LARGE = (
    b"HTTP/1.1 431 Request Header Fields Too Large\r\nconnection: close\r\n\r\n"
    b"A request's URL and headers are at most 64 kB.\n"
)


class EmbeddedServer(uvicorn.Server):
    """A uvicorn server that shares its process."""

    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Leave the signals alone, since the command that runs the server handles them."""
        yield


class BoundedHttp(HttpToolsProtocol):
    """uvicorn's protocol, with a limit on headers, and keeping the body of an `Upgrade: h2c`."""

    _head_bytes: int | None = 0
    """This is None while a body is being read."""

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
        if not self._declines_upgrade():
            super().on_headers_complete()

    def on_message_complete(self) -> None:
        self._head_bytes = 0
        if not self._declines_upgrade():
            super().on_message_complete()

    def _parse(self, data: bytes) -> None:
        if self._head_bytes is not None:
            self._head_bytes += len(data)
        self._unset_keepalive_if_required()
        while data:
            data = self._feed(data)

    def _feed(self, data: bytes) -> bytes:
        """Return what is still to be parsed."""
        try:
            self.parser.feed_data(data)
        except httptools.HttpParserError:
            self.send_400_response("That is not a valid HTTP request.\n")
        except httptools.HttpParserUpgrade as upgrade:
            if self._declines_upgrade():
                # httptools skips the body after any offer, so a new parser reads the request
                # again without it.
                head = self._head_without_upgrade()
                self.parser = httptools.HttpRequestParser(self)
                self.parser.set_dangerous_leniencies(lenient_data_after_close=True)
                return head + data[int(upgrade.args[0]) :]
            if self._should_upgrade():
                self.handle_websocket_upgrade()
        return b""

    def _declines_upgrade(self) -> bool:
        return (
            self.parser.should_upgrade()
            and not self._should_upgrade()
            and any(name == b"upgrade" for name, _ in self.headers)
        )

    def _head_without_upgrade(self) -> bytes:
        version = self.parser.get_http_version().encode()
        lines = [b"%s %s HTTP/%s" % (self.parser.get_method(), self.url, version)]
        lines += [b"%s: %s" % header for header in self.headers if header[0] != b"upgrade"]
        return b"\r\n".join([*lines, b"", b""])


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
    tls: ssl.SSLContext | None,
    grace_s: int,
    socket_protocol_for: Callable[[str], asyncio.BufferedProtocol] | None = None,
) -> AsyncIterator[None]:
    """Serve HTTP.

    `socket_protocol_for` takes a peer's address, and gives its WebSocket protocol.
    """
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
        ssl_context_factory=(lambda config, default: tls) if tls else None,
    )
    server = EmbeddedServer(config)
    running = asyncio.create_task(server.serve([listener]))
    try:
        yield
    finally:
        server.should_exit = True
        await running
