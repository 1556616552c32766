"""My game, as a plug-in for Turnfold."""

from turnfold_engine import OVER, CardGame, CardState

HAND_SIZE = 3


class Table(CardState):
    cards = tuple(str(number) for number in range(1, 7) for _ in range(4))
    every_move = tuple(f"play {number}" for number in range(1, 7))
    public = ("trick", "points")

    def __init__(self, players: int) -> None:
        super().__init__(players)
        self.trick: list[int] = []
        self.points = [0] * players
        for seat in range(players):
            self.draw(seat, HAND_SIZE)

    def moves(self) -> list[str]:
        return [f"play {card}" for card in self.hands[self.turn]]

    def play(self, move: str) -> None:
        card = move.removeprefix("play ")
        self.discard(self.turn, card)
        self.draw(self.turn)
        self.trick.append(int(card))
        self.turn = (self.turn + 1) % len(self.hands)
        if len(self.trick) == len(self.hands):
            self.end_the_trick()

    def end_the_trick(self) -> None:
        winner = (self.turn + self.trick.index(max(self.trick))) % len(self.hands)
        self.points[winner] += sum(self.trick)
        self.tell(winner, f"takes {sum(self.trick)} points")
        self.trick = []
        self.turn = winner if self.hands[winner] else OVER

    def scores(self) -> list[int]:
        return self.points[:]


class MyGame(CardGame):
    name = "my-game"
    title = "My game"
    min_players = 2
    max_players = 4
    rules = "Each plays a card and draws one. The first highest card scores them all, and leads."
    state_type = Table
