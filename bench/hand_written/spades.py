"""One hand of Spades, for two pairs of partners, with no nil."""

from collections.abc import Mapping
from typing import Any

from turnfold_engine import CHANCE, OVER, Effect, Game, Rng, State, WithReturns

SUITS = ("clubs", "diamonds", "hearts", "spades")
RANKS = (*map(str, range(2, 11)), "jack", "queen", "king", "ace")
NAMES = [f"{rank} of {suit}" for suit in SUITS for rank in RANKS]
CARDS = {name: card for card, name in enumerate(NAMES)}
SPADES = 3
SEATS, TRICKS = 4, 13
# An action is a card, or BID plus a number of tricks.
BID = 100


def suit_of(card: int) -> int:
    return card // len(RANKS)


def best_of(trick: list[int]) -> int:
    """Return the place in the trick of the card that is winning it."""
    return trick.index(max(card for card in trick if suit_of(card) in (suit_of(trick[0]), SPADES)))


class Table(State):
    def __init__(self) -> None:
        self.deck = list(range(len(NAMES)))
        self.hands: list[list[int]] = [[] for _ in range(SEATS)]
        self.bids: list[int] = []
        self.tricks = [0] * SEATS
        self.trick: list[int] = []
        self.played: list[int] = []
        # The suits that each seat has failed to follow.
        self.voids: list[list[int]] = [[] for _ in range(SEATS)]
        self.seat = 0

    def to_move(self) -> int:
        if self.deck:
            return CHANCE
        return self.seat if self.hands[self.seat] else OVER

    def legal_actions(self) -> list[int]:
        if self.deck:
            return self.deck[:]
        if len(self.bids) < SEATS:
            return [BID + tricks for tricks in range(TRICKS + 1)]
        hand = sorted(self.hands[self.seat])
        if self.trick:
            led = suit_of(self.trick[0])
            return [card for card in hand if suit_of(card) == led] or hand
        are_broken = self.played and suit_of(max(self.played)) == SPADES
        return hand if are_broken else [card for card in hand if suit_of(card) != SPADES] or hand

    def apply(self, action: int) -> None:
        seat, self.seat = self.seat, (self.seat + 1) % SEATS
        if self.deck:
            self.deck.remove(action)
            self.hands[seat].append(action)
        elif action >= BID:
            self.bids.append(action - BID)
        else:
            self.hands[seat].remove(action)
            self.trick.append(action)
            if (led := suit_of(self.trick[0])) not in (suit_of(action), *self.voids[seat]):
                self.voids[seat] = sorted([*self.voids[seat], led])
            if len(self.trick) == SEATS:
                self.seat = (self.seat + best_of(self.trick)) % SEATS
                self.tricks[self.seat] += 1
                self.played, self.trick = self.played + self.trick, []

    def scores(self) -> list[int]:
        if self.to_move() != OVER:
            return [0] * SEATS
        pairs = [(sum(self.bids[side::2]), sum(self.tricks[side::2])) for side in (0, 1)]
        return [10 * bid + won - bid if won >= bid else -10 * bid for bid, won in pairs] * 2

    def clone(self) -> "Table":
        twin = Table()
        twin.deck, twin.hands = self.deck[:], [hand[:] for hand in self.hands]
        twin.bids, twin.tricks, twin.trick = self.bids[:], self.tricks[:], self.trick[:]
        twin.played, twin.seat = self.played[:], self.seat
        twin.voids = [suits[:] for suits in self.voids]
        return twin

    def redeal(self, seat: int, rng: Rng) -> None:
        others = [other for other in range(SEATS) if other != seat]
        takers = [[o for o in others if suit not in self.voids[o]] for suit in range(len(SUITS))]
        unseen = sorted(card for other in others for card in self.hands[other])
        # The suits that the fewest seats can hold go first, so that a deal seldom gets stuck.
        unseen.sort(key=lambda card: len(takers[suit_of(card)]))
        while True:
            dealt: dict[int, list[int]] = {other: [] for other in others}
            for card in unseen:
                places: list[int] = []
                for other in takers[suit_of(card)]:
                    places += [other] * (len(self.hands[other]) - len(dealt[other]))
                if not places:
                    break
                dealt[places[rng.below(len(places))]].append(card)
            else:
                self.hands = [dealt.get(other, hand) for other, hand in enumerate(self.hands)]
                return


class Spades(Game[Table, dict[str, Any]], WithReturns):
    name = "spades"
    title = "Spades"
    min_players = SEATS
    max_players = SEATS
    rules = (
        "Partners sit opposite, and each bids a number of tricks. Follow suit if you can. Spades "
        "are trumps, and are not led until one has been played. A pair that takes its bids scores "
        "10 for each trick bid and 1 for each other. A pair that fails loses 10 for each trick bid."
    )

    def start(self, players: int, options: Mapping[str, str]) -> Table:
        return Table()

    def returns(self, state: Table) -> list[float]:
        ours, theirs = state.scores()[:2]
        share = 0.5 if ours == theirs else float(ours > theirs)
        return [share, 1 - share] * 2

    def action_text(self, state: Table, action: int) -> str:
        if action >= BID:
            return f"bid {action - BID}"
        return f"{'deal' if state.deck else 'play'} {NAMES[action]}"

    def effects(self, state: Table, action: int, viewer: int | None) -> list[Effect]:
        if state.deck:
            return [Effect(f"is dealt the {NAMES[action]}", viewer)] if viewer == state.seat else []
        if len(trick := [*state.trick, action]) == SEATS:
            return [Effect("takes the trick", (state.seat + 1 + best_of(trick)) % SEATS)]
        return []

    def observe(self, state: Table, viewer: int | None) -> dict[str, Any]:
        return {
            "viewer": viewer,
            "hand": [] if viewer is None else [NAMES[card] for card in sorted(state.hands[viewer])],
            "hand_sizes": [len(hand) for hand in state.hands],
            "bids": state.bids + [None] * (SEATS - len(state.bids)),
            "tricks": state.tricks[:],
            "trick": [NAMES[card] for card in state.trick],
            "played": [NAMES[card] for card in state.played],
            "voids": [[SUITS[suit] for suit in suits] for suits in state.voids],
            "seat": state.seat,
        }

    def from_observation(self, seen: dict[str, Any], /) -> Table:
        state = Table()
        hand, state.trick, state.played = (_cards(seen[key]) for key in ("hand", "trick", "played"))
        state.bids = [bid for bid in seen["bids"] if bid is not None]
        state.tricks, state.seat = seen["tricks"][:], seen["seat"]
        state.voids = [[SUITS.index(suit) for suit in suits] for suits in seen["voids"]]
        state.deck = sorted(set(state.deck) - {*hand, *state.trick, *state.played})
        for seat, size in enumerate(seen["hand_sizes"]):
            is_own = seat == seen["viewer"]
            state.hands[seat] = hand if is_own else [state.deck.pop() for _ in range(size)]
        return state


def _cards(names: list[str]) -> list[int]:
    return [CARDS[name] for name in names]
