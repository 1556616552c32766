"""The socket's connections: the handshake, whole messages, keepalive and closing."""

import asyncio
import logging
from collections.abc import Sequence
from functools import partial
from http import HTTPStatus
from typing import Any

from picows import (
    WSAutoPingStrategy,
    WSCloseCode,
    WSFrame,
    WSListener,
    WSMsgType,
    WSTransport,
    WSUpgradeRequest,
    WSUpgradeResponse,
    WSUpgradeResponseWithListener,
)
from picows.picows import WSProtocol  # type: ignore[attr-defined]

from turnfold_engine.rules.errors import RequestError
from turnfold_service.auth.identity import MAX_TOKEN_LENGTH
from turnfold_service.errors import NotAllowed
from turnfold_service.transport.framing import (
    BINARY,
    JSON,
    JSON_SUBPROTOCOL,
    BrokenFraming,
    Framing,
)
from turnfold_service.transport.gate import Gate, by_name
from turnfold_service.transport.methods import Method
from turnfold_service.transport.socket_calls import Calls
from turnfold_service.validation import MAX_REQUEST_BYTES
from turnfold_service.watch.line import Line

PATH = b"/turnfold.v1.Socket"
MAX_MESSAGE_BYTES = MAX_REQUEST_BYTES + MAX_TOKEN_LENGTH + 1024
# It grows as needed. picows's own 16 kB would be most of an idle watcher.
READ_BUFFER_BYTES = 2048
PING_AFTER_S = 5
DROP_AFTER_S = 10
# A game engine answers pings only from its main loop, which stands still while a scene loads.
DROP_JSON_AFTER_S = 120
MAX_CLOSE_REASON_BYTES = 123
# A server's pings are spread over these, so that no move waits behind them all.
SWEEPS_PER_S = 20
# A stream learns that its connection is full only by a write.
MAX_OUTGOING = 64
# A move's reply must not wait for the updates of a whole crowd.
MAX_OUTGOING_SOCKETS = 256

# An adapter, because picows makes a logger for each connection out of a plain one.
picows_logger = logging.LoggerAdapter(logging.getLogger("picows"))
picows_logger.setLevel(logging.ERROR)
# A broken frame is its client's fault, and any client could fill the log with them.
picows_logger.logger.addFilter(lambda record: not str(record.msg).startswith("WS parser error"))


class Outgoing:
    """Messages wait here for two passes of the event loop, and then leave together.

    A write between one move and the next would push the handlers' code out of the CPU's caches.
    A move's update comes one pass after its reply, so the mover gets both in one write.
    """

    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._waiting: dict[WSTransport, tuple[WSMsgType, list[bytes]]] = {}

    def add(self, transport: WSTransport, kind: WSMsgType, message: bytes) -> None:
        if not self._waiting:
            self._loop.call_soon(self._loop.call_soon, self.flush)
        _, messages = self._waiting.setdefault(transport, (kind, []))
        messages.append(message)
        if len(messages) == MAX_OUTGOING or len(self._waiting) == MAX_OUTGOING_SOCKETS:
            self.flush()

    def flush(self) -> None:
        waiting, self._waiting = self._waiting, {}
        for transport, (kind, messages) in waiting.items():
            if not (transport.is_close_frame_sent or transport.is_disconnected):
                frames = b"".join([framed(kind, one) for one in messages])
                transport.underlying_transport.write(frames)


def framed(kind: WSMsgType, message: bytes) -> bytes:
    """Return a server's whole frame (RFC 6455, 5.2).

    picows makes one only to send it alone, in a buffer of the connection's that never shrinks.
    """
    first = b"\x81" if kind == WSMsgType.TEXT else b"\x82"
    if (length := len(message)) < 126:
        return first + length.to_bytes(1) + message
    if length < 2**16:
        return first + b"\x7e" + length.to_bytes(2) + message
    return first + b"\x7f" + length.to_bytes(8) + message


class Socket(WSListener):
    """One WebSocket connection, which carries any number of calls."""

    __slots__ = ("_calls", "_client", "_fragments", "_framing", "_hub", "_line", "_ws", "silent_s")

    def __init__(self, hub: "Sockets", client: str, framing: Framing) -> None:
        self._hub = hub
        self._framing = framing
        self._line = Line() if framing is JSON else None
        self._client = client
        self._fragments: bytearray | None = None
        self.silent_s = 0

    def on_ws_connected(self, transport: WSTransport) -> None:
        self._ws = transport
        client_of = partial(self._hub.rate_limiter.unless_exempt, self._client)
        send = partial(self._hub.outgoing.add, transport, self._framing.message_type)
        self._calls = Calls(self._hub.methods, client_of, send, self._framing, self._line)
        self._hub.add(self, self._client)
        # They are a quarter of an idle watcher's memory.
        transport.request.headers.clear()
        transport.response.headers.clear()

    def on_ws_disconnected(self, transport: WSTransport) -> None:
        self._hub.remove(self, self._client)
        self._calls.cancel_all()

    def on_ws_frame(self, transport: WSTransport, frame: WSFrame) -> None:
        self.silent_s = 0
        if transport.is_close_frame_sent:
            return
        try:
            if (message := self._whole_message(frame)) is not None:
                self._calls.receive(message)
        except BrokenFraming as error:
            self._close(WSCloseCode.PROTOCOL_ERROR, str(error))

    def pause_writing(self) -> None:
        """Stop reading from a client that does not read, so that what it is owed stays bounded."""
        self._calls.set_paused(True)
        self._ws.underlying_transport.pause_reading()

    def resume_writing(self) -> None:
        self.silent_s = 0
        self._calls.set_paused(False)
        self._ws.underlying_transport.resume_reading()

    def count_silent_second(self) -> None:
        self.silent_s += 1
        if self._line:
            self._line.is_silent = self.silent_s >= DROP_AFTER_S
        if self.silent_s == PING_AFTER_S:
            self._ws.send_ping()
        elif self.silent_s >= (DROP_JSON_AFTER_S if self._line else DROP_AFTER_S):
            self.drop()

    def close_when_idle(self) -> None:
        self._calls.drain(partial(self._close, WSCloseCode.GOING_AWAY, "this server is stopping"))

    def drop(self) -> None:
        self._ws.disconnect(graceful=False)

    def _whole_message(self, frame: WSFrame) -> bytes | None:
        kind, fragments = frame.msg_type, self._fragments
        if kind == self._framing.message_type and fragments is None:
            if frame.fin:
                return frame.get_payload_as_bytes()
            self._fragments = bytearray(frame.get_payload_as_memoryview())
        elif kind == WSMsgType.CONTINUATION and fragments is not None:
            fragments += frame.get_payload_as_memoryview()
            if len(fragments) > MAX_MESSAGE_BYTES:
                self._close(WSCloseCode.MESSAGE_TOO_BIG, "the message is too large")
            elif frame.fin:
                self._fragments = None
                return bytes(fragments)
        elif kind in (WSMsgType.TEXT, WSMsgType.BINARY) and kind != self._framing.message_type:
            self._close(WSCloseCode.UNSUPPORTED_DATA, self._framing.other_type_advice)
        elif kind == WSMsgType.CLOSE:
            self._close(WSCloseCode.OK, "")
        elif kind != WSMsgType.PONG:
            raise BrokenFraming("a fragment is out of place")
        return None

    def _close(self, code: WSCloseCode, reason: str) -> None:
        if not (self._ws.is_close_frame_sent or self._ws.is_disconnected):
            self._hub.outgoing.flush()
            words = " ".join(reason.split()).encode("ascii", errors="replace")
            self._ws.send_close(code, words[:MAX_CLOSE_REASON_BYTES])
            self._ws.disconnect()


class Sockets:
    """Accepts this server's WebSockets, and pings them."""

    def __init__(self, methods: Sequence[Method], gate: Gate, cors_origins: Sequence[str]) -> None:
        self.methods = {f"{method.service_name}/{method.name}": method for method in methods}
        self.rate_limiter = gate.rate_limiter
        self._gate = gate
        self.outgoing = Outgoing()
        self._cors_origins = cors_origins
        self._groups: list[set[Socket]] = [set() for _ in range(SWEEPS_PER_S)]
        self._is_closing = False

    def protocol_for(self, peer_address: str) -> Any:
        """Return the protocol for a connection whose first bytes are a WebSocket handshake."""
        return WSProtocol(
            host_port=None,
            ws_path=None,
            is_client_side=False,
            ws_listener_factory=partial(self._admit, peer_address),
            logger=picows_logger,
            disconnect_on_exception=True,
            websocket_handshake_timeout=None,
            # It would cost a task and a timer for each connection.
            enable_auto_ping=False,
            auto_ping_idle_timeout=0,
            auto_ping_reply_timeout=0,
            auto_ping_strategy=WSAutoPingStrategy.PING_WHEN_IDLE,
            enable_auto_pong=True,
            max_frame_size=MAX_MESSAGE_BYTES,
            extra_headers=None,
            read_buffer_init_size=READ_BUFFER_BYTES,
        )

    def add(self, socket: Socket, client: str) -> None:
        self.rate_limiter.sockets.take(client)
        self._group_of(socket).add(socket)

    def remove(self, socket: Socket, client: str) -> None:
        self.rate_limiter.sockets.give_back(client)
        self._group_of(socket).remove(socket)

    async def keep_pinging(self) -> None:
        while True:
            for group in self._groups:
                await asyncio.sleep(1 / SWEEPS_PER_S)
                for socket in list(group):
                    socket.count_silent_second()

    async def close(self, grace_s: float) -> None:
        """Calls in flight get this long to end."""
        self._is_closing, clock = True, asyncio.get_running_loop().time
        deadline = clock() + grace_s
        for socket in set().union(*self._groups):
            socket.close_when_idle()
        while any(self._groups) and clock() < deadline:  # noqa: ASYNC110
            await asyncio.sleep(1 / SWEEPS_PER_S)
        for socket in set().union(*self._groups):
            socket.drop()

    def _group_of(self, socket: Socket) -> set[Socket]:
        return self._groups[hash(socket) % 1009 % SWEEPS_PER_S]

    def _admit(
        self, peer_address: str, request: WSUpgradeRequest
    ) -> Socket | WSUpgradeResponseWithListener:
        headers, limiter = request.headers, self.rate_limiter
        if request.path != PATH:
            advice = f"The socket is at {PATH.decode()}, with no query. Tokens go in its frames."
            return _refusal(HTTPStatus.NOT_FOUND, advice)
        hosts = headers.get("host", ""), headers.get("x-forwarded-host", "")
        if not self._allows(headers.get("origin", "").lower(), hosts):
            return _refusal(HTTPStatus.FORBIDDEN, "This page's origin is not in --cors-origins.")
        if self._is_closing:
            return _refusal(HTTPStatus.SERVICE_UNAVAILABLE, "This server is stopping.")
        try:
            client = self._gate.client(peer_address, by_name(headers.items()))
            limiter.sockets.check_room(client)
            if client:
                limiter.admit("", client)
        except NotAllowed as error:
            return _refusal(HTTPStatus.FORBIDDEN, str(error))
        except RequestError as error:
            return _refusal(HTTPStatus.TOO_MANY_REQUESTS, str(error))
        offered = ",".join(headers.getall("sec-websocket-protocol", ())).split(",")
        if JSON_SUBPROTOCOL not in [name.strip() for name in offered]:
            return Socket(self, client, BINARY)
        agreed = WSUpgradeResponse.create_101_response({"Sec-WebSocket-Protocol": JSON_SUBPROTOCOL})
        return WSUpgradeResponseWithListener(agreed, Socket(self, client, JSON))

    def _allows(self, origin: str, hosts: Sequence[str]) -> bool:
        """Return whether the page's origin may open a socket. CORS does not cover WebSockets."""
        return (
            not origin
            or not {origin, "*"}.isdisjoint(self._cors_origins)
            or any(host and host.lower() == origin.partition("://")[2] for host in hosts)
        )


def _refusal(status: HTTPStatus, advice: str) -> WSUpgradeResponseWithListener:
    response = WSUpgradeResponse.create_error_response(status, f"{advice}\n".encode())
    return WSUpgradeResponseWithListener(response, None)
