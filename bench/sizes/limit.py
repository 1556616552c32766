"""A limit, and what an input of some size cost."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Limit(Generic[T]):
    name: str
    size: int
    """An input of this size is still within it."""
    rejection: str
    """A pattern that the answer matches past the limit, and only there."""
    send: Callable[[T, int], str]
    """Gives the answer's text."""


class Cost(NamedTuple):
    answer: str
    cpu_s: float
    peak_bytes: int
    """Above what the process needs anyway."""
