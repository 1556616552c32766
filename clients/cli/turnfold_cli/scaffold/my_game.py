"""My game, as a plug-in for Turnfold."""

from turnfold_engine import OVER, CardGame, CardState, Face

HAND_SIZE = 3
COLOURS = {"1": "slategray", "2": "teal", "3": "green", "4": "olive", "5": "peru", "6": "crimson"}


class Table(CardState):
    cards = tuple(COLOURS) * 4
    every_move = tuple(f"play {card}" for card in COLOURS)
    public = ("points",)

    def __init__(self, players: int) -> None:
        super().__init__(players)
        self.trick = self.add_zone("trick", "all", ordered=True)
        self.points = [0] * players
        for seat in range(players):
            self.draw(seat, HAND_SIZE)

    def moves(self) -> list[str]:
        return [f"play {card}" for card in self.hands[self.turn]]

    def play(self, move: str) -> None:
        self.hands[self.turn].give(move.removeprefix("play "), self.trick)
        self.draw(self.turn)
        self.turn = (self.turn + 1) % len(self.hands)
        if len(self.trick) == len(self.hands):
            self.end_the_trick()

    def end_the_trick(self) -> None:
        values = [int(card) for card in self.trick]
        winner = (self.turn + values.index(max(values))) % len(self.hands)
        self.points[winner] += sum(values)
        self.tell_points(winner, "takes the trick", sum(values))
        self.trick.give(self.trick, self.discards)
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

    def card_faces(self) -> dict[str, Face]:
        return {card: Face(corner=card, picture="★", colour=COLOURS[card]) for card in COLOURS}
