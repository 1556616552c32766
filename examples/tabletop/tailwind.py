"""Tailwind: a trick-taking game for two pairs, with a die for trumps, passing, and exact bids."""

from turnfold_engine import OVER, CardGame, CardState, Face, WithReturns

RULES = """\
Partners sit opposite. There are three deals of seven cards each, and the pair with the most
points wins.

1. A die sets the wind, whose suit is trumps. In a calm there are none.
2. Everybody passes two cards to their partner.
3. Everybody bids the tricks that they expect to take.
4. Follow suit if you can. The highest trump, or else the highest card of the suit led, wins.
5. A pair scores 1 for each trick, and 5 more if it took exactly its two bids together.
"""
SUITS = {
    "sun": ("☀", "#b25900"),
    "moon": ("☾", "#5b45b0"),
    "leaf": ("♣", "#2f7d32"),
    "wave": ("≈", "#1f6fb2"),
}
SEATS, HAND_SIZE, PASSED, DEALS, EXACT_BONUS = 4, 7, 2, 3, 5
CARDS = {f"{suit} {rank}": (suit, rank) for suit in SUITS for rank in range(1, HAND_SIZE + 1)}
WINDS = {**dict.fromkeys(SUITS, 1), "calm": 2}
BIDS = [f"bid {tricks}" for tricks in range(5)]


class Regatta(CardState):
    cards = tuple(CARDS)
    every_move = (*BIDS, *(f"{verb} {card}" for verb in ("pass", "play") for card in CARDS))
    public = ("deal", "trumps", "bid", "tricks", "points")

    def __init__(self, players: int) -> None:
        super().__init__(players)
        self.passing = self.add_seat_zones("passing", "owner")
        self.trick = self.add_seat_zones("trick", "all")
        self.last_trick = self.add_zone("last_trick", "all", ordered=True)
        self.team_up([0, 2], [1, 3])
        self.deal, self.trumps, self.points = 0, "calm", [0] * SEATS
        self.start_a_deal()

    def start_a_deal(self) -> None:
        self.turn, self.deal = self.deal % SEATS, self.deal + 1
        self.bid: list[int | None] = [None] * SEATS
        self.tricks = [0] * SEATS
        self.reshuffle()
        self.roll_die(WINDS, self.set_the_wind)
        for hand in self.hands:
            self.draw_pile.deal(hand, HAND_SIZE)
        for seat in range(SEATS):
            prompt = "Pass two cards to your partner."
            hand, pile = self.hands[seat], self.passing[seat]
            self.ask_for_cards(seat, prompt, "pass", hand, pile, least=PASSED, most=PASSED)
        self.afterwards(self.exchange)

    def set_the_wind(self, face: str) -> None:
        self.trumps = "none" if face == "calm" else face

    def exchange(self) -> None:
        for seat, pile in enumerate(self.passing):
            pile.give(pile, self.hands[(seat + 2) % SEATS], "hands over")

    def suit_led(self) -> str | None:
        """The leader is the first seat after this one that has played to the trick."""
        piles = (self.trick[(self.turn + step) % SEATS] for step in range(SEATS))
        return next((CARDS[pile[0]][0] for pile in piles if pile), None)

    def moves(self) -> list[str]:
        if self.bid[self.turn] is None:
            return BIDS
        hand, led = self.hands[self.turn], self.suit_led()
        return [f"play {card}" for card in [c for c in hand if CARDS[c][0] == led] or hand]

    def turn_prompt(self) -> str:
        if self.bid[self.turn] is None:
            return "How many tricks will you take?"
        return f"Play a {led} card if you can." if (led := self.suit_led()) else "Lead a card."

    def play(self, move: str) -> None:
        seat, led, (verb, _, card) = self.turn, self.suit_led(), move.partition(" ")
        self.turn = (seat + 1) % SEATS
        if verb == "bid":
            self.bid[seat] = int(card)
            return
        self.hands[seat].give(card, self.trick[seat])
        if led and CARDS[card][0] != led:
            self.hands[seat].lacks([other for other in CARDS if CARDS[other][0] == led])
        if all(self.trick):
            self.end_the_trick(led)

    def end_the_trick(self, led: str | None) -> None:
        def strength(seat: int) -> tuple[bool, bool, int]:
            suit, rank = CARDS[self.trick[seat][0]]
            return suit == self.trumps, suit == led, rank

        winner = max(range(SEATS), key=strength)
        self.last_trick.give(self.last_trick, self.discards)
        for step in range(SEATS):
            pile = self.trick[(self.turn + step) % SEATS]
            pile.give(pile, self.last_trick)
        self.turn = winner
        self.tricks[winner] += 1
        self.tell(winner, "takes the trick")
        if not self.hands[winner]:
            self.score_the_deal()

    def score_the_deal(self) -> None:
        for seat in range(SEATS):
            taken = sum(self.tricks[seat % 2 :: 2])
            self.score(seat, "scores the pair's tricks", taken)
            if taken == sum(bid or 0 for bid in self.bid[seat % 2 :: 2]):
                self.score(seat, "makes the bid exactly", EXACT_BONUS)
        if self.deal == DEALS:
            self.turn = OVER
        else:
            self.last_trick.give(self.last_trick, self.discards)
            self.start_a_deal()

    def score(self, seat: int, reason: str, points: int) -> None:
        self.points[seat] += points
        self.tell_points(seat, reason, points)

    def scores(self) -> list[int]:
        return self.points[:]


class Tailwind(CardGame, WithReturns):
    name = "tailwind"
    title = "Tailwind"
    min_players = SEATS
    max_players = SEATS
    rules = RULES
    state_type = Regatta
    secret_verbs = ("pass",)
    safe_verbs = ("bid", "play")
    undrawn = ("points", "draw_pile", "discards", "passing")

    def card_faces(self) -> dict[str, Face]:
        return {
            card: Face(suit=suit, corner=rank, picture=SUITS[suit][0], colour=SUITS[suit][1])
            for card, (suit, rank) in CARDS.items()
        }

    def returns(self, state: Regatta) -> list[float]:
        ours, theirs = state.points[:2]
        share = 0.5 if ours == theirs else float(ours > theirs)
        return [share, 1 - share] * 2
