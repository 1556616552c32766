"""One call on the socket: its requests, its credit and its deadline."""

import asyncio
from typing import Generic

import grpc
from google.protobuf.message import DecodeError, Message

from turnfold.v1.socket_pb2 import ClientFrame
from turnfold_client.errors import TurnfoldError
from turnfold_client.socket_link import Inbox, Link
from turnfold_client.transport import ResponseT, method_for

# The most responses of one stream that wait for its reader.
WINDOW = 32
# The server's limits. Far past them, it would close the socket under every other call.
MAX_REQUEST_BYTES = 64 * 1024
MAX_TOKEN_LENGTH = 8_000


class Call(Generic[ResponseT]):
    def __init__(
        self,
        link: Link,
        request: Message,
        response_type: type[ResponseT],
        token: str,
        timeout_s: float | None,
    ) -> None:
        self._link = link
        self._response_type = response_type
        now = asyncio.get_running_loop().time()
        self._deadline = None if timeout_s is None else now + timeout_s
        self._taken = 0
        self._inbox = Inbox()
        self._id = link.add(self._inbox)
        method = method_for(request)
        name = f"{method.containing_service.full_name}/{method.name}"
        if len(token) > MAX_TOKEN_LENGTH:
            self._stop("the token is too long", grpc.StatusCode.UNAUTHENTICATED, "WRONG_TOKEN")
        else:
            self._send(ClientFrame(method=name, token=token, credit=WINDOW), request)

    async def read(self) -> ResponseT | None:
        try:
            async with asyncio.timeout_at(self._deadline):
                response = await self._inbox.take()
        except TimeoutError:
            self._stop("the call timed out", grpc.StatusCode.DEADLINE_EXCEEDED)
            response = await self._inbox.take()
        if response is None:
            return None
        self._taken += 1
        if self._taken % (WINDOW // 2) == 0:
            self._link.send(ClientFrame(call_id=self._id, credit=WINDOW // 2))
        try:
            return self._response_type.FromString(response)
        except DecodeError as error:
            raise TurnfoldError(str(error), grpc.StatusCode.INTERNAL, "") from None

    def send(self, request: Message) -> None:
        self._send(ClientFrame(), request)

    def cancel(self) -> None:
        self._stop("the call was cancelled", grpc.StatusCode.CANCELLED)

    def _send(self, frame: ClientFrame, request: Message) -> None:
        frame.call_id, frame.request = self._id, (encoded := request.SerializeToString())
        if len(encoded) > MAX_REQUEST_BYTES:
            message = f"a request is at most {MAX_REQUEST_BYTES:,} bytes"
            self._stop(message, grpc.StatusCode.RESOURCE_EXHAUSTED)
        else:
            self._link.send(frame)

    def _stop(self, message: str, code: grpc.StatusCode, reason: str = "") -> None:
        self._link.send(ClientFrame(call_id=self._id, cancel=True))
        self._inbox.end(TurnfoldError(message, code, reason))
