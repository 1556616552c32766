"""What the search knows of Oregon."""

import math
from typing import Final, cast, final

from librt.vecs import vec
from mypy_extensions import i64

from turnfold_ai.games.oregon.features import features
from turnfold_ai.games.oregon.greedy import greedy_action
from turnfold_ai.games.oregon.policy import Policy
from turnfold_ai.search.evaluator import Evaluator
from turnfold_engine.games.oregon.actions import DRAW_LANDSCAPE, END, EXTRA, PASS
from turnfold_engine.games.oregon.state import (
    ASKING_EXTRA,
    PLACING,
    REFILLING,
    STARTING,
    OregonState,
)
from turnfold_engine.rules.rng import Rng
from turnfold_engine.rules.state import State

EXPLORATION: Final = 0.5
# Each this many hundredths of a point make a move e times as likely to be tried.
PRIOR_TEMPERATURE: Final = 150.0
PLACEMENTS_A_BEGINNER_SEES: Final = 40

# A typical turn has more than one placement, and more than one draw.
PLACING_SHARE: Final = 0.65
EXTRA_TURN_SHARE: Final = 0.15
DRAW_SHARE: Final = 0.04
USEFUL_TURN_MS: Final = 150.0
LADDER_SIMULATIONS: Final = 3_000
FEATURES_WITHOUT_PATTERNS: Final = 91


@final
class OregonEvaluator(Evaluator):
    """Oregon's priors, features, pacing and baseline players."""

    def share_of_turn(self, state: State) -> float:
        phase = cast(OregonState, state).phase
        if phase == ASKING_EXTRA:
            return EXTRA_TURN_SHARE
        return DRAW_SHARE if phase == REFILLING else PLACING_SHARE

    def useful_turn_ms(self) -> float:
        return USEFUL_TURN_MS

    def ladder_simulations(self) -> int:
        return LADDER_SIMULATIONS

    def exploration(self) -> float:
        return EXPLORATION

    def priors(self, state: State, actions: list[int]) -> vec[float] | None:
        """Only placements are too many for a model to look at each."""
        position = cast(OregonState, state)
        if position.phase not in (STARTING, PLACING) or len(actions) == 1:
            return None
        policy = Policy(position)
        if position.phase == STARTING:
            return vec[float]([_odds(policy.start_value(action)) for action in actions])
        return vec[float]([_odds(policy.value(action)) for action in actions])

    def features(self, state: State, seat: int) -> vec[float]:
        return features(cast(OregonState, state), seat)

    def earlier_feature_counts(self) -> list[int]:
        return [FEATURES_WITHOUT_PATTERNS]

    def playout_action(self, state: State, rng: Rng) -> int | None:
        position = cast(OregonState, state)
        if position.phase in (STARTING, REFILLING):
            return DRAW_LANDSCAPE if position.phase == REFILLING else None
        policy = Policy(position)
        placement = policy.best_placement()
        if position.phase == PLACING:
            return placement
        return (
            EXTRA if placement != PASS and policy.best_value > policy.extra_turn_threshold else END
        )

    def greedy_action(self, state: State, rng: Rng) -> int:
        return greedy_action(cast(OregonState, state), rng)

    def beginner_action(self, state: State, rng: Rng) -> int:
        position = cast(OregonState, state)
        if position.phase != PLACING or len(position.placements()) == 0:
            return greedy_action(position, rng)
        policy, best = Policy(position), position.random_action(rng)
        for _ in range(PLACEMENTS_A_BEGINNER_SEES - 1):
            action = position.random_action(rng)
            if policy.value(action) > policy.value(best):
                best = action
        return best


def _odds(value: i64) -> float:
    return math.exp(int(value) / PRIOR_TEMPERATURE)
