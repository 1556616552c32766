"""What the flags of `check`, `arena` and `playtest` ask for."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Trial:
    game: str
    games: int
    seed: int


@dataclass(frozen=True)
class Budget:
    think_ms: int | None
    simulations: int | None
    processes: int | None


@dataclass(frozen=True)
class SelfPlay:
    players: int | None
    player: str
    options: Mapping[str, str] | None
    versus: Mapping[str, str] | None
