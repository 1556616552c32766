"""The three levels."""

import math
from dataclasses import dataclass

from turnfold_ai.search.driver import Budget
from turnfold_ai.search.greedy import beginner_action, greedy_action
from turnfold_ai.searcher import Searcher
from turnfold_engine import Rng, State


@dataclass(frozen=True)
class Level:
    turn_ms: int
    """For a whole turn, however many decisions it has. People wait this long."""
    simulations: float
    """For one decision. It keeps a lower level as weak on a fast machine as on a slow one.

    With none, the level plays as the game's beginner does.
    """
    lapses_percent: int = 0
    """The decisions made by rule of thumb. Even one simulation plays too well without them."""

    def pace_ms(self, state: State, searcher: Searcher) -> float:
        return self.turn_ms * searcher.guide.evaluator.share_of_turn(state)

    def think_ms(self, state: State, searcher: Searcher) -> float:
        evaluator = searcher.guide.evaluator
        return min(self.turn_ms, evaluator.useful_turn_ms()) * evaluator.share_of_turn(state)

    def choose(self, state: State, searcher: Searcher, budget: Budget, rng: Rng) -> int:
        if not self.simulations:
            return beginner_action(state, searcher.guide, rng)
        if rng.below(100) < self.lapses_percent:
            return greedy_action(state, searcher.guide, rng)
        simulations = min(budget.simulations, self.simulations)
        return searcher.best_action(state, Budget(budget.think_ms, simulations), rng)


LEVELS = {
    "easy": Level(turn_ms=200, simulations=0),
    "medium": Level(turn_ms=600, simulations=60, lapses_percent=33),
    "hard": Level(turn_ms=2000, simulations=math.inf),
}
