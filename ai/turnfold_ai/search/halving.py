"""Sequential halving (Karnin, Koren and Somekh, 2013) at the root of a game with chance.

In each round, every remaining move is tried on the same deal and the same draws, so most of the
noise cancels out of their differences.
"""

import math
from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from turnfold_ai.search.numbers import index_of_greatest
from turnfold_engine.rules.rng import Rng, continue_as, skip_elsewhere

# With priors, at most this many moves start, and each needs this share of the best prior.
MOST_STARTERS: Final = 16
LEAST_SHARE_OF_BEST: Final = 0.01
# The priors break near ties, and fade as the visits grow. A policy has learnt from far more draws
# than a short search meets, so its priors count for more.
VALUE_PER_LOG_PRIOR: Final = 0.02
VALUE_PER_LOG_POLICY: Final = 0.6


@final
class SequentialHalving:
    """Chooses each simulation's root move, and drops the worse half of the moves in stages."""

    def __init__(
        self, priors: vec[float], visits: vec[float], values: vec[float], rng: Rng, has_policy: bool
    ) -> None:
        """The search keeps `visits` and `values` up to date, with a sum for each move."""
        self._priors = priors
        self._value_per_log_prior = VALUE_PER_LOG_POLICY if has_policy else VALUE_PER_LOG_PRIOR
        self._visits = visits
        self._values = values
        self._rng = rng
        self._round = Rng(0)
        self._place: i64 = 0
        self.order = list(range(len(visits)))
        """The moves' indices are ranked here. Those that were dropped later come first."""
        for index in range(len(visits)):
            other = rng.below(index + 1)
            self.order[index], self.order[other] = self.order[other], self.order[index]
        self.running: i64 = len(visits)
        if len(priors) > 0:
            self.rank()
            least = LEAST_SHARE_OF_BEST * priors[index_of_greatest(priors)]
            likely = sum([1 for index in self.order if priors[index] >= least])
            self.running = min(likely, MOST_STARTERS)
        self._starters = self.running

    def next(self, chance_rng: Rng, progress: float) -> i64:
        """Return the index of the move to try, and reset `chance_rng` to the round's start."""
        if self._place == 0:
            self.rank()
            halvings = math.ceil(math.log(float(self._starters)) / math.log(2.0))
            left = float(self._starters) / 2.0 ** math.floor(progress * halvings)
            self.running = min(self.running, max(math.ceil(left), 2))
            skip_elsewhere(self._round, self._rng)
        index = self.order[self._place]
        self._place = (self._place + 1) % self.running
        continue_as(chance_rng, self._round)
        return index

    def rank(self) -> None:
        running = self.order[: self.running]
        self.order[: self.running] = sorted(running, key=self._score, reverse=True)

    def _score(self, index: int) -> float:
        visits = self._visits[index]
        prior = math.log(self._priors[index]) if len(self._priors) > 0 else 0.0
        if visits == 0.0:
            return prior - 1e6
        return self._values[index] / visits + self._value_per_log_prior * prior / (visits + 2.0)
