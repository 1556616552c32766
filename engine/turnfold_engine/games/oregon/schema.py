"""What a file of Oregon's components must hold."""

from typing import Annotated, Literal, TypedDict

from msgspec import Meta

from turnfold_engine import BadComponents
from turnfold_engine.games.oregon.components import (
    BUILDINGS,
    HEIGHT,
    MOST_IN_A_STACK,
    SPACES,
    WIDTH,
    Components,
)
from turnfold_engine.rules.component_file import between, entries

# So that each player's start tile has somewhere to go.
LEAST_SITES = 4

Points = Annotated[int, between(0, 20)]
Row = Annotated[
    str, Meta(pattern=rf"^(?: ?[.^=~]){{{WIDTH}}}$", description=f"{WIDTH} of the marks . ^ = ~")
]


class Building(TypedDict):
    stands_on: Literal["plain", "plain next to water", "railway", "mountain"]
    tiles: Annotated[int, between(1, MOST_IN_A_STACK)]
    cards: Annotated[int, between(1, 10)]


class PayingBuilding(Building):
    points: Points


Buildings = TypedDict(
    "Buildings",
    {
        "post-office": PayingBuilding,
        "harbor": PayingBuilding,
        "church": Building,
        "warehouse": PayingBuilding,
        "station": PayingBuilding,
        "coal-mine": Building,
        "gold-mine": Building,
    },
)


class Mine(TypedDict):
    values: Annotated[list[Points], entries(3, 3, "values")]
    tiles: Annotated[list[Annotated[int, between(0, 30)]], entries(3, 3, "counts")]


class OregonSet(TypedDict):
    map: Annotated[list[Row], entries(HEIGHT, HEIGHT, "rows")]
    farmers: Annotated[int, between(1, 30)]
    group_points: Points
    landscape_cards: Annotated[int, between(5, 30)]
    buildings: Buildings
    coal: Mine
    gold: Mine


def check(given: OregonSet) -> None:
    for name, mine in (("coal", given["coal"]), ("gold", given["gold"])):
        if mine["values"] != sorted(set(mine["values"])):
            raise BadComponents(f"{name}.values: each must be higher than the one before")
    components = Components(given)
    for kind, name in enumerate(BUILDINGS):
        if (sites := sum(components.may_stand(kind, n) for n in range(SPACES))) < LEAST_SITES:
            raise BadComponents(
                f"map: the {name} needs {LEAST_SITES} spaces of {components.stands_on[kind]}, "
                f"and has {sites}"
            )
