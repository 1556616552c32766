"""What surrounds each space of Oregon's map, found in one pass over the pieces.

A space's surroundings are counters packed in one number, so a piece adds to all of them at once.
"""

from typing import Final

from librt.vecs import vec
from mypy_extensions import i64

from turnfold_engine.games.oregon.board import BUILT
from turnfold_engine.games.oregon.components import (
    BAND_SIZE,
    BANDS,
    BY_AN_EDGE,
    CHURCH,
    COAL,
    COAL_MINE,
    GOLD,
    GOLD_MINE,
    KINDS,
    MOST_IN_A_STACK,
    NEXT_TO,
    STATION,
    WAREHOUSE,
)
from turnfold_engine.games.oregon.state import NOT_ENDING, OregonState
from turnfold_engine.rules.bits import lowest_bit

# Where each counter starts. Those of farmers and of groups come once for each seat.
ROOM_AT: Final = 0
FARMERS_AT: Final = 4
GROUPS_AT: Final = 20
ALL_FARMERS_AT: Final = 44
WAREHOUSES_AT: Final = 48
STATIONS_AT: Final = 51
PAY_AT: Final = 54
COUNT_BITS: Final = 4
GROUP_BITS: Final = 6
COUNT_MASK: Final = 15
GROUP_MASK: Final = 63
# At most seven buildings of a kind exist.
BUILDINGS_MASK: Final = 7

# A group of three or more counts as more than four pairs.
FULL_GROUP: Final = 9


def survey(position: OregonState) -> vec[i64]:
    """The surroundings of every space."""
    around = position.components.land_beside[:]
    cells, pay = position.board.cells, pay_by_kind(position)
    one: i64 = 1
    for band in range(i64(BANDS)):
        pieces = position.board.occupied[band]
        while pieces != 0:
            space = band * BAND_SIZE + lowest_bit(pieces)
            pieces &= pieces - 1
            cell = cells[space]
            change = -(one << ROOM_AT)
            if cell < BUILT:
                change += (one << (FARMERS_AT + COUNT_BITS * cell)) + (one << ALL_FARMERS_AT)
                group = _group_size(cells, space) << (GROUPS_AT + GROUP_BITS * cell)
                for neighbour in BY_AN_EDGE[space]:
                    around[neighbour] += group
            elif cell == BUILT + CHURCH:
                change += (position.board.farmers_next_to(space) + 1) << PAY_AT
            else:
                change += pay[cell - BUILT] << PAY_AT
                if cell == BUILT + WAREHOUSE:
                    change += one << WAREHOUSES_AT
                elif cell == BUILT + STATION:
                    change += one << STATIONS_AT
            for neighbour in NEXT_TO[space]:
                around[neighbour] += change
    return around


def _group_size(cells: vec[i64], space: i64) -> i64:
    size: i64 = 1
    for partner in BY_AN_EDGE[space]:
        if cells[partner] == cells[space]:
            size += 1
            for beyond in BY_AN_EDGE[partner]:
                if beyond != space and cells[beyond] == cells[space]:
                    return FULL_GROUP
    return size if size < 3 else FULL_GROUP


def pay_by_kind(position: OregonState) -> vec[i64]:
    """What each building but the church pays a farmer, on average."""
    pay = position.components.points[:]
    pay[COAL_MINE] = position.components.mean_coal if position.deck_size(COAL) > 0 else 0
    pay[GOLD_MINE] = position.components.mean_gold if position.deck_size(GOLD) > 0 else 0
    return pay


def farmers_of(around: i64, seat: i64) -> i64:
    return (around >> (FARMERS_AT + COUNT_BITS * seat)) & COUNT_MASK


def all_farmers(around: i64) -> i64:
    return (around >> ALL_FARMERS_AT) & COUNT_MASK


def joined(around: i64, seat: i64) -> i64:
    """The sizes of the seat's groups that touch the space by an edge, added up."""
    return (around >> (GROUPS_AT + GROUP_BITS * seat)) & GROUP_MASK


def makes_group(around: i64, seat: i64) -> bool:
    size = joined(around, seat)
    return size >= 2 and size < FULL_GROUP


def room(around: i64) -> i64:
    """The empty land next to the space."""
    return (around >> ROOM_AT) & COUNT_MASK


def has_warehouse(around: i64) -> bool:
    return (around >> WAREHOUSES_AT) & BUILDINGS_MASK != 0


def has_station(around: i64) -> bool:
    return (around >> STATIONS_AT) & BUILDINGS_MASK != 0


def farmer_pay(around: i64) -> i64:
    """What the buildings would pay a new farmer on the space."""
    return around >> PAY_AT


def placements_left(position: OregonState) -> i64:
    """Roughly how many more farmers the quickest player will place before the game ends."""
    if position.ending != NOT_ENDING:
        return 0
    tiles: i64 = 0
    stacks = position.seats
    for size in range(i64(MOST_IN_A_STACK + 1)):
        for kind in range(i64(KINDS)):
            if stacks > 0 and position.stacks[kind] == size:
                stacks -= 1
                tiles += size
    # Most of what is built comes from other stacks than the lowest.
    left = (1 + 6 * tiles) // position.seats
    for player in position.players:
        left = min(left, player.farmers_left)
    return left
