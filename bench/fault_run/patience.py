"""Callers that outlast every fault."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import ParamSpec, TypeVar

from turnfold_client import AsyncClient, TurnfoldError

P = ParamSpec("P")
T = TypeVar("T")

PATIENCE_S = 120
FULL_PAUSE_S = 0.3


def patient_client(address: str) -> AsyncClient:
    return AsyncClient(address, connect_s=PATIENCE_S, retry_s=PATIENCE_S)


async def with_room(call: Callable[P, Awaitable[T]], *args: P.args, **kwargs: P.kwargs) -> T:
    """The client outlasts an outage by itself, but leaves a full store to its caller."""
    while True:
        try:
            return await call(*args, **kwargs)
        except TurnfoldError as error:
            if error.reason != "STORE_FULL":
                raise
        await asyncio.sleep(FULL_PAUSE_S)
