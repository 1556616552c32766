"""What the search knows of Cinque Terre. A fitted appraiser both ranks moves and judges positions.

There is no playout: its luck is worth some twenty lire, and good moves differ by one or two.
"""

import math
from typing import Final, cast, final

from librt.vecs import vec
from mypy_extensions import i64

from turnfold_ai.games.cinque_terre.appraiser import Appraiser
from turnfold_ai.games.cinque_terre.greedy import greedy_move
from turnfold_ai.games.cinque_terre.weights import WEIGHTS
from turnfold_ai.search.evaluator import Evaluator
from turnfold_engine.games.cinque_terre.board import Player
from turnfold_engine.games.cinque_terre.components import (
    CARDS_TO_END,
    FIRST_STARTING_ORDER,
    ORDERS_END,
    VILLAGES,
)
from turnfold_engine.games.cinque_terre.state import CinqueTerreState
from turnfold_engine.rules.rng import Rng
from turnfold_engine.rules.state import State

DECISIONS_IN_A_TURN: Final = 4.3
# Low, as a lira is worth only about two points in a hundred of the chance to win.
EXPLORATION: Final = 0.1
# Priors must be sharp: where a rival tries bad moves, ending the turn early looks like a gain.
PRIOR_LIRE_PER_E_FOLD: Final = 1.0
LEAST_PRIOR: Final = 0.001

# By the most cards that a seat has won: the lead, in lire, that makes a win e times as likely.
WIN_LIRE_PER_E_FOLD: Final = vec[float]([14.0, 13.0, 12.0, 10.0, 8.0, 6.0])

# A seat that has met this many parts of one starting order, and this many more than of the one it
# was dealt, is taken to hold the former.
TELLING_PARTS: Final = 3
TELLING_LEAD: Final = 2


@final
class CinqueTerreEvaluator(Evaluator):
    def __init__(self) -> None:
        # Threads share this object, so each call makes its own Appraiser.
        self._weights = vec[float]([float(weight) for weight in WEIGHTS.split()])

    def share_of_turn(self, state: State) -> float:
        return 1.0 / DECISIONS_IN_A_TURN

    def exploration(self) -> float:
        return EXPLORATION

    def greedy_action(self, state: State, rng: Rng) -> i64:
        return greedy_move(cast(CinqueTerreState, state))

    def priors(self, state: State, actions: list[int]) -> vec[float]:
        priors = Appraiser(self._weights).prospects_after(cast(CinqueTerreState, state), actions)
        best = _greatest(priors)
        for index in range(len(priors)):
            priors[index] = math.exp((priors[index] - best) / PRIOR_LIRE_PER_E_FOLD) + LEAST_PRIOR
        return priors

    def estimate(self, state: State, seats: i64, rng: Rng) -> vec[float]:
        position, appraiser = cast(CinqueTerreState, state), Appraiser(self._weights)
        shares = vec[float]([0.0] * seats)
        most_cards: i64 = 0
        for seat, player in enumerate(position.players):
            player.starting_order = _likely_starting_order(player)
            shares[seat] = appraiser.prospects(position, seat)
            most_cards = max(most_cards, position.cards_won(seat))
        scale = WIN_LIRE_PER_E_FOLD[min(most_cards, CARDS_TO_END)]
        best, total = _greatest(shares), 0.0
        for seat in range(seats):
            shares[seat] = math.exp((shares[seat] - best) / scale)
            total += shares[seat]
        for seat in range(seats):
            shares[seat] /= total
        return shares


def _likely_starting_order(player: Player) -> i64:
    """A rival's is dealt at random, so it seldom fits the sales that were made for the real one.

    Left alone, it would understate the rival by up to 40 lire, and differently in every deal.
    """
    likely = player.starting_order
    most_missing = min(player.missing_parts(likely) - TELLING_LEAD, VILLAGES - TELLING_PARTS)
    for order in range(i64(FIRST_STARTING_ORDER), ORDERS_END):
        if (missing := player.missing_parts(order)) <= most_missing:
            likely, most_missing = order, missing - 1
    return likely


def _greatest(numbers: vec[float]) -> float:
    greatest = numbers[0]
    for number in numbers:
        greatest = max(greatest, number)
    return greatest
