"""The Overland Route's diamond, and the tables derived from one set of its cards."""

from typing import Any, Final, final

from librt.vecs import vec
from mypy_extensions import i64

COLUMN_HEIGHTS: Final = (1, 2, 3, 4, 3, 2, 1)
MOVE_LIMIT: Final = 60
MID_POINT_BONUS: Final = 2

RED: Final = 0
BLACK: Final = 1
COLOURS: Final = ("red", "black")

CARD_NAMES: Final = (
    [f"s{number}" for number in range(1, 5)]
    + [f"t{number}" for number in range(1, 11)]
    + ["red-mid-point", "black-mid-point"]
)
CARDS: Final = 16
# Sets of cards are masks.
STARTING_TRACKS: Final = 0x000F
OTHER_TRACKS: Final = 0x3FF0
RED_MID_POINT_CARD: Final = 14
BLACK_MID_POINT_CARD: Final = 15

# An end's two bits say east and south, so `end ^ OPPOSITE` is the end diagonally across.
END_NAMES: Final = ("nw", "ne", "sw", "se")
ENDS: Final = 4
NW: Final = 0
NE: Final = 1
SW: Final = 2
SE: Final = 3
OPPOSITE: Final = 3

# Each shape's first and second segment.
SHAPES: Final = {
    "=": ((NW, NE), (SW, SE)),
    "x": ((NW, SE), (SW, NE)),
    "u": ((NW, SW), (NE, SE)),
}

# A way's two bits say rotated and back up. A lay is a card lying one way: `card * WAYS + way`.
WAY_NAMES: Final = ("front", "front rotated", "back", "back rotated")
WAYS: Final = 4
ROTATED: Final = 1
BACK: Final = 2
LAYS: Final = CARDS * WAYS

# Places are numbered column by column. A position is a column, and a row in half card heights.
POSITIONS: Final = [
    (column, 4 - height + 2 * n)
    for column, height in enumerate(list(COLUMN_HEIGHTS))
    for n in range(height)
]
PLACE_NAMES: Final = [
    f"{'abcdefg'[column]}{n + 1}"
    for column, height in enumerate(list(COLUMN_HEIGHTS))
    for n in range(height)
]
PLACES: Final = 16
SAN_FRANCISCO: Final = 0
COUNCIL_BLUFFS: Final = 15
RED_MID_POINT: Final = 6
BLACK_MID_POINT: Final = 9
STATIONS: Final = {
    SAN_FRANCISCO: ("San Francisco", RED),
    COUNCIL_BLUFFS: ("Council Bluffs", BLACK),
    RED_MID_POINT: ("Red's mid-point", RED),
    BLACK_MID_POINT: ("Black's mid-point", BLACK),
}
# The places whose cards can change lie between the termini.
FIRST_PLACE: Final = SAN_FRANCISCO + 1


def _cards_dealt_to(place: int) -> i64:
    if place == RED_MID_POINT:
        return 1 << RED_MID_POINT_CARD
    if place == BLACK_MID_POINT:
        return 1 << BLACK_MID_POINT_CARD
    return STARTING_TRACKS if PLACE_NAMES[place][0] in "bf" else OTHER_TRACKS


DEALT_TO: Final = vec[i64]([_cards_dealt_to(place) for place in range(PLACES)])

# A port is one end of one place: `place * ENDS + end`. OUTSIDE is a port of no place.
OUTSIDE: Final = PLACES * ENDS


def _port_met(port: int) -> i64:
    column, row = POSITIONS[port // ENDS]
    end = port % ENDS
    beyond = (column + (1 if end in (NE, SE) else -1), row + (1 if end in (SW, SE) else -1))
    return POSITIONS.index(beyond) * ENDS + (end ^ OPPOSITE) if beyond in POSITIONS else OUTSIDE


MEETS: Final = vec[i64]([_port_met(port) for port in range(PLACES * ENDS)])


def _face_code(card: Any, way: int) -> str:
    code: str = card["back" if way & BACK else "front"]
    # Half a turn swaps the segments, except that each of a crossing's lands on itself.
    return code[0] + code[2] + code[1] if way & ROTATED and code[0] != "x" else code


def _segment_at(code: str, end: int) -> tuple[int, int]:
    """The far end and the seat of the segment that has this end."""
    first, second = SHAPES[code[0]]
    ends, colour = (first, code[1]) if end in (first[0], first[1]) else (second, code[2])
    return ends[0] + ends[1] - end, "rb".index(colour)


@final
class Faces:
    """It is built from an OverlandRouteSet, and never changed."""

    def __init__(self, given: Any) -> None:
        codes = [
            _face_code(given["cards"][name], way) for name in CARD_NAMES for way in range(WAYS)
        ]
        self.codes = codes
        """By lay: a shape, and then the colours of its first and its second segment."""
        self.look = vec[i64]([sorted(set(codes)).index(code) for code in codes])
        """By lay: the same small number for all that show the same track."""
        self.shape = vec[i64]([_segment_at(code, NW)[0] for code in codes])
        """By lay: each end is joined to `end ^ shape`."""
        segments = [_segment_at(code, end) for code in codes for end in range(ENDS)]
        self.segment_seat = vec[i64]([seat for _, seat in segments])
        """By `lay * ENDS + end`."""
