"""What the search knows of Cinque Terre: a trader's routine, and what a position is worth.

Random play hardly ever fills an order, so it says nothing of a position. The routine gathers
cards, loads the cubes that orders and dice pay best for, and sells them where they do. It is the
search's first guess, and it plays the next few rounds of each simulation.
"""

import math
from typing import Final, cast, final

from librt.vecs import vec
from mypy_extensions import i64

from turnfold_ai.games.cinque_terre_greedy import greedy_move
from turnfold_ai.knowledge import Knowledge
from turnfold_ai.playout import make_draws, win_shares
from turnfold_engine.games.cinque_terre.actions import (
    END,
    KEEP,
    SELL,
    SHOW,
    TAKE,
    TAKE_DECK,
    harvest,
    move,
)
from turnfold_engine.games.cinque_terre.board import NOBODY, Player, cards_owed
from turnfold_engine.games.cinque_terre.components import (
    ACTIONS_IN_A_TURN,
    CART_SIZE,
    FIELDS,
    KINDS,
    LONGEST_MOVE,
    MISSING_PART_COST,
    ORDER_LIRE,
    ORDER_PARTS,
    PARTS,
    ROW_SIZE,
    SPACES,
    VENDOR_LIRE,
    VILLAGES,
    village_at,
)
from turnfold_engine.games.cinque_terre.state import (
    ACTING,
    FINISHED,
    HARVESTING,
    KEEPING,
    NOT_ENDING,
    CinqueTerreState,
)
from turnfold_engine.rng import Rng
from turnfold_engine.state import State

NONE: Final = -1

# Priors, beside 1 for any other move.
ROUTINE_PRIOR: Final = 8.0
WASTED_ACTION_PRIOR: Final = 0.1

# The routine. Worths are in lire.
FACE_UP_ORDER_SHARE: Final = 1.2  # Above 1, as taking it also denies it to the others.
PRIVATE_ORDER_SWING: Final = 2.0  # It costs its value if it is not met.
VENDOR_SHARE: Final = 0.7
NEXT_LAP_SHARE: Final = 0.6
SALE_TOLERANCE: Final = 2.0
SECOND_CARD_COST: Final = 2.0
GOOD_CUBE: Final = 3.0
GOOD_CARD: Final = 5.0
GOOD_STOP: Final = 15.0
CARDS_BEFORE_SETTING_OUT: Final = 4
LATE_CARDS_WON: Final = 3

# The estimate.
ROUNDS_PLAYED_OUT: Final = 4
CUBE_WORTH: Final = 4.0
CARD_WORTH: Final = 1.5
CHANCE_TO_MEET_A_PART: Final = 0.65
# A lead of this many lire makes a win e times as likely.
LIRE_PER_E_FOLD: Final = 12.0


@final
class CinqueTerreKnowledge(Knowledge):
    def share_of_turn(self, state: State) -> float:
        return 0.2

    def greedy_action(self, state: State, rng: Rng) -> i64:
        return greedy_move(cast(CinqueTerreState, state))

    def priors(self, state: State, actions: list[int]) -> vec[float]:
        table = cast(CinqueTerreState, state)
        usual = routine_move(table)
        priors = vec[float]([1.0] * len(actions))
        for index, action in enumerate(actions):
            if action == usual:
                priors[index] = ROUTINE_PRIOR
            elif action == END and table.actions_left > 0:
                priors[index] = WASTED_ACTION_PRIOR
        return priors

    def estimate(self, state: State, seats: i64, rng: Rng) -> vec[float]:
        table = cast(CinqueTerreState, state)
        horizon = table.round + ROUNDS_PLAYED_OUT
        while table.phase != FINISHED and (table.round < horizon or table.ending != NOT_ENDING):
            usual = routine_move(table)
            table.apply(table.random_action(rng) if usual == NONE else usual)
            make_draws(table, rng)
        if table.phase == FINISHED:
            return win_shares(table, seats)
        odds = [math.exp(prospects(player) / LIRE_PER_E_FOLD) for player in table.players]
        total = sum(odds)
        return vec[float]([each / total for each in odds])


def prospects(player: Player) -> float:
    """The lire scored, and those that the cart, the hand and the secret orders promise."""
    lire = float(player.lire) + CUBE_WORTH * float(player.load())
    lire += CARD_WORTH * float(player.hand_size()) + _promise(player, player.starting_order)
    for order in player.private_orders:
        lire += _promise(player, order)
    return lire


def _promise(player: Player, order: i64) -> float:
    chance = math.pow(CHANCE_TO_MEET_A_PART, float(player.missing_parts(order)))
    return chance * float(ORDER_LIRE[order]) + (1.0 - chance) * float(player.final_lire(order))


def routine_move(table: CinqueTerreState) -> i64:
    """A legal move for the seat in turn, or NONE for no opinion."""
    if table.phase == ACTING:
        return Trader(table).next_action()
    if table.phase != KEEPING:
        return NONE
    missing = table.players[table.turn].missing_parts(table.drawn_order)
    is_early = table.ending == NOT_ENDING and table.cards_won(table.turn) < LATE_CARDS_WON
    return KEEP if missing == 0 or (missing == 1 and is_early) else SHOW


@final
class Trader:
    """The seat in turn, and what one more cube of each kind is worth to it in each village."""

    def __init__(self, table: CinqueTerreState) -> None:
        player = table.players[table.turn]
        self.table = table
        self.player = player
        self.worth = vec[float]([0.0] * PARTS)
        for order in table.face_up_orders:
            self._wish_for(order, FACE_UP_ORDER_SHARE, 0.0)
        for order in player.private_orders:
            self._wish_for(order, PRIVATE_ORDER_SWING, 0.0)
        self._wish_for(player.starting_order, 1.0, float(MISSING_PART_COST))
        for village in range(i64(VILLAGES)):
            self._add_prices(village)

    def _wish_for(self, order: i64, share: float, saved: float) -> None:
        missing = self.player.missing_parts(order)
        for part in ORDER_PARTS[order]:
            if self.player.sold[part] == 0:
                self.worth[part] += saved + share * float(ORDER_LIRE[order]) / float(missing)

    def _add_prices(self, village: i64) -> None:
        board, room = self.table.board, ROW_SIZE - self.player.rows[village]
        vendor = 0.0
        if room > 0 and board.vendors[village] == NOBODY:
            vendor = VENDOR_SHARE * float(VENDOR_LIRE[village]) / float(room)
        for part in range(village * KINDS, (village + 1) * KINDS):
            worth = self.worth[part] + float(board.price(part)) + vendor
            self.worth[part] = worth if room > 0 else 0.0

    def next_action(self) -> i64:
        table, player = self.table, self.player
        if table.may_sell():
            for produce in range(i64(KINDS)):
                if self._sale_worth(player.space, produce) > 0.0:
                    return SELL + produce
        if table.may_harvest() and (action := self._harvest_or_take_for_it()) != NONE:
            return action
        if table.actions_left == 0:
            return END
        needs_cards = player.load() == 0 and player.hand_size() < CARDS_BEFORE_SETTING_OUT
        distance = self._next_stop() if not needs_cards else NONE
        if distance == NONE and (action := self._take()) != NONE:
            return action
        return move(distance if 0 < distance < LONGEST_MOVE else LONGEST_MOVE)

    def _cube_worth(self, produce: i64, space: i64) -> float:
        """What the best village pays, for a cart that is at `space`."""
        best = 0.0
        for stop in range(i64(FIELDS), SPACES):
            worth = self.worth[village_at(stop) * KINDS + produce]
            worth = worth if stop >= space else worth * NEXT_LAP_SHARE
            best = worth if worth > best else best
        return best

    def _sale_worth(self, space: i64, produce: i64) -> float:
        """0 for a cube that is better kept."""
        if self.player.cart[produce] == 0:
            return 0.0
        worth = self.worth[village_at(space) * KINDS + produce]
        is_last_chance = (
            self.table.ending != NOT_ENDING and self.table.actions_left < ACTIONS_IN_A_TURN
        )
        if is_last_chance or worth + SALE_TOLERANCE >= self._cube_worth(produce, space):
            return worth
        return 0.0

    def _harvest_worth(self, produce: i64, copies_held: i64) -> float:
        """An order pays once, so further copies fetch little more than a common price."""
        worth = self._cube_worth(produce, 0)
        return GOOD_CARD if copies_held > 0 and worth > GOOD_CARD else worth

    def _best_harvest(self, field: i64) -> tuple[i64, float]:
        best: i64 = NONE
        best_worth = GOOD_CUBE
        for produce in range(i64(KINDS)):
            if self.table.board.offers(field, produce):
                cube = self._harvest_worth(produce, self.player.cart[produce])
                for card in range(i64(KINDS)):
                    worth = cube if card == produce else cube - SECOND_CARD_COST
                    if self.player.hand[card] >= cards_owed(produce, card) and worth > best_worth:
                        best, best_worth = harvest(produce, card), worth
        return best, best_worth if best != NONE else 0.0

    def _harvest_or_take_for_it(self) -> i64:
        """One action harvests a cartload, so first take the cards that would add to it."""
        table, player = self.table, self.player
        if table.run != HARVESTING and table.ending == NOT_ENDING:
            cubes = player.load()
            for produce in range(i64(KINDS)):
                if table.board.offers(player.space, produce):
                    cubes += player.hand[produce]
            if cubes < CART_SIZE and (card := self._best_card(player.space)) != NONE:
                return TAKE + card
        return self._best_harvest(player.space)[0]

    def _best_card(self, field: i64) -> i64:
        """The best face-up card for one field or, with NONE, for any."""
        board, player = self.table.board, self.player
        best: i64 = NONE
        best_worth = 0.0
        for card in range(i64(KINDS)):
            is_useful = board.supply[card] > player.hand[card]
            is_for_field = field == NONE or board.field_of[card] == field
            if self.table.face_up_cards[card] > 0 and is_useful and is_for_field:
                worth = self._harvest_worth(card, player.hand[card] + player.cart[card])
                if worth >= GOOD_CARD and worth > best_worth:
                    best, best_worth = card, worth
        return best

    def _take(self) -> i64:
        card = self._best_card(NONE)
        if card != NONE:
            return TAKE + card
        return TAKE_DECK if self.table.can_draw_card() else NONE

    def _next_stop(self) -> i64:
        """The distance to the nearest good stop, or else to the best one, or NONE."""
        has_room = self.player.load() < CART_SIZE and self.table.ending == NOT_ENDING
        best: i64 = NONE
        best_worth = 0.0
        for distance in range(i64(1), SPACES):
            space = (self.player.space + distance) % SPACES
            worth = 0.0
            if space >= FIELDS:
                for produce in range(i64(KINDS)):
                    worth += self._sale_worth(space, produce) * float(self.player.cart[produce])
            elif has_room:
                worth = self._best_harvest(space)[1]
            if worth >= GOOD_STOP:
                return distance
            if worth > best_worth:
                best, best_worth = distance, worth
        return best
