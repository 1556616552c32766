"""What the flags of `check`, `arena`, `playtest` and `train` ask for."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple


class TrialFlags(NamedTuple):
    """The game to try out, and how many seeded games of it to play."""

    game: str
    games: int
    seed: int
    components: str | None


class BudgetFlags(NamedTuple):
    """The limits on each decision, the processes that play the games, and how those open."""

    think_ms: int | None
    simulations: int | None
    forfeit_after_s: int | None
    processes: int | None
    dask: str | None
    opening_moves: int | None


class PlaytestFlags(NamedTuple):
    """The players of a playtest, and the variants that it compares."""

    players: int | None
    player: str
    options: Mapping[str, str] | None
    versus: Mapping[str, str] | None
    versus_components: str | None
    sweep: Mapping[str, Sequence[str]] | None


class Training(NamedTuple):
    """The game that `train` learns, its budget, and where its games are played."""

    game: str
    minutes: float
    games: int | None
    against: str | None
    players: int | None
    options: Mapping[str, str] | None
    components: str | None
    seed: int
    processes: int | None
    dask: str | None


class Format(NamedTuple):
    """How the arena pairs its players, when it stops, and where it saves the games."""

    round_robin: bool
    sprt: tuple[float, float] | None
    save: Path | None
