"""What stands on Oregon's map, and what it says about a space."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from turnfold_engine.games.oregon.components import (
    BAND_SIZE,
    BANDS,
    BY_AN_EDGE,
    CHURCH,
    NEXT_TO,
    SPACES,
    Components,
)

# A cell is EMPTY, the seat of the farmer on it, or BUILT + the kind of building.
EMPTY: Final = -1
BUILT: Final = 4

EMPTY_CELLS: Final = vec[i64]([EMPTY] * SPACES)
EMPTY_BANDS: Final = vec[i64]([0] * BANDS)


def is_farmer(cell: i64) -> bool:
    return EMPTY < cell < BUILT


@final
class Board:
    def __init__(self, original: "Board | None" = None) -> None:
        self.cells: vec[i64] = (EMPTY_CELLS if original is None else original.cells)[:]
        self.occupied: vec[i64] = (EMPTY_BANDS if original is None else original.occupied)[:]

    def put(self, space: i64, cell: i64) -> None:
        self.cells[space] = cell
        self.occupied[space // BAND_SIZE] |= 1 << (space % BAND_SIZE)

    def farmers_next_to(self, space: i64) -> i64:
        count: i64 = 0
        for neighbour in NEXT_TO[space]:
            if is_farmer(self.cells[neighbour]):
                count += 1
        return count

    def pays(self, components: Components, building_space: i64) -> i64:
        """The open points that a building pays to one farmer that stands next to it."""
        kind = self.cells[building_space] - BUILT
        return self.farmers_next_to(building_space) if kind == CHURCH else components.points[kind]

    def would_make_group(self, space: i64, seat: i64) -> bool:
        """Whether a farmer on this empty space makes a group of three, touching none that was."""
        size: i64 = 1
        for neighbour in BY_AN_EDGE[space]:
            if self.cells[neighbour] == seat:
                touched = self._group_size_up_to_three(neighbour, seat)
                if touched == 3:
                    return False
                # Two small groups that touch one space are never the same group.
                size += touched
        return size >= 3

    def _group_size_up_to_three(self, space: i64, seat: i64) -> i64:
        size: i64 = 1
        for partner in BY_AN_EDGE[space]:
            if self.cells[partner] == seat:
                size += 1
                for beyond in BY_AN_EDGE[partner]:
                    if beyond != space and self.cells[beyond] == seat:
                        return 3
        return size if size < 3 else 3
