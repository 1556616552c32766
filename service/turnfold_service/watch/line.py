"""How a transport that keeps a silent connection open tells its watches that nobody is there."""

from contextvars import ContextVar
from dataclasses import dataclass


@dataclass(slots=True)
class Line:
    """One connection. While it is silent, its watchers' seats do not count as connected."""

    is_silent: bool = False


LINE = ContextVar[Line | None]("line", default=None)
