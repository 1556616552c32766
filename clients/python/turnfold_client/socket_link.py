"""One WebSocket, from its opening to its close. socket.proto describes the frames."""

import asyncio
import itertools
import ssl
from collections import deque

import grpc
from google.protobuf.message import DecodeError
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import InvalidStatus, WebSocketException

from turnfold.v1.socket_pb2 import ClientFrame, ServerFrame
from turnfold_client.errors import TurnfoldError, from_outcome, unreachable
from turnfold_client.loopback import is_loopback

PATH = "/turnfold.v1.Socket"
# As in gRPC.
MAX_RESPONSE_BYTES = 4 * 2**20
MAX_CALL_ID = 2**32 - 1
OPEN_TIMEOUT_S = 5
# With the wait for a close, these add up to the 10 seconds in which a dead server is noticed.
PING_INTERVAL_S = 4.0
PING_TIMEOUT_S = 5.0
CLOSE_TIMEOUT_S = 1.0


class Inbox:
    """A call's unread responses, and then its end."""

    def __init__(self) -> None:
        self._responses: deque[bytes] = deque()
        self._has_ended = False
        self._error: TurnfoldError | None = None
        self._changed = asyncio.Event()

    def put(self, response: bytes) -> None:
        self._responses.append(response)
        self._changed.set()

    def end(self, error: TurnfoldError | None) -> None:
        if not self._has_ended:
            self._has_ended, self._error = True, error
            self._changed.set()

    async def take(self) -> bytes | None:
        while not self._responses:
            if self._error:
                raise self._error
            if self._has_ended:
                return None
            self._changed.clear()
            await self._changed.wait()
        return self._responses.popleft()


class Link:
    def __init__(self, address: str, tls: ssl.SSLContext | None) -> None:
        self._address = address
        self._calls: dict[int, Inbox] = {}
        self._ids = itertools.count()
        self._outbox: asyncio.Queue[bytes] = asyncio.Queue()
        self.is_closed = False
        self._task = asyncio.create_task(self._run(tls))

    def add(self, inbox: Inbox) -> int:
        """Gives the call's ID."""
        ids = (number % MAX_CALL_ID + 1 for number in self._ids)
        call_id = next(call_id for call_id in ids if call_id not in self._calls)
        self._calls[call_id] = inbox
        return call_id

    def send(self, frame: ClientFrame) -> None:
        """Does nothing once the frame's call has ended."""
        if frame.call_id in self._calls:
            self._outbox.put_nowait(frame.SerializeToString())
            if frame.cancel:
                del self._calls[frame.call_id]

    async def close(self) -> None:
        self._fail_all(closed_error())
        self._task.cancel()
        await asyncio.wait([self._task])

    async def _run(self, tls: ssl.SSLContext | None) -> None:
        cause = "it closed the socket"
        try:
            socket = await connect(
                self._address.rstrip("/") + PATH,
                ssl=tls,
                proxy=None if is_loopback(self._address) else True,
                compression=None,
                open_timeout=OPEN_TIMEOUT_S,
                ping_interval=PING_INTERVAL_S,
                ping_timeout=PING_TIMEOUT_S,
                close_timeout=CLOSE_TIMEOUT_S,
                max_size=MAX_RESPONSE_BYTES,
            )
            await self._carry(socket)
        # websockets raises ImportError for a SOCKS proxy that it lacks the library for.
        except (OSError, EOFError, ImportError, ValueError, DecodeError, WebSocketException) as e:
            cause = _cause_of(e)
        finally:
            self._fail_all(unreachable(self._address, cause))

    async def _carry(self, socket: ClientConnection) -> None:
        writer = asyncio.create_task(self._write(socket))
        try:
            async for message in socket:
                if isinstance(message, str):
                    raise DecodeError("it sent text, and not a ServerFrame")
                self._receive(ServerFrame.FromString(message))
        finally:
            self.is_closed = True
            writer.cancel()
            # The reader reports whatever the writer met.
            await asyncio.gather(writer, socket.close(), return_exceptions=True)

    async def _write(self, socket: ClientConnection) -> None:
        while True:
            await socket.send(await self._outbox.get())

    def _receive(self, frame: ServerFrame) -> None:
        if (inbox := self._calls.get(frame.call_id)) is None:
            return
        if frame.HasField("response"):
            inbox.put(frame.response)
        if frame.HasField("end"):
            del self._calls[frame.call_id]
            inbox.end(from_outcome(frame.end) if frame.end.code else None)

    def _fail_all(self, error: TurnfoldError) -> None:
        self.is_closed = True
        while self._calls:
            # A copy each, since raising one changes its traceback.
            self._calls.popitem()[1].end(TurnfoldError(*error.args))


def closed_error() -> TurnfoldError:
    return TurnfoldError("the client is closed", grpc.StatusCode.CANCELLED, "")


def _cause_of(error: Exception) -> str:
    if isinstance(error, InvalidStatus):
        return f"it answered the request for a WebSocket with HTTP {error.response.status_code}"
    if isinstance(error, ssl.SSLCertVerificationError):
        return f"its certificate is not trusted: {error.verify_message}"
    if isinstance(error.__cause__, EOFError | ValueError):
        return f"{error}; the socket is on the HTTP port, and may want wss://"
    return str(error) or type(error).__name__
