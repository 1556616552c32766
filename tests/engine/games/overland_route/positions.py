"""Sets up a position of The Overland Route in the rulebook's words."""

from tests.support.positions import Position
from turnfold.v1 import overland_route_pb2 as pb
from turnfold_engine.games.overland_route.game import OverlandRoute

RED, BLACK = 0, 1
OVERLAND_ROUTE = OverlandRoute()

# The position from which worked examples 1 to 5 start.
EXAMPLE_TABLE = {
    "b1": "s1",
    "b2": "s2",
    "c1": "t1",
    "c2": "t2",
    "c3": "t3",
    "d1": "red-mid-point",
    "d2": "t4",
    "d3": "t5",
    "d4": "black-mid-point",
    "e1": "t6",
    "e2": "t7",
    "e3": "t8",
    "f1": "s3",
    "f2": "s4",
}


def undealt():
    return Position(OVERLAND_ROUTE, OVERLAND_ROUTE.start(2, {}))


def overland_route(moves_played=0, **changes):
    """The example position, with changes such as `c2="t9 back"`. Other cards lie front up."""
    view = pb.OverlandRouteView(moves_played=moves_played)
    for place, text in (EXAMPLE_TABLE | changes).items():
        card, _, way = text.partition(" ")
        view.diamond.add(place=place, card=card, way=way or "front")
    assert len({laid.card for laid in view.diamond}) == len(view.diamond), "a card lies twice"
    return Position(OVERLAND_ROUTE, OVERLAND_ROUTE.from_observation(view))


def routes(position):
    lines = position.view().lines
    return [" ".join(step.place for step in line.steps) for line in lines if line.is_route]


def result(position):
    return position.state.winners(), position.scores
