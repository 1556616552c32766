"""Oregon's map and pieces, and the tables derived from them."""

from typing import Final

from librt.vecs import vec
from mypy_extensions import i64

MAP: Final = (
    # abcdefghijklmno
    "....^^..=...^^.",  # 1
    ".~~.^...=....^^",  # 2
    ".~~~....=..^...",  # 3
    "...~...==.^^...",  # 4
    "===...==.......",  # 5
    "..=====..^..~~.",  # 6
    "^.....==...~~~.",  # 7
    "^^..^..===..~..",  # 8
    ".^..^^...===...",  # 9
    ".....^.^...====",  # 10
)
TERRAINS: Final = {".": "plain", "^": "mountain", "=": "railway", "~": "water"}
SYMBOLS: Final = ("wagon", "bison", "settler", "eagle", "campfire")

# Name, terrain, points for a farmer next to it, and those earnings in words.
BUILDING_KINDS: Final = (
    ("post-office", "plain", 3, "3"),
    ("harbor", "plain next to water", 4, "4"),
    ("church", "plain", 0, "1 for each farmer next to the church"),
    ("warehouse", "plain", 1, "1, and the joker turns active"),
    ("station", "railway", 1, "1, and the extra turn turns active"),
    ("coal-mine", "mountain", 0, "a secret coal tile, worth 1 to 3"),
    ("gold-mine", "mountain", 0, "a secret gold tile, worth 3 to 5"),
)
CHURCH: Final = 2
WAREHOUSE: Final = 3
STATION: Final = 4
COAL_MINE: Final = 5
GOLD_MINE: Final = 6

FARMERS: Final = 14
STACK_SIZE: Final = 4
HAND_SIZE: Final = 4
GROUP_POINTS: Final = 5
ROUNDS_OF_PASSES: Final = 3

BUILDINGS: Final = [kind[0] for kind in BUILDING_KINDS]
KINDS: Final = 7

# All that is drawn comes from five piles: name, copies of each face, and the faces.
PILE_CONTENTS: Final = (
    ("landscape", 10, list(SYMBOLS)),
    ("building", 3, BUILDINGS),
    ("start", 1, BUILDINGS),
    ("coal", 7, ["1", "2", "3"]),
    ("gold", 7, ["3", "4", "5"]),
)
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
PILE_NAMES: Final = [pile[0] for pile in PILE_CONTENTS]
FACE_NAMES: Final = [name for pile in PILE_CONTENTS for name in pile[2]]
FACE_PILE: Final = vec[i64]([n for n, pile in enumerate(PILE_CONTENTS) for _ in pile[2]])
FACE_COPIES: Final = vec[i64]([pile[1] for pile in PILE_CONTENTS for _ in pile[2]])
FACE_VALUE: Final = vec[i64]([int(name) if name.isdigit() else 0 for name in FACE_NAMES])
BUILDING_POINTS: Final = vec[i64]([kind[2] for kind in BUILDING_KINDS])

# Spaces are numbered row by row. All 150 would overflow an i64, so a mask covers one band:
# the two rows, or 30 spaces, that share a symbol.
WIDTH: Final = 15
HEIGHT: Final = 10
SPACES: Final = 150
BANDS: Final = 5
BAND_SIZE: Final = 30

SPACE_NAMES: Final = [f"{'abcdefghijklmno'[n % WIDTH]}{n // WIDTH + 1}" for n in range(SPACES)]
SPACE_BY_NAME: Final = {name: space for space, name in enumerate(SPACE_NAMES)}
TERRAIN: Final = [TERRAINS[mark] for row in MAP for mark in row]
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


def may_stand(kind: int, space: int) -> bool:
    """Whether the terrain suits that kind of building."""
    needs = BUILDING_KINDS[kind][1]
    if needs == "plain next to water":
        return TERRAIN[space] == "plain" and any(TERRAIN[n] == "water" for n in NEXT_TO[space])
    return TERRAIN[space] == needs


def _band_masks(spaces: list[int]) -> vec[i64]:
    masks = vec[i64]([0] * BANDS)
    for space in spaces:
        masks[space // BAND_SIZE] |= 1 << (space % BAND_SIZE)
    return masks


def _sites(kind: int) -> vec[i64]:
    return _band_masks([space for space in range(SPACES) if may_stand(kind, space)])


def _columns(symbol: int) -> i64:
    return _band_masks([space for space in range(BAND_SIZE) if COLUMN_SYMBOL[space] == symbol])[0]


LAND: Final = _band_masks([space for space in range(SPACES) if TERRAIN[space] != "water"])
SITES: Final = vec[vec[i64]]([_sites(kind) for kind in range(KINDS)])
COLUMNS: Final = vec[i64]([_columns(symbol) for symbol in range(BANDS)])
