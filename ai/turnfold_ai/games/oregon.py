"""What the search knows of Oregon."""

import math
from typing import Final, cast, final

from librt.vecs import vec
from mypy_extensions import i64

from turnfold_ai.games.oregon_estimate import win_chances
from turnfold_ai.games.oregon_greedy import greedy_action
from turnfold_ai.games.oregon_policy import Policy, play_turn
from turnfold_ai.games.oregon_weights import POLICY_WEIGHTS
from turnfold_ai.knowledge import Knowledge
from turnfold_ai.playout import win_shares
from turnfold_engine.games.oregon.actions import DRAW_LANDSCAPE, EXTRA
from turnfold_engine.games.oregon.state import (
    ASKING_EXTRA,
    FINISHED,
    NOT_ENDING,
    PLACING,
    STARTING,
    OregonState,
)
from turnfold_engine.rng import Rng
from turnfold_engine.state import State

WEIGHTS: Final = vec[i64]([weight for weight in POLICY_WEIGHTS.values()])
LANDSCAPE_ODDS: Final = 2.0


@final
class OregonKnowledge(Knowledge):
    def __init__(self, c: float = 0.5, fold: float = 150.0, turns: i64 = 0) -> None:
        self.c = c
        self.fold = fold
        self.turns = turns

    def share_of_turn(self, state: State) -> float:
        phase = cast(OregonState, state).phase
        if phase == STARTING:
            return 1.0
        return 0.65 if phase == PLACING else 0.1

    def exploration(self) -> float:
        return self.c

    def priors(self, state: State, actions: list[int]) -> vec[float]:
        table = cast(OregonState, state)
        if len(actions) == 1:
            return vec[float]([1.0])
        if table.phase > ASKING_EXTRA:
            return vec[float]([LANDSCAPE_ODDS if a == DRAW_LANDSCAPE else 1.0 for a in actions])
        policy = Policy(table, WEIGHTS)
        if table.phase == STARTING:
            return vec[float]([self._odds(policy.start_worth(action)) for action in actions])
        if table.phase == PLACING:
            return vec[float]([self._odds(policy.worth(action)) for action in actions])
        policy.best_placement()
        odds = self._odds(
            max(min(policy.best_worth - policy.extra_turn_threshold, i64(250)), i64(-250))
        )
        return vec[float]([odds if action == EXTRA else 1.0 for action in actions])

    def _odds(self, worth: i64) -> float:
        return math.exp(int(worth) / self.fold)

    def estimate(self, state: State, seats: i64, rng: Rng) -> vec[float]:
        table = cast(OregonState, state)
        while table.phase < PLACING:
            table.apply(table.random_action(rng))
        turns = self.turns
        if table.phase != PLACING or table.extra_turn_taken:
            turns += 1
        while table.phase != FINISHED and (turns > 0 or table.ending != NOT_ENDING):
            play_turn(table, WEIGHTS, rng)
            turns -= 1
        return win_shares(table, seats) if table.phase == FINISHED else win_chances(table)

    def greedy_action(self, state: State, rng: Rng) -> i64:
        return greedy_action(cast(OregonState, state), rng)
