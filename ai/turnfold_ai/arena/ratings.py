"""Elo ratings from a round robin, and Stockfish's sequential test for two players."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean, pvariance
from typing import Literal

import numpy as np

from turnfold_ai.arena.standings import Z_95

ELO_PER_LOG_ODDS = 400 / math.log(10)
# Each pair is given one drawn game, so that a clean sweep has a finite rating.
PRIOR_GAMES = 1.0
NEWTON_STEPS = 50
ERROR_RATE = 0.05
LLR_BOUND = math.log((1 - ERROR_RATE) / ERROR_RATE)


@dataclass(frozen=True)
class Rating:
    name: str
    elo: float
    interval: tuple[float, float]
    points: float
    games: int


@dataclass(frozen=True)
class Verdict:
    log_likelihood_ratio: float
    accepted: Literal["lower", "upper"] | None


def ratings(
    names: Sequence[str], points: Mapping[tuple[int, int], Sequence[float]]
) -> list[Rating]:
    """Bradley and Terry's model, by maximum likelihood. They average 0, and the best is first.

    `points` has, for each pair of players, the first's in each game.
    """
    games, won = np.zeros((2, len(names), len(names)))
    for (one, other), played in points.items():
        games[one, other] = games[other, one] = len(played)
        won[one, other], won[other, one] = sum(played), len(played) - sum(played)
    prior, strengths = PRIOR_GAMES * (games > 0), np.zeros(len(names))
    for _ in range(NEWTON_STEPS):
        chances = 1 / (1 + np.exp(strengths[None, :] - strengths[:, None]))
        weights = (games + prior) * chances * (1 - chances)
        covariance = np.linalg.pinv(np.diag(weights.sum(axis=1)) - weights)
        strengths += covariance @ (won + prior / 2 - (games + prior) * chances).sum(axis=1)
    elos, halves = (
        ELO_PER_LOG_ODDS * strengths,
        ELO_PER_LOG_ODDS * Z_95 * np.sqrt(covariance.diagonal()),
    )
    rows = zip(
        names, elos.tolist(), halves.tolist(), won.sum(axis=1), games.sum(axis=1), strict=True
    )
    rated = [
        Rating(n, elo, (elo - half, elo + half), float(w), int(g)) for n, elo, half, w, g in rows
    ]
    return sorted(rated, key=lambda rating: -rating.elo)


def elo_of(share: float) -> float:
    return ELO_PER_LOG_ODDS * math.log(share / (1 - share))


def sequential_test(points_by_deal: Sequence[float], lower_elo: float, upper_elo: float) -> Verdict:
    """The generalised SPRT, on whole deals since the games of one are not independent."""
    lower, upper = (1 / (1 + math.exp(-elo / ELO_PER_LOG_ODDS)) for elo in (lower_elo, upper_elo))
    # One made-up win and loss, or the first few deals could show no variance at all.
    padded = [*points_by_deal, 0.0, 1.0]
    gap = 2 * fmean(points_by_deal) - lower - upper
    ratio = len(points_by_deal) * (upper - lower) * gap / (2 * pvariance(padded))
    return Verdict(
        ratio, "upper" if ratio >= LLR_BOUND else "lower" if ratio <= -LLR_BOUND else None
    )
