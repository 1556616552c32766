"""What the parts of the fold share. Each gives the fields of a Match that its event changes."""

from collections.abc import Collection
from typing import Any, TypeAlias

from msgspec.structs import replace

from turnfold_engine.match.events import Seat
from turnfold_engine.match.match import Match

Changes: TypeAlias = dict[str, Any]


def cut_short(reason: str) -> Changes:
    """End the match before its game does."""
    halted = {"to_move": None, "round": None, "undoable": None, "paused_until_ms": 0}
    return {"cut_short": reason, **halted}


def handed_to(ai: str, match: Match, seats: Collection[int]) -> tuple[Seat, ...]:
    """Return the seats with these played by that AI. An empty one gives them back to people."""
    return tuple(replace(one, ai=ai) if n in seats else one for n, one in enumerate(match.seats))
