"""A transport with a retry budget: the retry loop of both clients and the worker."""

from collections.abc import Awaitable, Callable
from typing import TypeVar

from google.protobuf.message import Message

from turnfold_client.errors import TurnfoldError
from turnfold_client.retries import Backoff, RetryBudget
from turnfold_client.transport import ResponseT, Transport

T = TypeVar("T")

CALL_TIMEOUT_S = 30


class Connection:
    def __init__(self, transport: Transport, budget: RetryBudget) -> None:
        self.transport = transport
        self.budget = budget

    async def call(
        self, request: Message, response_type: type[ResponseT], token: str = ""
    ) -> ResponseT:
        return await self._retry(
            lambda: self.transport.call(request, response_type, token, CALL_TIMEOUT_S)
        )

    async def read_all(
        self, request: Message, response_type: type[ResponseT], token: str = ""
    ) -> list[ResponseT]:
        """A whole stream. If it breaks, it is read again from its start."""

        async def read_once() -> list[ResponseT]:
            stream = self.transport.open_stream(request, response_type, token, CALL_TIMEOUT_S)
            responses = []
            try:
                while (response := await stream.read()) is not None:
                    responses.append(response)
            finally:
                stream.cancel()
            return responses

        return await self._retry(read_once)

    async def close(self) -> None:
        self.budget.exhaust()
        await self.transport.close()

    async def _retry(self, attempt: Callable[[], Awaitable[T]]) -> T:
        backoff = Backoff(self.budget)
        while True:
            try:
                result = await attempt()
            except TurnfoldError as error:
                await self.transport.sleep(backoff.pause_after(error))
            else:
                backoff.succeeded()
                return result
