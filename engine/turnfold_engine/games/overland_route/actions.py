"""How The Overland Route's actions are numbered.

An action is `place * CHANGES + change`. A change under LAYS replaces the card with that lay.
"""

from typing import Final

from mypy_extensions import i64

from turnfold_engine.games.overland_route.components import BACK, LAYS, ROTATED

# A card that stays is turned: the change is TURN + the bits of its way that toggle.
TURN: Final = LAYS
ROTATE: Final = TURN + ROTATED
FLIP_HORIZONTAL: Final = TURN + BACK
FLIP_VERTICAL: Final = TURN + BACK + ROTATED

# A draw of the set-up is DEAL + the lay.
DEAL: Final = 2 * LAYS

CHANGE_BITS: Final = 8
CHANGES: Final = 1 << CHANGE_BITS


def action_at(place: i64, change: i64) -> i64:
    return place << CHANGE_BITS | change


def place_of(action: i64) -> i64:
    return action >> CHANGE_BITS


def change_of(action: i64) -> i64:
    return action & (CHANGES - 1)
