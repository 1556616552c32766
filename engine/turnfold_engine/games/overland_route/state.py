"""The Overland Route's rules. Quoted headings are those of docs/games/overland-route.md."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from turnfold_engine.games.overland_route.actions import (
    DEAL,
    ROTATE,
    TURN,
    action_at,
    change_of,
    place_of,
)
from turnfold_engine.games.overland_route.board import (
    NO_ROUTE,
    next_port,
    score_in,
    tally_routes,
    winner_of,
)
from turnfold_engine.games.overland_route.components import (
    BLACK,
    BLACK_MID_POINT,
    CARDS,
    COUNCIL_BLUFFS,
    DEALT_TO,
    FIRST_PLACE,
    MOVE_LIMIT,
    PLACES,
    RED,
    RED_MID_POINT,
    STARTING_TRACKS,
    WAYS,
    Faces,
)
from turnfold_engine.rules.bits import count_bits, lowest_bit, nth_bit
from turnfold_engine.rules.piles import zeros
from turnfold_engine.rules.rng import Rng
from turnfold_engine.rules.state import CHANCE, OVER, State

NO_PLACE: Final = -1

# A place's moves: a rotation and two flips, then each way of each of the two cards set aside.
TURNS: Final = 3
MOST_MOVES_AT_A_PLACE: Final = TURNS + 2 * WAYS


def is_mid_point(place: i64) -> bool:
    return (1 << RED_MID_POINT | 1 << BLACK_MID_POINT) >> place & 1 != 0


@final
class OverlandRouteState(State):
    def __init__(self, faces: Faces, original: "OverlandRouteState | None" = None) -> None:
        self.faces = faces
        self.lays: vec[i64] = zeros(PLACES) if original is None else original.lays[:]
        """By place. It means nothing for a terminus, or for a place that is not yet dealt."""
        self.aside: i64 = (1 << CARDS) - 1 if original is None else original.aside
        """The mask of the cards that are not in the diamond."""
        self.dealing: i64 = FIRST_PLACE if original is None else original.dealing
        """The next place to be dealt. The set-up is done when it reaches Council Bluffs."""
        self.banned: i64 = NO_PLACE if original is None else original.banned
        self.moves_played: i64 = 0 if original is None else original.moves_played
        self.tally: i64 = NO_ROUTE if original is None else original.tally

    def clone(self) -> "OverlandRouteState":
        return OverlandRouteState(self.faces, self)

    def to_move(self) -> i64:
        if self.dealing != COUNCIL_BLUFFS:
            return CHANCE
        if self.tally != NO_ROUTE or self.moves_played >= MOVE_LIMIT:
            return OVER
        return self.moves_played % 2

    # What is legal

    def legal_actions(self) -> list[int]:
        actions: list[int] = []
        seat = self.to_move()
        if seat == CHANCE:
            for n in range(self._count_deals()):
                actions.append(self._nth_deal(n))
        elif seat != OVER:
            for place in range(i64(FIRST_PLACE), COUNCIL_BLUFFS):
                for n in range(self.count_moves(place)):
                    actions.append(self.nth_move(place, n))
        return actions

    def random_action(self, rng: Rng) -> i64:
        if self.dealing != COUNCIL_BLUFFS:
            return self._nth_deal(rng.below(self._count_deals()))
        while True:
            place = FIRST_PLACE + rng.below(COUNCIL_BLUFFS - FIRST_PLACE)
            n = rng.below(MOST_MOVES_AT_A_PLACE)
            if n < self.count_moves(place):
                return self.nth_move(place, n)

    def count_moves(self, place: i64) -> i64:
        """A mid-point cannot be replaced, nor the card just changed be touched ("A turn")."""
        if place == self.banned:
            return 0
        return TURNS if is_mid_point(place) else MOST_MOVES_AT_A_PLACE

    def nth_move(self, place: i64, n: i64) -> i64:
        if n < TURNS:
            return action_at(place, ROTATE + n)
        card = lowest_bit(self.aside if n < TURNS + WAYS else self.aside & (self.aside - 1))
        return action_at(place, card * WAYS + (n - TURNS) % WAYS)

    def _ways_dealt(self) -> i64:
        """A starting track lies front up and upright, and any other card any way ("Set-up")."""
        return 1 if DEALT_TO[self.dealing] == STARTING_TRACKS else WAYS

    def _count_deals(self) -> i64:
        return count_bits(self.aside & DEALT_TO[self.dealing]) * self._ways_dealt()

    def _nth_deal(self, n: i64) -> i64:
        ways = self._ways_dealt()
        card = nth_bit(self.aside & DEALT_TO[self.dealing], n // ways)
        return action_at(self.dealing, DEAL + card * WAYS + n % ways)

    # What an action does

    def lay_after(self, action: i64) -> i64:
        """The lay that an action leaves in its place."""
        change = change_of(action)
        if change >= DEAL:
            return change - DEAL
        return self.lays[place_of(action)] ^ (change - TURN) if change >= TURN else change

    def apply(self, action: i64) -> None:
        place, lay = place_of(action), self.lay_after(action)
        if self.dealing != COUNCIL_BLUFFS:
            self.lay_card(place, lay)
            self.dealing += 1
            return
        # The old card is lifted. If it was only turned, the same card is laid again.
        self.aside |= 1 << (self.lays[place] // WAYS)
        self.lay_card(place, lay)
        self.banned = place
        self.moves_played += 1
        self.trace_routes()

    def trace_routes(self) -> None:
        self.tally = tally_routes(self.faces, self.lays)

    def port_after(self, port: i64) -> i64:
        return next_port(self.faces, self.lays, port)

    def lay_card(self, place: i64, lay: i64) -> None:
        self.lays[place] = lay
        self.aside &= ~(1 << (lay // WAYS))

    # The end

    def scores(self) -> list[int]:
        return [score_in(self.tally, RED), score_in(self.tally, BLACK)]

    def winners(self) -> list[int]:
        if self.tally == NO_ROUTE:
            return []
        return [winner_of(self.tally, (self.moves_played - 1) % 2)]

    def end_reason(self) -> str:
        return "railway-failed" if self.tally == NO_ROUTE else "route-completed"
