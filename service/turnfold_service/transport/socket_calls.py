"""The calls on one socket. protos/turnfold/v1/socket.proto describes the frames."""

import asyncio
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import aclosing

from turnfold.v1.socket_pb2 import ClientFrame
from turnfold_engine.rules.errors import RequestError
from turnfold_service.errors import MalformedRequest, RateLimited, ShuttingDown, UnknownMethod
from turnfold_service.observing import Trace
from turnfold_service.transport.decoding import Json
from turnfold_service.transport.framing import BrokenFraming, Framing
from turnfold_service.transport.methods import Method
from turnfold_service.validation import MAX_REQUEST_BYTES
from turnfold_service.wakeup import WakeupEvent
from turnfold_service.watch.line import LINE, Line

MAX_OPEN_CALLS = 1_000
MAX_WAITING_REQUESTS = 64


class Requests:
    """What a client has sent in a two-way stream, and its handler has yet to take."""

    __slots__ = ("arrived", "waiting")

    def __init__(self) -> None:
        self.waiting: list[bytes | Json] = []
        self.arrived = WakeupEvent()

    def __aiter__(self) -> "Requests":
        return self

    async def __anext__(self) -> bytes | Json:
        while not self.waiting:
            await self.arrived.wait()
        return self.waiting.pop(0)


class Call:
    """One open call on a socket."""

    __slots__ = ("credit", "may_send", "requests", "task")
    task: asyncio.Task[None]

    def __init__(self, credit: int, requests: Requests | None) -> None:
        self.credit = credit or float("inf")
        self.requests = requests
        self.may_send = WakeupEvent()


class Calls:
    """All the open calls of one socket."""

    __slots__ = (
        "_client_of",
        "_framing",
        "_is_paused",
        "_line",
        "_loop",
        "_methods",
        "_on_idle",
        "_open",
        "_send",
    )

    def __init__(
        self,
        methods: Mapping[str, Method],
        client_of: Callable[[str], str],
        send: Callable[[bytes], None],
        framing: Framing,
        line: Line | None,
    ) -> None:
        """`client_of` gives the client that a call with that token counts as."""
        # Before Python 3.12, asking for the running loop is a system call.
        self._loop = asyncio.get_running_loop()
        self._methods = methods
        self._client_of = client_of
        self._send = send
        self._framing = framing
        self._line = line
        self._open: dict[int, Call] = {}
        self._is_paused = False
        self._on_idle: Callable[[], None] | None = None

    def receive(self, message: bytes) -> None:
        frame, request = self._framing.read(message)
        call_id = frame.call_id
        try:
            if frame.method:
                self._start(frame, request)
            elif call := self._open.get(call_id):
                self._continue(call, frame, request)
            elif not call_id:
                self._send(self._framing.pong)
        except RequestError as error:
            self._cancel(call_id)
            self._send(self._framing.end(call_id, error))

    def set_paused(self, is_paused: bool) -> None:
        """Pause or resume the streams, which wait while the connection's buffer is full."""
        self._is_paused = is_paused
        for call in () if is_paused else self._open.values():
            call.may_send.set()

    def drain(self, on_idle: Callable[[], None]) -> None:
        """Take no new call, and say when the last has ended."""
        self._on_idle = on_idle
        if not self._open:
            on_idle()

    def cancel_all(self) -> None:
        for call_id in list(self._open):
            self._cancel(call_id)

    def _start(self, frame: ClientFrame, sent: bytes | Json | None) -> None:
        call_id, token = frame.call_id, frame.token.strip()
        if not call_id or call_id in self._open:
            raise BrokenFraming("a new call needs a call_id that is not 0, and not in use")
        if self._on_idle:
            raise ShuttingDown("this server is stopping; call again")
        if (method := self._methods.get(frame.method.strip().lstrip("/"))) is None:
            example = "turnfold.v1.MatchService/SubmitMove"
            raise UnknownMethod(f"there is no method {frame.method[:80]!r}; one is {example}")
        if len(self._open) >= MAX_OPEN_CALLS:
            raise RateLimited(f"one socket may have {MAX_OPEN_CALLS:,} calls open")
        request = self._framing.no_request if sent is None else _within_limit(sent)
        call = Call(frame.credit, Requests() if method.takes_stream else None)
        if call.requests and sent is not None:
            call.requests.waiting.append(request)
        client = self._client_of(token)
        if method.gives_stream:
            running = self._stream(call_id, call, method, call.requests or request, token, client)
        else:
            trace = Trace(frame.traceparent)
            running = self._unary(call_id, call, method, request, token, client, trace)
        call.task = self._loop.create_task(running)
        self._open[call_id] = call

    def _continue(self, call: Call, frame: ClientFrame, sent: bytes | Json | None) -> None:
        if frame.cancel:
            self._cancel(frame.call_id)
            return
        if frame.credit:
            call.credit += frame.credit
            call.may_send.set()
        if sent is not None:
            if (requests := call.requests) is None:
                raise MalformedRequest("this method takes only one request")
            if len(requests.waiting) >= MAX_WAITING_REQUESTS:
                raise RateLimited(f"a call may have {MAX_WAITING_REQUESTS} requests waiting")
            requests.waiting.append(_within_limit(sent))
            requests.arrived.set()

    async def _unary(
        self,
        call_id: int,
        call: Call,
        method: Method,
        request: bytes | Json,
        token: str,
        client: str,
        trace: Trace,
    ) -> None:
        try:
            response = await method.call(request, token, client, trace)
            last = self._framing.only_response(call_id, method, response, trace.id)
        except RequestError as error:
            last = self._framing.end(call_id, error, trace.id)
        self._finish(call_id, call, last)

    async def _stream(
        self,
        call_id: int,
        call: Call,
        method: Method,
        sent: bytes | Json | AsyncIterator[bytes | Json],
        token: str,
        client: str,
    ) -> None:
        if self._line:
            LINE.set(self._line)
        try:
            async with aclosing(method.stream(sent, token, client)) as responses:
                async for response in responses:
                    while self._is_paused or not call.credit:
                        await call.may_send.wait()
                    call.credit -= 1
                    self._send(self._framing.next_response(call_id, method, response))
                    # An idle watcher must not keep its last update in memory.
                    del response
        except RequestError as error:
            self._finish(call_id, call, self._framing.end(call_id, error))
        else:
            self._finish(call_id, call, self._framing.end(call_id, None))

    def _finish(self, call_id: int, call: Call, last_frame: bytes) -> None:
        # A handler may outlive its cancellation, and the ID be another call's by then.
        if self._open.get(call_id) is call:
            self._send(last_frame)
            self._forget(call_id)

    def _cancel(self, call_id: int) -> None:
        if call := self._open.get(call_id):
            call.task.cancel()
            # Its traceback will hold the call, and that cycle would wait for a full collection.
            del call.task
            self._forget(call_id)

    def _forget(self, call_id: int) -> None:
        del self._open[call_id]
        if self._on_idle and not self._open:
            self._on_idle()


def _within_limit(request: bytes | Json) -> bytes | Json:
    if len(request.data if isinstance(request, Json) else request) > MAX_REQUEST_BYTES:
        raise MalformedRequest(f"a request is at most {MAX_REQUEST_BYTES:,} bytes")
    return request
