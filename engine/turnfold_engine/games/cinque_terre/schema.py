"""What a file of Cinque Terre's components must hold."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Literal, TypedDict

from msgspec import Meta

from turnfold_engine import BadComponents
from turnfold_engine.games.cinque_terre.components import (
    DIE_FACES,
    FIELDS,
    FIRST_ORDER,
    FIRST_STARTING_ORDER,
    KINDS,
    ORDERS_END,
    PRODUCE,
    VILLAGES,
)
from turnfold_engine.rules.component_file import between, entries

# The tables shorten a village's name to this many letters.
LETTERS_SHOWN = 3

Lire = Annotated[int, between(0, 50)]
Name = Annotated[str, Meta(pattern="^[a-z]{3,12}$", description="3 to 12 letters from a to z")]


class Field(TypedDict):
    name: Name
    kinds: Annotated[int, between(1, 4)]


class Village(TypedDict):
    name: Name
    vendor_lire: Lire
    dice: Annotated[int, between(0, 4)]
    bag: Literal[1, 2]


class Order(TypedDict):
    lire: Lire
    parts: Annotated[list[str], entries(1, 3, "parts")]


class StartingOrder(TypedDict):
    lire: Lire
    parts: Annotated[list[str], entries(1, VILLAGES, "parts")]


class CinqueTerreSet(TypedDict):
    die: Annotated[list[Annotated[int, between(1, 6)]], entries(DIE_FACES, DIE_FACES, "faces")]
    price_without_die: Annotated[int, between(0, 6)]
    fields: Annotated[list[Field], entries(FIELDS, FIELDS, "fields")]
    villages: Annotated[list[Village], entries(VILLAGES, VILLAGES, "villages")]
    orders: dict[str, Order]
    starting_orders: dict[str, StartingOrder]


def check(given: CinqueTerreSet) -> None:
    fields, villages = given["fields"], given["villages"]
    if (kinds := sum(field["kinds"] for field in fields)) != KINDS:
        raise BadComponents(f"fields: their kinds must add up to {KINDS}, not {kinds}")
    for bag in (1, 2):
        if (dice := sum(one["dice"] for one in villages if one["bag"] == bag)) != KINDS:
            raise BadComponents(f"villages: bag {bag}'s dice must add up to {KINDS}, not {dice}")
    names, taken = [village["name"] for village in villages], {*PRODUCE}
    for key, places in (("fields", fields), ("villages", villages)):
        for number, place in enumerate(places, 1):
            if (name := place["name"]) in taken:
                raise BadComponents(f"{key}.{number}.name: a place or a produce is called {name}")
            taken.add(name)
    if len({name[:LETTERS_SHOWN] for name in names}) < VILLAGES:
        raise BadComponents(f"villages: two names begin with the same {LETTERS_SHOWN} letters")
    _check_deck("orders", given["orders"], range(FIRST_ORDER, FIRST_STARTING_ORDER), names)
    starting = range(FIRST_STARTING_ORDER, ORDERS_END)
    _check_deck("starting_orders", given["starting_orders"], starting, names)


def _check_deck(
    key: str, orders: Mapping[str, Order], numbers: range, villages: Sequence[str]
) -> None:
    for name in sorted(orders.keys() ^ set(map(str, numbers))):
        fault = f"the numbers are {numbers[0]} to {numbers[-1]}" if name in orders else "is missing"
        raise BadComponents(f"{key}.{name}: {fault}")
    for name, order in orders.items():
        for part in order["parts"]:
            produce, _, village = part.partition(" in ")
            if produce not in PRODUCE or village not in villages:
                raise BadComponents(
                    f"{key}.{name}.parts: {part[:40]!r} is not PRODUCE in VILLAGE, with one of "
                    f"{', '.join(villages if produce in PRODUCE else PRODUCE)}"
                )
        if len(set(order["parts"])) < len(order["parts"]):
            raise BadComponents(f"{key}.{name}.parts: a part is listed twice")
