"""Cinque Terre's road, produce and cards, and the tables derived from them."""

from typing import Final

from librt.vecs import vec
from mypy_extensions import i64

PRODUCE: Final = [
    "garlic",
    "grapes",
    "lemons",
    "mushrooms",
    "olives",
    "oranges",
    "tomatoes",
    "zucchini",
]
KINDS: Final = 8
CARDS_OF_A_KIND: Final = 10
CUBES_OF_A_KIND: Final = {2: 13, 3: 14, 4: 15, 5: 16}

FIELD_NAMES: Final = ["north", "middle", "south"]
FIELDS: Final = 3
VILLAGE_NAMES: Final = ["monterosso", "vernazza", "corniglia", "manarola", "riomaggiore"]
VILLAGES: Final = 5
VENDOR_LIRE: Final = vec[i64]([8, 10, 12, 10, 8])

# Clockwise. The road meets the villages from the highest number down.
ROAD: Final = FIELD_NAMES + VILLAGE_NAMES[::-1]
SPACES: Final = 8

# Where each kind of produce goes, and then each die, in the order in which they are drawn.
FIELD_OF_DRAW: Final = vec[i64]([0, 0, 0, 1, 1, 2, 2, 2])
VILLAGE_OF_DIE: Final = vec[i64]([0, 0, 0, 0, 4, 4, 4, 4, 1, 1, 1, 2, 2, 3, 3, 3])
DIE_FACES: Final = 6
PRICE_WITHOUT_DIE: Final = 1

OPENING_HAND: Final = 4
FACE_UP_CARDS: Final = 4
CART_SIZE: Final = 4
ROW_SIZE: Final = 8
ACTIONS_IN_A_TURN: Final = 3
LONGEST_MOVE: Final = 4

CARDS_TO_END: Final = 5
KINDS_GONE_TO_END: Final = 2
ROUNDS_TO_END: Final = 60

# Orders go by their printed numbers. A deck is a range of them.
NO_ORDER: Final = 0
FIRST_ORDER: Final = 1
FIRST_STARTING_ORDER: Final = 81
ORDERS_END: Final = 97
MISSING_PART_COST: Final = 3

# A part is a village and a produce, numbered `village * KINDS + produce`.
PARTS: Final = VILLAGES * KINDS


def village_at(space: i64) -> i64:
    return SPACES - 1 - space


def part_of(village: i64, produce: i64) -> i64:
    return village % VILLAGES * KINDS + produce % KINDS


def _orders() -> list[tuple[int, list[int]]]:
    """The lire and the parts of each order, by number."""
    pairs = [(v, p) for v in range(VILLAGES) for p in range(KINDS)]
    orders: list[tuple[int, list[int]]] = [(0, [])]
    for v, p in pairs:
        orders.append((7, [part_of(v, p), part_of(v + 1, p + 3)]))
    for v, p in pairs:
        orders.append((12, [part_of(v, p), part_of(v + 2, p + 1), part_of(v + 3, p + 5)]))
    for p in range(KINDS):
        for step in (1, 3):
            orders.append((25, [part_of(v, p + step * v) for v in range(VILLAGES)]))
    return orders


ORDER_LIRE: Final = vec[i64]([lire for lire, _ in _orders()])
ORDER_PARTS: Final = [vec[i64](parts) for _, parts in _orders()]
ORDER_MASK: Final = vec[i64]([sum([1 << part for part in parts]) for _, parts in _orders()])
