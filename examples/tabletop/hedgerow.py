"""Hedgerow: lay tiles on a grid, beside the neighbours that they like."""

from turnfold_engine import OVER, CardGame, CardState, Face

# Each tile has a picture, a colour, and the points that it scores for each kind of neighbour.
TILES = {
    "clover": ("☘", "#2f7d32", {"clover": 1, "pond": 2}),
    "pond": ("≈", "#1f6fb2", {"clover": 1, "oak": 2}),
    "oak": ("♠", "#7a5226", {"oak": 1, "fox": 2}),
    "hare": ("❧", "#a06b00", {"clover": 3, "fox": -2}),
    "fox": ("▲", "#c2451e", {"hare": 4}),
}
PLACES = [column + row for row in "1234" for column in "abcde"]


def neighbours(place: str) -> list[str]:
    column, row = map(ord, place)
    steps = (-1, 0), (1, 0), (0, -1), (0, 1)
    return [near for x, y in steps if (near := chr(column + x) + chr(row + y)) in PLACES]


class Meadow(CardState):
    cards = tuple(TILES) * 6
    every_move = tuple(f"lay {tile} {place}" for tile in TILES for place in PLACES)
    public = ("points",)

    def __init__(self, players: int) -> None:
        super().__init__(players)
        self.meadow = self.add_grid("meadow", columns=5, rows=4)
        self.points = [0] * players
        for seat in range(players):
            self.draw(seat, 3)

    def moves(self) -> list[str]:
        empty = [place for place in PLACES if not self.meadow[place]]
        beside = [place for place in empty if any(self.meadow[n] for n in neighbours(place))]
        return [f"lay {tile} {at}" for tile in self.hands[self.turn] for at in beside or empty]

    def play(self, move: str) -> None:
        _, tile, place = move.split()
        self.hands[self.turn].place(tile, self.meadow, place)
        likes = TILES[tile][2]
        if points := sum(likes.get(self.meadow[near], 0) for near in neighbours(place)):
            self.points[self.turn] += points
            self.tell_points(self.turn, f"scores for the {tile}", points)
        self.draw(self.turn)
        self.turn = (self.turn + 1) % len(self.hands)
        # The game ends once there is no room for every seat to lay another tile.
        if self.turn == 0 and list(self.meadow.values()).count("") < len(self.hands):
            self.turn = OVER

    def turn_prompt(self) -> str:
        return "Pick a tile, and then a place for it."

    def scores(self) -> list[int]:
        return self.points[:]


class Hedgerow(CardGame):
    name = "hedgerow"
    title = "Hedgerow"
    min_players = 2
    max_players = 4
    rules = (
        "Lay one of your three tiles beside a tile in the meadow, and draw another. It scores at "
        "once for its four neighbours, as it says. The most points win when the meadow is full."
    )
    state_type = Meadow
    safe_verbs = ("lay",)
    undrawn = ("points", "discards")

    def card_faces(self) -> dict[str, Face]:
        return {
            tile: Face(
                picture=picture,
                colour=colour,
                text=", ".join(f"{points:+} by each {near}" for near, points in likes.items()),
            )
            for tile, (picture, colour, likes) in TILES.items()
        }
