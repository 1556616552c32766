"""The Overland Route's diamond and cards, and the tables derived from them."""

from typing import Final

from librt.vecs import vec
from mypy_extensions import i64

COLUMN_HEIGHTS: Final = (1, 2, 3, 4, 3, 2, 1)
MOVE_LIMIT: Final = 60
MID_POINT_BONUS: Final = 2

RED: Final = 0
BLACK: Final = 1
COLOURS: Final = ("red", "black")

# Name, front and back. A face is a shape, then the colours of its first and second segment.
CARD_FACES: Final = (
    ("s1", "urr", "=rb"),
    ("s2", "ubb", "=br"),
    ("s3", "urr", "xrb"),
    ("s4", "ubb", "xbr"),
    ("t1", "=rr", "=rb"),
    ("t2", "=bb", "=br"),
    ("t3", "=rb", "xrb"),
    ("t4", "=br", "xbr"),
    ("t5", "=rb", "xrr"),
    ("t6", "=br", "xbb"),
    ("t7", "=rr", "xrb"),
    ("t8", "=bb", "xbr"),
    ("t9", "=rr", "xbb"),
    ("t10", "=bb", "xrr"),
    ("red-mid-point", "=rr", "=rb"),
    ("black-mid-point", "=bb", "=br"),
)
CARD_NAMES: Final = [card[0] for card in CARD_FACES]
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


def _face_code(lay: int) -> str:
    _, front, back = CARD_FACES[lay // WAYS]
    code = back if lay & BACK else front
    # Half a turn swaps the segments, except that each of a crossing's lands on itself.
    return code[0] + code[2] + code[1] if lay & ROTATED and code[0] != "x" else code


FACE_CODES: Final = [_face_code(lay) for lay in range(LAYS)]
# The same small number for all the lays that show the same track.
LOOK: Final = vec[i64]([sorted(set(FACE_CODES)).index(code) for code in FACE_CODES])


def _segment_at(lay: int, end: int) -> tuple[int, int]:
    """The far end and the seat of the segment that has this end."""
    code = FACE_CODES[lay]
    first, second = SHAPES[code[0]]
    ends, colour = (first, code[1]) if end in (first[0], first[1]) else (second, code[2])
    return ends[0] + ends[1] - end, "rb".index(colour)


# Both are indexed by `lay * ENDS + end`.
FAR_END: Final = vec[i64]([_segment_at(n // ENDS, n % ENDS)[0] for n in range(LAYS * ENDS)])
SEGMENT_SEAT: Final = vec[i64]([_segment_at(n // ENDS, n % ENDS)[1] for n in range(LAYS * ENDS)])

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
