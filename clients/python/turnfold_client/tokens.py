"""A caller's token, which is text or a function that gives it."""

import inspect
from collections.abc import Awaitable, Callable
from typing import Literal

Token = str | Callable[[], str] | Callable[[], Awaitable[str]]
TokenHeader = Literal["authorization", "turnfold-token"]


async def current_token(token: Token, can_await: bool) -> str:
    given = token() if callable(token) else token
    if inspect.isawaitable(given):
        if not can_await:
            if inspect.iscoroutine(given):
                given.close()
            raise TypeError("only AsyncClient takes a coroutine function for a token")
        given = await given
    return checked_token(given)


def checked_token(token: str) -> str:
    if not isinstance(token, str):
        raise TypeError(f"a token is a str, not {type(token).__name__}")
    token = token.strip()
    if not (token.isascii() and token.isprintable()):
        raise ValueError("a token holds only printable ASCII characters")
    return token
