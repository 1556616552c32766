"""What the search knows of Oregon: a placement is about as good as what it earns at once."""

import math
from typing import Final, cast, final

from librt.vecs import vec
from mypy_extensions import i64

from turnfold_ai.games.oregon_greedy import MEAN_COAL_TILE, MEAN_GOLD_TILE, greedy_action
from turnfold_ai.knowledge import Knowledge
from turnfold_engine.games.oregon.actions import (
    FIRST_BUILD_FORM,
    FIRST_START_FORM,
    PAY_JOKER,
    PLACEMENTS,
    TWO_CARDS,
    kind_built,
    payment_of,
)
from turnfold_engine.games.oregon.board import BUILT, is_farmer
from turnfold_engine.games.oregon.components import (
    BUILDING_POINTS,
    CHURCH,
    COAL_MINE,
    GOLD_MINE,
    GROUP_POINTS,
    NEXT_TO,
    SPACES,
)
from turnfold_engine.games.oregon.state import PLACING, OregonState
from turnfold_engine.rng import Rng
from turnfold_engine.state import State

JOKER_WORTH: Final = 2
# Each this many points make a placement e times as likely to be tried.
POINTS_PER_E_FOLD: Final = 1.5


@final
class OregonKnowledge(Knowledge):
    def share_of_turn(self, state: State) -> float:
        return 0.6 if cast(OregonState, state).phase == PLACING else 0.15

    def priors(self, state: State, actions: list[int]) -> vec[float]:
        table = cast(OregonState, state)
        if table.phase != PLACING:
            return vec[float]()
        return vec[float]([math.exp(int(gain(table, a)) / POINTS_PER_E_FOLD) for a in actions])

    def greedy_action(self, state: State, rng: Rng) -> i64:
        return greedy_action(cast(OregonState, state), rng)


def gain(table: OregonState, action: i64) -> i64:
    """The points that a placement earns its player, less those that it earns the others."""
    form, space = action // SPACES, action % SPACES
    if action >= PLACEMENTS or form >= FIRST_START_FORM:
        return 0
    board = table.board
    points: i64 = 0
    if form < FIRST_BUILD_FORM:
        for neighbour in NEXT_TO[space]:
            kind = board.cells[neighbour] - BUILT
            if kind >= 0:
                points += _worth(
                    kind, board.farmers_next_to(neighbour) + 1 if kind == CHURCH else 0
                )
        if board.would_make_group(space, table.turn):
            points += GROUP_POINTS
        return points if form == TWO_CARDS else points - JOKER_WORTH
    each = _worth(kind_built(form), board.farmers_next_to(space))
    for neighbour in NEXT_TO[space]:
        if is_farmer(board.cells[neighbour]):
            points += each if board.cells[neighbour] == table.turn else -each
    return points - JOKER_WORTH if payment_of(form) == PAY_JOKER else points


def _worth(kind: i64, farmers_around: i64) -> i64:
    if kind == CHURCH:
        return farmers_around
    if kind == COAL_MINE:
        return MEAN_COAL_TILE
    return MEAN_GOLD_TILE if kind == GOLD_MINE else BUILDING_POINTS[kind]
