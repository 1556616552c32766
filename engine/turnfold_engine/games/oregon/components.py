"""What every set of Oregon's components shares, and the tables derived from one set."""

from typing import Any, Final, final

from librt.vecs import vec
from mypy_extensions import i64

TERRAINS: Final = {".": "plain", "^": "mountain", "=": "railway", "~": "water"}
SYMBOLS: Final = ("wagon", "bison", "settler", "eagle", "campfire")

BUILDINGS: Final = [
    "post-office",
    "harbor",
    "church",
    "warehouse",
    "station",
    "coal-mine",
    "gold-mine",
]
KINDS: Final = 7
CHURCH: Final = 2
WAREHOUSE: Final = 3
STATION: Final = 4
COAL_MINE: Final = 5
GOLD_MINE: Final = 6

MOST_IN_A_STACK: Final = 6
HAND_SIZE: Final = 4
ROUNDS_OF_PASSES: Final = 3

# All that is drawn comes from five piles.
PILE_NAMES: Final = ["landscape", "building", "start", "coal", "gold"]
LANDSCAPE: Final = 0
BUILDING: Final = 1
START: Final = 2
COAL: Final = 3
GOLD: Final = 4

# Faces are numbered through all the piles, so a landscape card's face is its symbol.
FACES: Final = 25
BUILDING_CARD: Final = 5
START_TILE: Final = 12
MINE_TILE: Final = 19
FIRST_FACE: Final = vec[i64]([0, BUILDING_CARD, START_TILE, MINE_TILE, 22, FACES])
FACE_PILE: Final = vec[i64](
    [pile for pile in range(GOLD + 1) for _ in range(FIRST_FACE[pile], FIRST_FACE[pile + 1])]
)
CARD_NAMES: Final = list(SYMBOLS) + BUILDINGS

# Spaces are numbered row by row. All 150 would overflow an i64, so a mask covers one band:
# the two rows, or 30 spaces, that share a symbol.
WIDTH: Final = 15
HEIGHT: Final = 10
SPACES: Final = 150
BANDS: Final = 5
BAND_SIZE: Final = 30

SPACE_NAMES: Final = [f"{'abcdefghijklmno'[n % WIDTH]}{n // WIDTH + 1}" for n in range(SPACES)]
SPACE_BY_NAME: Final = {name: space for space, name in enumerate(SPACE_NAMES)}
COLUMN_SYMBOL: Final = vec[i64]([space % WIDTH // 3 for space in range(SPACES)])
ROW_SYMBOL: Final = vec[i64]([space // BAND_SIZE for space in range(SPACES)])


def _neighbours(space: int, corners: bool) -> vec[i64]:
    row, column = divmod(space, WIDTH)
    found: list[i64] = []
    for other_row in range(max(row - 1, 0), min(row + 2, HEIGHT)):
        for other_column in range(max(column - 1, 0), min(column + 2, WIDTH)):
            steps = abs(other_row - row) + abs(other_column - column)
            if steps == 1 or (corners and steps == 2):
                found.append(other_row * WIDTH + other_column)
    return vec[i64](found)


NEXT_TO: Final = vec[vec[i64]]([_neighbours(space, True) for space in range(SPACES)])
BY_AN_EDGE: Final = vec[vec[i64]]([_neighbours(space, False) for space in range(SPACES)])


def _band_masks(spaces: list[int]) -> vec[i64]:
    masks = vec[i64]([0] * BANDS)
    for space in spaces:
        masks[space // BAND_SIZE] |= 1 << (space % BAND_SIZE)
    return masks


def _columns(symbol: int) -> i64:
    return _band_masks([space for space in range(BAND_SIZE) if COLUMN_SYMBOL[space] == symbol])[0]


COLUMNS: Final = vec[i64]([_columns(symbol) for symbol in range(BANDS)])


@final
class Components:
    """It is built from an OregonSet, and never changed."""

    def __init__(self, given: Any) -> None:
        self.farmers: i64 = given["farmers"]
        self.group_points: i64 = given["group_points"]

        buildings = [given["buildings"][name] for name in BUILDINGS]
        self.stands_on: list[str] = [one["stands_on"] for one in buildings]
        self.points = vec[i64]([one.get("points", 0) for one in buildings])
        self.stacks = vec[i64]([one["tiles"] for one in buildings])

        values: list[int] = given["coal"]["values"] + given["gold"]["values"]
        tiles: list[int] = given["coal"]["tiles"] + given["gold"]["tiles"]
        cards: list[int] = [given["landscape_cards"]] * BANDS + [one["cards"] for one in buildings]
        self.face_names = CARD_NAMES + BUILDINGS + [str(value) for value in values]
        self.face_copies = vec[i64](cards + [1] * KINDS + tiles)
        self.face_value = vec[i64]([0] * MINE_TILE + values)
        self.mean_coal = _mean_tile(given["coal"])
        self.mean_gold = _mean_tile(given["gold"])

        self.map: list[str] = [row.replace(" ", "") for row in given["map"]]
        self.terrain = terrain = [TERRAINS[mark] for row in self.map for mark in row]
        self.land = _band_masks([space for space in range(SPACES) if terrain[space] != "water"])
        suited = [_suited(terrain, needs) for needs in self.stands_on]
        self.sites = vec[vec[i64]]([_band_masks(spaces) for spaces in suited])
        self.land_beside = _count_beside(terrain, ["plain", "mountain", "railway"])
        self.mountains_beside = _count_beside(terrain, ["mountain"])
        self.railways_beside = _count_beside(terrain, ["railway"])
        self.kinds_beside = _kinds_beside(suited)
        """By space: a bit for each kind of building that may stand next to it."""

    def may_stand(self, kind: i64, space: i64) -> bool:
        """Whether the terrain suits that kind of building."""
        return self.sites[kind][space // BAND_SIZE] >> (space % BAND_SIZE) & 1 == 1

    def earnings(self, kind: i64) -> str:
        """What a farmer next to that kind of building earns, in words."""
        if kind == CHURCH:
            return "1 for each farmer next to the church"
        if kind in (COAL_MINE, GOLD_MINE):
            pile = COAL if kind == COAL_MINE else GOLD
            return f"a secret {PILE_NAMES[pile]} tile, worth {self.tile_range(pile, ' to ')}"
        if kind in (WAREHOUSE, STATION):
            token = "joker" if kind == WAREHOUSE else "extra turn"
            return f"{self.points[kind]}, and the {token} turns active"
        return str(self.points[kind])

    def tile_range(self, pile: i64, between: str) -> str:
        names = self.face_names
        return names[FIRST_FACE[pile]] + between + names[FIRST_FACE[pile + 1] - 1]


def _mean_tile(mine: Any) -> i64:
    total = sum(value * count for value, count in zip(mine["values"], mine["tiles"], strict=True))
    mean: int = round(total / max(sum(mine["tiles"]), 1))
    return mean


def _suited(terrain: list[str], needs: str) -> list[int]:
    if needs != "plain next to water":
        return [space for space in range(SPACES) if terrain[space] == needs]
    water = _count_beside(terrain, ["water"])
    return [space for space in _suited(terrain, "plain") if water[space] > 0]


def _count_beside(terrain: list[str], wanted: list[str]) -> vec[i64]:
    return vec[i64]([sum(terrain[n] in wanted for n in NEXT_TO[space]) for space in range(SPACES)])


def _kinds_beside(suited: list[list[int]]) -> vec[i64]:
    kinds = vec[i64]([0] * SPACES)
    for kind, spaces in enumerate(suited):
        for space in spaces:
            for neighbour in NEXT_TO[space]:
                kinds[neighbour] |= 1 << kind
    return kinds
