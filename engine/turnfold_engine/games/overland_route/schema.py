"""What a file of The Overland Route's components must hold."""

from typing import Annotated, TypedDict

from msgspec import Meta

from turnfold_engine import BadComponents
from turnfold_engine.games.overland_route.components import CARD_NAMES, STARTING_TRACKS

Face = Annotated[
    str, Meta(pattern="^[=xu][rb]{2}$", description="a shape (=, x or u) and two colours (r or b)")
]


class Card(TypedDict):
    front: Face
    back: Face


class OverlandRouteSet(TypedDict):
    cards: dict[str, Card]


def check(given: OverlandRouteSet) -> None:
    cards = given["cards"]
    for name in sorted(cards.keys() - set(CARD_NAMES)):
        raise BadComponents(f"cards.{name}: the cards are {', '.join(CARD_NAMES)}")
    for card, name in enumerate(CARD_NAMES):
        if name not in cards:
            raise BadComponents(f"cards.{name}: is missing")
        if STARTING_TRACKS >> card & 1 and cards[name]["front"][0] != "u":
            raise BadComponents(f"cards.{name}.front: a starting track's front must be loops (u)")
