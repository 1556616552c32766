"""Counts the map's empty spaces by what surrounds them, so the model learns what each is worth.

A pattern does not say where its space lies, so what is learnt on one map holds on any other.
One input for each piece on each space did worse, since it needs far more games.
"""

from typing import Final

from librt.vecs import vec
from mypy_extensions import i64

from turnfold_ai.games.oregon.survey import all_farmers, farmer_pay, farmers_of
from turnfold_ai.search.numbers import filled
from turnfold_engine.games.oregon.components import BAND_SIZE, BANDS, COAL_MINE, STATION
from turnfold_engine.games.oregon.state import OregonState
from turnfold_engine.rules.bits import lowest_bit

OWN_COUNTS: Final = 4
RIVAL_COUNTS: Final = 4
TERRAINS: Final = 3
PAY_STEPS: Final = 3
POINTS_PER_STEP: Final = 5
PER_SPACE: Final = 0.15


def patterns(position: OregonState, surroundings: vec[i64], seat: i64) -> vec[float]:
    """Count by terrain, the seat's farmers nearby, its rivals', and what a farmer would earn."""
    counts = filled(OWN_COUNTS * RIVAL_COUNTS * TERRAINS * PAY_STEPS, 0.0)
    sites = position.components.sites
    for row in range(i64(BANDS)):
        empty = position.components.land[row] & ~position.board.occupied[row]
        while empty != 0:
            offset = lowest_bit(empty)
            empty &= empty - 1
            around = surroundings[row * BAND_SIZE + offset]
            own, pay = farmers_of(around, seat), farmer_pay(around)
            rivals = all_farmers(around) - own
            if own + rivals + pay == 0:
                continue
            terrain = (sites[COAL_MINE][row] >> offset & 1) + 2 * (
                sites[STATION][row] >> offset & 1
            )
            pattern = min(terrain, TERRAINS - 1) * OWN_COUNTS + min(own, OWN_COUNTS - 1)
            pattern = pattern * RIVAL_COUNTS + min(rivals, RIVAL_COUNTS - 1)
            step = (pay + POINTS_PER_STEP - 1) // POINTS_PER_STEP
            counts[pattern * PAY_STEPS + min(step, PAY_STEPS - 1)] += PER_SPACE
    return counts
