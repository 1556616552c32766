"""The asyncio client."""

from os import PathLike
from typing import Self

from turnfold_client.addresses import transport_for
from turnfold_client.connection import Connection
from turnfold_client.interruption_calls import InterruptionCalls
from turnfold_client.match_calls import MatchCalls
from turnfold_client.operator_calls import OperatorCalls
from turnfold_client.retries import CONNECT_S, RETRY_S, RetryBudget
from turnfold_client.tokens import Token, TokenHeader
from turnfold_client.transport import DEFAULT_ADDRESS


class AsyncClient(MatchCalls, InterruptionCalls, OperatorCalls):
    """Client, for asyncio. Create it inside the event loop that will use it."""

    def __init__(
        self,
        address: str = DEFAULT_ADDRESS,
        *,
        connect_s: float = CONNECT_S,
        retry_s: float = RETRY_S,
        tls: bool = False,
        tls_ca: str | PathLike[str] | None = None,
        token: Token = "",
        token_header: TokenHeader = "authorization",
    ) -> None:
        transport = transport_for(address, tls, tls_ca, token_header, blocks=False)
        super().__init__(Connection(transport, RetryBudget(connect_s, retry_s), token))
        self.address = address.strip()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()
