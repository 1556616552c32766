"""What the flags of `check`, `arena` and `playtest` ask for."""

from collections.abc import Mapping
from typing import NamedTuple


class Trial(NamedTuple):
    game: str
    games: int
    seed: int


class Budget(NamedTuple):
    think_ms: int | None
    simulations: int | None
    processes: int | None


class SelfPlay(NamedTuple):
    players: int | None
    player: str
    options: Mapping[str, str] | None
    versus: Mapping[str, str] | None
