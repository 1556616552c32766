"""Finds the moves that win or lose at once, without copying a position.

Whether track connects depends only on each card's shape. A shape joins an end to `end ^ shape`, so
two bits for each place are enough to follow a line.
"""

from typing import Final, final

from mypy_extensions import i64

from turnfold_engine.games.overland_route.board import (
    EAST_LOWER,
    EAST_UPPER,
    WEST_LOWER,
    WEST_UPPER,
    has_track,
    tally_routes,
    winner_of,
)
from turnfold_engine.games.overland_route.components import (
    COUNCIL_BLUFFS,
    ENDS,
    FIRST_PLACE,
    LAYS,
    MEETS,
    WAYS,
)
from turnfold_engine.games.overland_route.state import OverlandRouteState, is_mid_point
from turnfold_engine.rules.bits import lowest_bit

SHAPES: Final = 3
# In a mask of places, this says that the line has reached the far terminus.
ARRIVED: Final = 1 << COUNCIL_BLUFFS
NONE: Final = -1


@final
class Table:
    """A position that is changed in place. A move is a place and the lay that it leaves there."""

    def __init__(self, position: OverlandRouteState) -> None:
        self.faces = position.faces
        self.lays = position.lays[:]
        self.aside = position.aside
        self.banned = position.banned
        self.seat = position.moves_played % 2
        self.shapes: i64 = 0
        for place in range(i64(FIRST_PLACE), COUNCIL_BLUFFS):
            self.shapes |= self.faces.shape[self.lays[place]] << (2 * place)

    def lay(self, place: i64, lay: i64) -> None:
        """Also passes the turn. Laying the old card again takes that back, but for the ban."""
        self.aside = (self.aside | 1 << (self.lays[place] >> 2)) & ~(1 << (lay >> 2))
        self.shapes = _reshaped(self.shapes, place, self.faces.shape[lay])
        self.lays[place] = lay
        self.banned = place
        self.seat = 1 - self.seat

    def cards_for(self, place: i64) -> i64:
        own: i64 = 1 << (self.lays[place] >> 2)
        return own if is_mid_point(place) else own | self.aside

    def western(self) -> i64:
        return _line(self.shapes, WEST_UPPER) | _line(self.shapes, WEST_LOWER)

    def eastern(self) -> i64:
        return _line(self.shapes, EAST_UPPER) | _line(self.shapes, EAST_LOWER)

    def winner(self) -> i64:
        """Of a table with a route."""
        return winner_of(tally_routes(self.faces, self.lays), 1 - self.seat)

    def is_safe(self, place: i64, lay: i64) -> bool:
        """Whether a move neither loses at once nor lets the opponent win with the next."""
        old, banned, seat = self.lays[place], self.banned, self.seat
        self.lay(place, lay)
        western = self.western()
        safe = self.winner() == seat if western & ARRIVED else self._win_among(western) == NONE
        self.lay(place, old)
        self.banned = banned
        return safe

    def winning_move(self) -> i64:
        """`place * LAYS + lay` for the seat to move, or NONE. There must be no route yet."""
        return self._win_among(self.western())

    def _win_among(self, western: i64) -> i64:
        # A new route passes the card that changes, so track from both termini already reaches it.
        places = western & self.eastern() & ~(1 << self.banned if self.banned > 0 else 0)
        while places != 0:
            place = lowest_bit(places)
            places &= places - 1
            for shape in range(i64(1), SHAPES + 1):
                shapes = _reshaped(self.shapes, place, shape)
                if shapes != self.shapes and _has_route(shapes):
                    lay = self._winning_lay(place, shape)
                    if lay != NONE:
                        return place * LAYS + lay
        return NONE

    def _winning_lay(self, place: i64, shape: i64) -> i64:
        lays, cards = self.lays, self.cards_for(place)
        old = lays[place]
        while cards != 0:
            first = lowest_bit(cards) * WAYS
            cards &= cards - 1
            for lay in range(first, first + WAYS):
                if self.faces.shape[lay] == shape:
                    lays[place] = lay
                    winner = winner_of(tally_routes(self.faces, lays), self.seat)
                    lays[place] = old
                    if winner == self.seat:
                        return lay
        return NONE


def _reshaped(shapes: i64, place: i64, shape: i64) -> i64:
    return shapes & ~(i64(3) << (2 * place)) | shape << (2 * place)


def _has_route(shapes: i64) -> bool:
    return (_line(shapes, WEST_UPPER) | _line(shapes, WEST_LOWER)) & ARRIVED != 0


def _line(shapes: i64, exit_port: i64) -> i64:
    """The places that the line from one exit of a terminus passes."""
    places: i64 = 0
    port = MEETS[exit_port]
    while has_track(port):
        places |= 1 << (port >> 2)
        port = MEETS[port ^ (shapes >> (port >> 2 << 1) & 3)]
    return places | ARRIVED if port >> 2 == COUNCIL_BLUFFS and exit_port < ENDS else places
