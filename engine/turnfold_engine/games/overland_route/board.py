"""Follows track through the diamond, which is given as `lays`: the lay in each place.

Every end belongs to one segment and meets at most one other end. So track never forks, and a line
from a terminus cannot run in a circle.
"""

from typing import Final

from librt.vecs import vec
from mypy_extensions import i64

from turnfold_engine.games.overland_route.components import (
    BLACK,
    BLACK_MID_POINT,
    COUNCIL_BLUFFS,
    ENDS,
    FIRST_PLACE,
    MEETS,
    MID_POINT_BONUS,
    NE,
    NW,
    RED,
    RED_MID_POINT,
    SAN_FRANCISCO,
    SE,
    SW,
    Faces,
)

# The ports by which track leaves the termini.
WEST_UPPER: Final = SAN_FRANCISCO * ENDS + NE
WEST_LOWER: Final = SAN_FRANCISCO * ENDS + SE
EAST_UPPER: Final = COUNCIL_BLUFFS * ENDS + NW
EAST_LOWER: Final = COUNCIL_BLUFFS * ENDS + SW

# A tally holds both scores, a byte for each seat. Any route scores, so 0 means that there is none.
SCORE_BITS: Final = 8
NO_ROUTE: Final = 0


def score_in(tally: i64, seat: i64) -> i64:
    return (tally >> (seat * SCORE_BITS)) & ((1 << SCORE_BITS) - 1)


def winner_of(tally: i64, last_mover: i64) -> i64:
    """The higher score wins, and a tie goes to the last move ("The end")."""
    other = 1 - last_mover
    return last_mover if score_in(tally, last_mover) >= score_in(tally, other) else other


def has_track(port: i64) -> bool:
    return FIRST_PLACE * ENDS <= port < COUNCIL_BLUFFS * ENDS


def next_port(faces: Faces, lays: vec[i64], port: i64) -> i64:
    """Where a line that enters a card by this port enters the next place."""
    return MEETS[port ^ faces.shape[lays[port // ENDS]]]


def seat_at(faces: Faces, lays: vec[i64], port: i64) -> i64:
    """Whose colour the segment at this port has."""
    return faces.segment_seat[lays[port // ENDS] * ENDS + port % ENDS]


def tally_routes(faces: Faces, lays: vec[i64]) -> i64:
    """The scores for every route from San Francisco to Council Bluffs ("The end")."""
    return _tally_line(faces, lays, WEST_UPPER) + _tally_line(faces, lays, WEST_LOWER)


def _tally_line(faces: Faces, lays: vec[i64], exit_port: i64) -> i64:
    tally: i64 = 0
    port = MEETS[exit_port]
    while has_track(port):
        tally += 1 << (seat_at(faces, lays, port) * SCORE_BITS)
        # Only one segment of a mid-point meets other track, so no bonus is counted twice.
        if port // ENDS == RED_MID_POINT:
            tally += MID_POINT_BONUS << (RED * SCORE_BITS)
        elif port // ENDS == BLACK_MID_POINT:
            tally += MID_POINT_BONUS << (BLACK * SCORE_BITS)
        port = next_port(faces, lays, port)
    return tally if port // ENDS == COUNCIL_BLUFFS else NO_ROUTE
