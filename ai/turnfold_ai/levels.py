"""The three levels."""

import math
from dataclasses import dataclass

from turnfold_ai.knowledge import Knowledge
from turnfold_ai.thinking import Budget
from turnfold_engine import State


@dataclass(frozen=True)
class Level:
    turn_ms: int
    """For a whole turn, however many decisions it has."""
    simulations: float
    """For one decision. It keeps a lower level as weak on a fast machine as on a slow one."""

    def budget(self, state: State, knowledge: Knowledge) -> Budget:
        return Budget(self.turn_ms * knowledge.share_of_turn(state), self.simulations)


LEVELS = {
    "easy": Level(turn_ms=200, simulations=4),
    "medium": Level(turn_ms=600, simulations=100),
    "hard": Level(turn_ms=2000, simulations=math.inf),
}
