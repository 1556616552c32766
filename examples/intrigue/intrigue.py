"""Intrigue: 16 cards, hidden hands and deduction, after Seiji Kanai's Love Letter."""

from turnfold_engine import OVER, CardGame, CardState, Face, Verb

RULES = """\
Hold one card. In your turn, draw another and play either. The last player left wins, or else the
highest card once the deck is down to one. There are five guards, one each of the king, the
countess and the queen, and two of every other card.
"""
CARDS = {
    "guard": ("⚔", "#8a3b2a", "Guess a rival's card. If you are right, they are out."),
    "spy": ("◉", "#1f6fb2", "Look at a rival's hand."),
    "knight": ("♞", "#2f7d32", "Compare hands in secret. The lower card is out."),
    "maid": ("✿", "#14707a", "Nobody can aim at you until your next turn."),
    "prince": ("♝", "#b25900", "Any player discards their hand, and draws anew."),
    "king": ("♚", "#8a6a1c", "Swap hands with a rival."),
    "countess": ("❖", "#5b45b0", "You must play her if you hold a prince or the king."),
    "queen": ("♛", "#a3274f", "If you discard her, you are out."),
}
RANKS = list(CARDS)
COPIES = [5, 2, 2, 2, 2, 1, 1, 1]
AIMED = ["guard", "spy", "knight", "prince", "king"]


def ways_to_play(card: str, targets: list[int]) -> list[str]:
    if card not in AIMED or not targets:
        return [card]
    guesses = [f" {guess}" for guess in RANKS[1:]] if card == "guard" else [""]
    return [f"{card} {target}{guess}" for target in targets for guess in guesses]


class Court(CardState):
    cards = tuple(card for card, copies in zip(RANKS, COPIES, strict=True) for _ in range(copies))
    every_move = (*RANKS, *(move for card in AIMED for move in ways_to_play(card, [0, 1, 2, 3])))
    public = ("playing", "protected")

    def __init__(self, players: int) -> None:
        super().__init__(players)
        self.playing = list(range(players))
        self.protected = [False] * players
        for seat in [*self.playing, self.turn]:
            self.draw(seat)

    def moves(self) -> list[str]:
        hand = self.hands[self.turn]
        if "countess" in hand and ("prince" in hand or "king" in hand):
            return ["countess"]
        rivals = [seat for seat in self.playing if seat != self.turn and not self.protected[seat]]
        return [
            move
            for card in hand
            for move in ways_to_play(card, [*rivals, self.turn] if card == "prince" else rivals)
        ]

    def turn_prompt(self) -> str:
        return "Play one of your two cards."

    def play(self, move: str) -> None:
        card, *words = move.split()
        self.discard(self.turn, card)
        if card in ("prince", "king"):
            self.hands[self.turn].lacks(["countess"])
        if words:
            self.aim(card, int(words[0]), words[-1])
        elif card == "maid":
            self.protected[self.turn] = True
        elif card == "queen":
            self.put_out(self.turn)
        self.pass_the_turn()

    def aim(self, card: str, target: int, guess: str) -> None:
        (own,), (theirs,) = self.hands[self.turn], self.hands[target]
        if (card, guess) == ("guard", theirs) or (card, theirs) == ("prince", "queen"):
            self.put_out(target)
        elif card == "guard":
            self.hands[target].lacks([guess])
        elif card == "spy":
            self.show(target, to=self.turn)
        elif card == "knight":
            self.show(target, to=self.turn)
            self.show(self.turn, to=target)
            if own != theirs:
                self.put_out(target if RANKS.index(theirs) < RANKS.index(own) else self.turn)
        elif card == "prince":
            self.discard(target, theirs)
            self.tell(target, f"discards {theirs}")
            self.draw(target)
        elif card == "king":
            self.swap(self.turn, target)

    def put_out(self, seat: int) -> None:
        self.playing.remove(seat)
        self.knock_out(seat)
        self.tell(seat, f"is out, with {self.hands[seat][0]}")
        self.discard(seat, self.hands[seat][0])

    def pass_the_turn(self) -> None:
        if len(self.playing) > 1 and self.cards_left() > 1:
            self.turn = next((seat for seat in self.playing if seat > self.turn), self.playing[0])
            self.protected[self.turn] = False
            self.draw(self.turn)
        else:
            self.turn = OVER

    def scores(self) -> list[int]:
        """The rank of the card held at the end."""
        is_over = self.to_move() == OVER
        return [RANKS.index(hand[0]) + 1 if hand and is_over else 0 for hand in self.hands]


class Intrigue(CardGame):
    name = "intrigue"
    title = "Intrigue"
    min_players = 2
    max_players = 4
    rules = RULES
    state_type = Court
    grammar = tuple(
        Verb(card, ["seat", "guess"] if card == "guard" else ["seat"], CARDS[card][2])
        for card in AIMED
    )
    undrawn = ("playing",)

    def card_faces(self) -> dict[str, Face]:
        return {
            card: Face(corner=rank, picture=picture, colour=colour, text=text)
            for rank, (card, (picture, colour, text)) in enumerate(CARDS.items(), 1)
        }
