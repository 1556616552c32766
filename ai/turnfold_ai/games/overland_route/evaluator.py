"""What the search knows of The Overland Route: take a win, and do not offer one."""

from typing import Final, cast, final

from librt.vecs import vec
from mypy_extensions import i64

from turnfold_ai.search.evaluator import Evaluator
from turnfold_ai.search.playout import win_shares
from turnfold_engine.games.overland_route.actions import place_of
from turnfold_engine.games.overland_route.board import (
    EAST_LOWER,
    EAST_UPPER,
    NO_ROUTE,
    WEST_LOWER,
    WEST_UPPER,
    places_on_line,
    tally_routes,
    winner_of,
)
from turnfold_engine.games.overland_route.components import LOOK, PLACES, WAYS
from turnfold_engine.games.overland_route.state import OverlandRouteState
from turnfold_engine.rules.bits import lowest_bit
from turnfold_engine.rules.piles import zeros
from turnfold_engine.rules.rng import Rng
from turnfold_engine.rules.state import OVER, State

NO_ACTION: Final = -1

# A playout gives up looking for a safe move after this many random ones.
TRIES_FOR_A_SAFE_MOVE: Final = 12
MOVES_PER_CARELESS_ONE: Final = 4

# Priors. A move is on a line if it changes a card that is joined to a terminus.
ON_A_LINE: Final = 1.0
OFF_THE_LINES: Final = 0.2
# Another card that shows the same track differs only in what is left for later.
SAME_TRACK_FACTOR: Final = 0.3
NEGLIGIBLE: Final = 1e-6


@final
class OverlandRouteEvaluator(Evaluator):
    def priors(self, state: State, actions: list[int]) -> vec[float]:
        position = cast(OverlandRouteState, state)
        win = winning_move(position)
        if win != NO_ACTION:
            return vec[float]([ON_A_LINE if action == win else NEGLIGIBLE for action in actions])
        on_lines = _western_places(position.lays) | _eastern_places(position.lays)
        priors = vec[float]([NEGLIGIBLE] * len(actions))
        # Masks of looks: by place, those of any safe move; and those of the card in hand, whose
        # moves at one place are listed together.
        looks_at = zeros(PLACES)
        looks_of_card: i64 = 0
        place: i64 = -1
        card: i64 = -1
        for index in range(len(actions)):
            action: i64 = actions[index]
            lay = position.lay_after(action)
            if place_of(action) != place or lay // WAYS != card:
                place, card, looks_of_card = place_of(action), lay // WAYS, 0
            look = 1 << LOOK[lay]
            if looks_of_card & look == 0 and is_safe(position, action):
                prior = ON_A_LINE if on_lines >> place & 1 else OFF_THE_LINES
                priors[index] = prior * SAME_TRACK_FACTOR if looks_at[place] & look else prior
                looks_at[place] |= look
            looks_of_card |= look
        return priors

    def estimate(self, state: State, seats: i64, rng: Rng) -> vec[float]:
        position = cast(OverlandRouteState, state)
        while position.to_move() != OVER:
            win = winning_move(position)
            position.apply(_careful_move(position, rng) if win == NO_ACTION else win)
        return win_shares(position, seats)

    def greedy_action(self, state: State, rng: Rng) -> i64:
        """Take a win, or else any move that does not give one."""
        position = cast(OverlandRouteState, state)
        win = winning_move(position)
        if win != NO_ACTION:
            return win
        safe = [action for action in position.legal_actions() if is_safe(position, action)]
        return safe[rng.below(len(safe))] if safe else position.random_action(rng)

    def beginner_action(self, state: State, rng: Rng) -> i64:
        if rng.below(MOVES_PER_CARELESS_ONE) == 0:
            return state.random_action(rng)
        return self.greedy_action(state, rng)


def winning_move(position: OverlandRouteState) -> i64:
    """A move that wins at once for the seat to move, or NO_ACTION. The game must not be over."""
    lays, seat = position.lays, position.to_move()
    # A new route passes the card that changes, so track from both termini already reaches it.
    places = _western_places(lays) & _eastern_places(lays)
    while places != 0:
        place = lowest_bit(places)
        places &= places - 1
        old = lays[place]
        looks_tried: i64 = 1 << LOOK[old]
        for n in range(position.count_moves(place)):
            action = position.nth_move(place, n)
            lay = position.lay_after(action)
            if looks_tried >> LOOK[lay] & 1:
                continue
            looks_tried |= 1 << LOOK[lay]
            lays[place] = lay
            tally = tally_routes(lays)
            lays[place] = old
            if tally != NO_ROUTE and winner_of(tally, seat) == seat:
                return action
    return NO_ACTION


def is_safe(position: OverlandRouteState, action: i64) -> bool:
    """Whether a move neither loses at once nor lets the opponent win with the next."""
    seat, after = position.to_move(), position.clone()
    after.apply(action)
    if after.to_move() == OVER:
        return after.tally == NO_ROUTE or winner_of(after.tally, seat) == seat
    return winning_move(after) == NO_ACTION


def _careful_move(position: OverlandRouteState, rng: Rng) -> i64:
    for _ in range(TRIES_FOR_A_SAFE_MOVE):
        action = position.random_action(rng)
        if is_safe(position, action):
            return action
    return position.random_action(rng)


def _western_places(lays: vec[i64]) -> i64:
    return places_on_line(lays, WEST_UPPER) | places_on_line(lays, WEST_LOWER)


def _eastern_places(lays: vec[i64]) -> i64:
    return places_on_line(lays, EAST_UPPER) | places_on_line(lays, EAST_LOWER)
