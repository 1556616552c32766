"""One hand of Spades, for two pairs of partners, with no nil. `rule_of_thumb` is an agent."""

from typing import TYPE_CHECKING

from turnfold_engine import OVER, CardGame, CardState, Face, WithReturns

if TYPE_CHECKING:
    from turnfold_ai import Decision

SUITS = ("clubs", "diamonds", "hearts", "spades")
RANKS = (*map(str, range(2, 11)), "jack", "queen", "king", "ace")
NAMES = [f"{rank} of {suit}" for suit in SUITS for rank in RANKS]
CARDS = {name: card for card, name in enumerate(NAMES)}
SPADES = 3
QUEEN, KING, ACE = 10, 11, 12
SEATS, TRICKS = 4, 13
IN_SUIT = {suit: [name for name in NAMES if name.endswith(suit)] for suit in SUITS}
SUIT = {name: suit for suit, names in IN_SUIT.items() for name in names}
PLAYS = {name: f"play {name}" for name in NAMES}
BIDS = [f"bid {tricks}" for tricks in range(TRICKS + 1)]


def suit_of(card: int) -> int:
    return card // len(RANKS)


def best_of(trick: list[int]) -> int:
    """Return the place in the trick of the card that is winning it."""
    return trick.index(max(card for card in trick if suit_of(card) in (suit_of(trick[0]), SPADES)))


class Table(CardState):
    cards = tuple(NAMES)
    every_move = (*BIDS, *PLAYS.values())
    public = ("bids", "tricks", "are_broken")

    def __init__(self, players: int) -> None:
        super().__init__(players)
        self.trick = self.add_zone("trick", "all", ordered=True)
        self.bids: list[int | None] = [None] * SEATS
        self.tricks = [0] * SEATS
        self.are_broken = False
        self.team_up([0, 2], [1, 3])
        for hand in self.hands:
            self.draw_pile.deal(hand, TRICKS)

    def moves(self) -> list[str]:
        if self.bids[self.turn] is None:
            return BIDS
        hand = self.hands[self.turn]
        if self.trick:
            led = SUIT[self.trick[0]]
            allowed = [name for name in hand if SUIT[name] == led]
        else:
            allowed = [name for name in hand if self.are_broken or SUIT[name] != "spades"]
        return [PLAYS[name] for name in allowed or hand]

    def play(self, move: str) -> None:
        seat, self.turn = self.turn, (self.turn + 1) % SEATS
        verb, _, name = move.partition(" ")
        if verb == "bid":
            self.bids[seat] = int(name)
            return
        self.hands[seat].give(name, self.trick)
        if SUIT[name] != (led := SUIT[self.trick[0]]):
            self.hands[seat].lacks(IN_SUIT[led])
        self.are_broken |= SUIT[name] == "spades"
        if len(self.trick) == SEATS:
            winner = (self.turn + best_of(_cards(self.trick))) % SEATS
            self.tricks[winner] += 1
            self.tell(winner, "takes the trick")
            self.trick.give(self.trick, self.discards)
            self.turn = winner if self.hands[winner] else OVER

    def scores(self) -> list[int]:
        if self.to_move() != OVER:
            return [0] * SEATS
        bids = [bid or 0 for bid in self.bids]
        pairs = [(sum(bids[side::2]), sum(self.tricks[side::2])) for side in (0, 1)]
        return [10 * bid + won - bid if won >= bid else -10 * bid for bid, won in pairs] * 2


class Spades(CardGame, WithReturns):
    name = "spades"
    title = "Spades"
    min_players = SEATS
    max_players = SEATS
    rules = (
        "Partners sit opposite, and each bids a number of tricks. Follow suit if you can. Spades "
        "are trumps, and are not led until one has been played. A pair that takes its bids scores "
        "10 for each trick bid and 1 for each other. A pair that fails loses 10 for each trick bid."
    )
    state_type = Table

    def card_faces(self) -> dict[str, Face]:
        return {name: Face(suit=SUIT[name]) for name in NAMES}

    def returns(self, state: Table) -> list[float]:
        ours, theirs = state.scores()[:2]
        share = 0.5 if ours == theirs else float(ours > theirs)
        return [share, 1 - share] * 2


def _cards(names: list[str]) -> list[int]:
    return [CARDS[name] for name in names]


def rule_of_thumb(decision: "Decision") -> str:
    """Bid your sure tricks. Win cheaply unless your partner is winning, and else throw low."""
    seen = decision.observation
    hand = _cards(seen["hands"][seen["turn"]])
    trick, played = _cards(seen["trick"]), _cards(seen["discards"])
    if None in seen["bids"]:
        return f"bid {_sure_tricks(hand)}"
    legal = _cards([move.removeprefix("play ") for move in decision.legal_moves])
    legal.sort(key=lambda card: (suit_of(card) == SPADES, card % len(RANKS)))
    if not trick:
        unseen = set(CARDS.values()) - {*hand, *played}
        winning = [c for c in legal if not any(o > c and suit_of(o) == suit_of(c) for o in unseen)]
    elif best_of(trick) == len(trick) - 2:
        winning = []
    else:
        winning = [card for card in legal if best_of([*trick, card]) == len(trick)]
    return f"play {NAMES[(winning or legal)[0]]}"


def _sure_tricks(hand: list[int]) -> int:
    """Count the aces, the guarded kings, a guarded queen of trumps, and trumps beyond three."""
    tricks = 0
    for suit in range(len(SUITS)):
        ranks = [card % len(RANKS) for card in hand if suit_of(card) == suit]
        tricks += (ACE in ranks) + (KING in ranks and len(ranks) >= 2)
        if suit == SPADES:
            tricks += (QUEEN in ranks and len(ranks) >= 3) + max(len(ranks) - 3, 0)
    return tricks
