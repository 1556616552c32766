"""What the search knows of Oregon."""

import math
from typing import Final, cast, final

from librt.vecs import vec
from mypy_extensions import i64

from turnfold_ai.games.oregon.estimate import win_chances
from turnfold_ai.games.oregon.greedy import greedy_action
from turnfold_ai.games.oregon.policy import Policy, play_turn
from turnfold_ai.games.oregon.weights import POLICY_WEIGHTS
from turnfold_ai.search.evaluator import Evaluator
from turnfold_ai.search.playout import win_shares
from turnfold_engine.games.oregon.actions import DRAW_LANDSCAPE, EXTRA
from turnfold_engine.games.oregon.state import (
    ASKING_EXTRA,
    FINISHED,
    NOT_ENDING,
    PLACING,
    REFILLING,
    STARTING,
    OregonState,
)
from turnfold_engine.rules.rng import Rng
from turnfold_engine.rules.state import State

WEIGHTS: Final = vec[i64](list(POLICY_WEIGHTS.values()))
EXPLORATION: Final = 0.5
# Each this many hundredths of a point make a move e times as likely to be tried.
WORTH_PER_E_FOLD: Final = 150.0
# However clear the choice looks, the search tries both answers to the extra turn.
MAX_EXTRA_TURN_MARGIN: Final = 250
LANDSCAPE_ODDS: Final = 2.0
PLACEMENTS_A_BEGINNER_SEES: Final = 40

# A typical turn has more than one placement, and more than one draw.
PLACING_SHARE: Final = 0.65
EXTRA_TURN_SHARE: Final = 0.15
DRAW_SHARE: Final = 0.04


@final
class OregonEvaluator(Evaluator):
    def share_of_turn(self, state: State) -> float:
        phase = cast(OregonState, state).phase
        if phase == ASKING_EXTRA:
            return EXTRA_TURN_SHARE
        return DRAW_SHARE if phase == REFILLING else PLACING_SHARE

    def exploration(self) -> float:
        return EXPLORATION

    def priors(self, state: State, actions: list[int]) -> vec[float]:
        position = cast(OregonState, state)
        if len(actions) == 1:
            return vec[float]([1.0])
        if position.phase == REFILLING:
            return vec[float]([LANDSCAPE_ODDS if a == DRAW_LANDSCAPE else 1.0 for a in actions])
        policy = Policy(position, WEIGHTS)
        if position.phase == STARTING:
            return vec[float]([_odds(policy.start_worth(action)) for action in actions])
        if position.phase == PLACING:
            return vec[float]([_odds(policy.worth(action)) for action in actions])
        policy.best_placement()
        margin = policy.best_worth - policy.extra_turn_threshold
        odds = _odds(max(min(margin, i64(MAX_EXTRA_TURN_MARGIN)), i64(-MAX_EXTRA_TURN_MARGIN)))
        return vec[float]([odds if action == EXTRA else 1.0 for action in actions])

    def estimate(self, state: State, seats: i64, rng: Rng) -> vec[float]:
        """Play to the start of a turn and judge that, or to the end if this is the last round."""
        position = cast(OregonState, state)
        while position.phase < PLACING:
            position.apply(position.random_action(rng))
        if position.phase in (ASKING_EXTRA, REFILLING) or position.extra_turn_taken:
            play_turn(position, WEIGHTS, rng)
        while position.phase != FINISHED and position.ending != NOT_ENDING:
            play_turn(position, WEIGHTS, rng)
        return win_shares(position, seats) if position.phase == FINISHED else win_chances(position)

    def greedy_action(self, state: State, rng: Rng) -> i64:
        return greedy_action(cast(OregonState, state), rng)

    def beginner_action(self, state: State, rng: Rng) -> i64:
        position = cast(OregonState, state)
        if position.phase != PLACING or len(position.placements()) == 0:
            return greedy_action(position, rng)
        policy, best = Policy(position, WEIGHTS), position.random_action(rng)
        for _ in range(PLACEMENTS_A_BEGINNER_SEES - 1):
            action = position.random_action(rng)
            if policy.worth(action) > policy.worth(best):
                best = action
        return best


def _odds(worth: i64) -> float:
    return math.exp(int(worth) / WORTH_PER_E_FOLD)
