"""What every set of Cinque Terre's components shares, and the tables derived from one set."""

from typing import Any, Final, final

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

# The road runs through the fields, and then the villages from the highest number down.
FIELDS: Final = 3
VILLAGES: Final = 5
SPACES: Final = 8
DIE_FACES: Final = 6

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
    return village * KINDS + produce


@final
class Components:
    """It is built from a CinqueTerreSet, and never changed."""

    def __init__(self, given: Any) -> None:
        fields, villages = given["fields"], given["villages"][::-1]
        self.field_names: list[str] = [field["name"] for field in fields]
        names: list[str] = [village["name"] for village in villages]
        self.village_names = names
        self.road = self.field_names + names[::-1]
        self.vendor_lire = vec[i64]([village["vendor_lire"] for village in villages])

        # Where each kind of produce goes, and then each die, in the order in which they are drawn.
        self.field_of_draw = vec[i64]([n for n in range(FIELDS) for _ in range(fields[n]["kinds"])])
        served = sorted([(villages[n]["bag"], n) for n in range(VILLAGES)])
        self.village_of_die = vec[i64]([n for _, n in served for _ in range(villages[n]["dice"])])
        self.die = vec[i64](sorted(given["die"]))
        self.price_without_die: i64 = given["price_without_die"]

        by_number = given["orders"] | given["starting_orders"]
        orders = [by_number[str(number)] for number in range(FIRST_ORDER, ORDERS_END)]
        parts = [[_part_named(names, text) for text in order["parts"]] for order in orders]
        parts.insert(NO_ORDER, [])
        self.order_lire = vec[i64]([0] + [order["lire"] for order in orders])
        self.order_parts = [vec[i64](sorted(some, reverse=True)) for some in parts]
        """In the order in which the road meets them."""
        self.order_mask = vec[i64]([sum([1 << part for part in some]) for some in parts])

    def part_names(self, part: i64) -> tuple[str, str]:
        """The village and the produce."""
        return self.village_names[part // KINDS], PRODUCE[part % KINDS]

    def part_text(self, part: i64) -> str:
        village, produce = self.part_names(part)
        return f"{produce} in {village.title()}"

    def place_text(self, space: i64) -> str:
        return f"the {self.road[space]} field" if space < FIELDS else self.road[space].title()


def _part_named(villages: list[str], text: str) -> int:
    produce, _, village = text.partition(" in ")
    return part_of(villages.index(village), PRODUCE.index(produce))
