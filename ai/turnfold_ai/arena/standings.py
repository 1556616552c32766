"""Sums up a contest's results."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from turnfold_ai.arena.games import Contest, Result

Z_95 = 1.959964


@dataclass(frozen=True)
class Standing:
    name: str
    win_rate: float
    interval: tuple[float, float]
    won_games_rate: float | None
    """The same among the games that somebody won, if there were any."""
    won_games_interval: tuple[float, float] | None
    mean_score: float
    mean_think_ms: float
    p99_think_ms: float


def interval(shares: Sequence[float], z: float = Z_95) -> tuple[float, float]:
    return wilson(fmean(shares), len(shares), z)


def wilson(rate: float, n: int, z: float = Z_95) -> tuple[float, float]:
    """Shared wins only lessen the variance, so it errs on the wide side."""
    z2 = z**2
    centre = (rate + z2 / (2 * n)) / (1 + z2 / n)
    half = z * math.sqrt(rate * (1 - rate) / n + z2 / (4 * n * n)) / (1 + z2 / n)
    return max(centre - half, 0.0), min(centre + half, 1.0)


def percentile(values: Sequence[float], share: float) -> float:
    return sorted(values)[math.ceil(share * len(values)) - 1]


def standings(contest: Contest, results: Sequence[Result]) -> list[Standing]:
    rows = []
    for index, name in enumerate(contest.players):
        games = [(result, result.players.index(index)) for result in results]
        shares = [result.returns[seat] for result, seat in games]
        won = [result.returns[seat] for result, seat in games if result.winners]
        times = [ms for result, seat in games for ms in result.think_ms[seat]] or [0.0]
        rows.append(
            Standing(
                name=name,
                win_rate=fmean(shares),
                interval=interval(shares),
                won_games_rate=fmean(won) if won else None,
                won_games_interval=interval(won) if won else None,
                mean_score=fmean(result.scores[seat] for result, seat in games),
                mean_think_ms=fmean(times),
                p99_think_ms=percentile(times, 0.99),
            )
        )
    return rows
