"""A transport with a retry budget: the retry loops of both clients and the worker."""

from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Any, Generic, TypeVar

import grpc
from google.protobuf.message import Message

from turnfold_client.attempts import Attempts
from turnfold_client.errors import TurnfoldError
from turnfold_client.retries import RetryBudget
from turnfold_client.silence import read_unless_silent
from turnfold_client.tokens import Token
from turnfold_client.transport import ResponseT, Stream, Transport

T = TypeVar("T")

CALL_TIMEOUT_S = 30


class Connection:
    def __init__(self, transport: Transport, budget: RetryBudget, token: Token = "") -> None:
        """`token` is for the calls that are given none."""
        self.transport = transport
        self.budget = budget
        self.token = token

    def attempts(self, token: Token | None, *, was_served: bool = False) -> Attempts:
        """None sends no token, not even the connection's own."""
        chosen = "" if token is None else token or self.token
        return Attempts(self.transport, self.budget, chosen, was_served=was_served)

    async def call(
        self, request: Message, response_type: type[ResponseT], token: Token | None
    ) -> ResponseT:
        # A request that names the view that it answers is for a match that has been served.
        return await _retry(
            self.attempts(token, was_served=hasattr(request, "expected_seq")),
            lambda sent: self.transport.call(request, response_type, sent, CALL_TIMEOUT_S),
        )

    async def pages(
        self, request: Any, response_type: type[ResponseT], token: Token
    ) -> AsyncIterator[ResponseT]:
        """Each page of a list, which is asked for only once the last has been read."""
        while True:
            page: Any = await self.call(request, response_type, token)
            yield page
            if not page.next_page_token:
                return
            request.page_token = page.next_page_token

    async def read_all(
        self, request: Message, response_type: type[ResponseT], token: Token
    ) -> list[ResponseT]:
        """A whole stream. If it breaks, it is read again from its start."""

        async def read_once(sent: str) -> list[ResponseT]:
            stream = self.transport.open_stream(request, response_type, sent, CALL_TIMEOUT_S)
            responses = []
            try:
                while (response := await stream.read()) is not None:
                    responses.append(response)
            finally:
                stream.cancel()
            return responses

        return await _retry(self.attempts(token), read_once)

    async def close(self) -> None:
        self.budget.exhaust()
        await self.transport.close()


class ResumedStream(Generic[ResponseT]):
    """Opened again whenever it breaks. Its reader keeps the request asking for what comes next."""

    def __init__(
        self,
        connection: Connection,
        request: Message,
        response_type: type[ResponseT],
        token: Token,
        *,
        is_endless: bool = False,
    ) -> None:
        self._transport = connection.transport
        self._attempts = connection.attempts(token)
        self._request = request
        self._response_type = response_type
        self._is_endless = is_endless
        self._stream: Stream[ResponseT] | None = None

    async def read(self, silence_s: float | None = None) -> ResponseT | None:
        """None once the server has ended the stream."""
        while True:
            if self._stream is None:
                token = await self._attempts.begin()
                self._stream = self._transport.open_stream(
                    self._request, self._response_type, token
                )
            try:
                response = await read_unless_silent(self._transport, self._stream, silence_s)
                if response is None and self._is_endless:
                    raise TurnfoldError("the stream was cut", grpc.StatusCode.UNAVAILABLE, "")
            except TurnfoldError as error:
                self.close()
                await self._attempts.failed(error)
            else:
                self._attempts.succeeded()
                return response

    def close(self) -> None:
        if self._stream is not None:
            self._stream.cancel()
            self._stream = None


async def _retry(attempts: Attempts, attempt: Callable[[str], Awaitable[T]]) -> T:
    while True:
        token = await attempts.begin()
        try:
            result = await attempt(token)
        except TurnfoldError as error:
            await attempts.failed(error)
        else:
            attempts.succeeded()
            return result
