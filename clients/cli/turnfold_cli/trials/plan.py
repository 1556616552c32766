"""What the flags of `check`, `arena`, `playtest` and `train` ask for."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple


class Trial(NamedTuple):
    game: str
    games: int
    seed: int
    components: str | None


class Budget(NamedTuple):
    think_ms: int | None
    simulations: int | None
    processes: int | None
    dask: str | None


class SelfPlay(NamedTuple):
    players: int | None
    player: str
    options: Mapping[str, str] | None
    versus: Mapping[str, str] | None
    versus_components: str | None
    sweep: Mapping[str, Sequence[str]] | None


class Training(NamedTuple):
    game: str
    minutes: float
    players: int | None
    options: Mapping[str, str] | None
    components: str | None
    seed: int
    processes: int | None


class Format(NamedTuple):
    round_robin: bool
    sprt: tuple[float, float] | None
    save: Path | None
