"""The Overland Route as a plug-in."""

from collections import Counter
from collections.abc import Mapping
from functools import cached_property
from importlib.resources import files
from types import MappingProxyType

from turnfold.v1 import overland_route_pb2 as pb
from turnfold_engine import Effect, Game, WithComponents
from turnfold_engine.games.overland_route import catalogue, effects, notation, observation, schema
from turnfold_engine.games.overland_route.components import (
    CARD_NAMES,
    FIRST_PLACE,
    MID_POINT_BONUS,
    MOVE_LIMIT,
    WAYS,
    Faces,
)
from turnfold_engine.games.overland_route.state import OverlandRouteState

RULES = f"""\
Join San Francisco to Council Bluffs by a route that is mostly of your colour.
Red moves first. In each turn, change one card, but not the one that your
opponent has just changed:

rotate   Turn it by 180 degrees.
flip     Show its other face. A vertical flip also rotates it.
replace  Swap it for one of the two cards set aside, laid any way you like.
         The mid-points, d1 (red's) and d4 (black's), cannot be replaced.

A move may leave the track as it was. There is no pass.

A face is written as its shape (= parallel, x crossing, u loops) and the colours
of its two segments, first the one at the top left: =rb is red above black.
Tracks that cross do not join, and track that leaves the diamond stops.

The game ends as soon as track of any colours joins the two cities. Each player
scores 1 for each segment of their colour on it, and {MID_POINT_BONUS} if it passes their own
mid-point. If there are two routes, both count. The higher score wins; a tie
goes to whoever moved last. After {MOVE_LIMIT} moves with no route, nobody wins.
"""


class OverlandRoute(Game[OverlandRouteState, pb.OverlandRouteView], WithComponents):
    name = "overland-route"
    title = "The Overland Route"
    min_players = 2
    max_players = 2
    rules = RULES
    grammar = notation.GRAMMAR
    observation_type = pb.OverlandRouteView
    component_file = files(__package__).joinpath("components.toml").read_text("utf-8")
    component_sets = MappingProxyType(
        {"balanced": files(__package__).joinpath("balanced.toml").read_text("utf-8")}
    )
    component_type = schema.OverlandRouteSet

    @cached_property
    def faces(self) -> Faces:
        return Faces(self.component_set)

    def check_components(self) -> None:
        schema.check(self.component_set)

    def start(self, players: int, options: Mapping[str, str]) -> OverlandRouteState:
        return OverlandRouteState(self.faces)

    def action_text(self, state: OverlandRouteState, action: int) -> str:
        return notation.action_text(action)

    def parse_move(self, state: OverlandRouteState, text: str) -> int:
        return notation.parse_move(state, text)

    def observe(self, state: OverlandRouteState, viewer: int | None) -> pb.OverlandRouteView:
        return observation.observe(state)

    def from_observation(self, view: pb.OverlandRouteView, /) -> OverlandRouteState:
        return observation.from_observation(self.faces, view)

    def effects(self, state: OverlandRouteState, action: int, viewer: int | None) -> list[Effect]:
        return list(effects.effects(state, action))

    def pieces(self, state: OverlandRouteState) -> Counter[str]:
        laid = [state.lays[place] // WAYS for place in range(FIRST_PLACE, state.dealing)]
        return Counter([*(CARD_NAMES[card] for card in laid), *notation.cards_aside(state)])

    def components(self) -> pb.OverlandRouteComponents:
        return catalogue.catalogue(self.faces)
