"""Sequential halving (Karnin, Koren and Somekh, 2013) among the first moves, in a game of luck.

In each round, every move that is still in the race is tried on the same deal and the same draws.
Most of the luck then cancels out of their differences.
"""

import math
from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from turnfold_ai.search.numbers import index_of_greatest
from turnfold_engine.rules.rng import Rng, continue_as, skip_elsewhere

# With priors, only this many start, and none that is this much less likely than the best.
MOST_STARTERS: Final = 16
LEAST_SHARE_OF_BEST: Final = 0.01
# The priors break near ties, and fade as the visits grow.
WORTH_PER_LOG_PRIOR: Final = 0.02


@final
class Race:
    def __init__(
        self, priors: vec[float], visits: vec[float], worths: vec[float], rng: Rng
    ) -> None:
        """It reads each move's visits and its sum of worths, which the search keeps."""
        self._priors = priors
        self._visits = visits
        self._worths = worths
        self._rng = rng
        self._round = Rng(0)
        self._place: i64 = 0
        self.order = list(range(len(visits)))
        """The moves' indices. Those that left the race later come first."""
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

    def next(self, luck: Rng, progress: float) -> i64:
        """The index of the move to try. It sets `luck` to the round's."""
        if self._place == 0:
            self.rank()
            halvings = math.ceil(math.log(float(self._starters)) / math.log(2.0))
            left = float(self._starters) / 2.0 ** math.floor(progress * halvings)
            self.running = min(self.running, max(math.ceil(left), 2))
            skip_elsewhere(self._round, self._rng)
        index = self.order[self._place]
        self._place = (self._place + 1) % self.running
        continue_as(luck, self._round)
        return index

    def rank(self) -> None:
        running = self.order[: self.running]
        self.order[: self.running] = sorted(running, key=self._merit, reverse=True)

    def _merit(self, index: int) -> float:
        visits = self._visits[index]
        prior = math.log(self._priors[index]) if len(self._priors) > 0 else 0.0
        if visits == 0.0:
            return prior - 1e6
        return self._worths[index] / visits + WORTH_PER_LOG_PRIOR * prior / (visits + 2.0)
