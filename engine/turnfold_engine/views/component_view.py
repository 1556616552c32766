"""What a view tells of components that are not its game's built-in ones."""

from functools import lru_cache

from turnfold.v1.match_pb2 import MatchView
from turnfold_engine.rules.component_sets import SETS_KEPT, as_json, declared, with_set
from turnfold_engine.rules.game import AnyGame
from turnfold_engine.rules.guard import running_game
from turnfold_engine.rules.registry import Registry
from turnfold_engine.views.packing import pack


@lru_cache(maxsize=SETS_KEPT)
def encoded_components(game: AnyGame, name: str) -> bytes:
    """Those fields of a MatchView."""
    with running_game(game.name):
        drawn = game.components()
        return MatchView(
            component_set=name,
            components=None if drawn is None else pack(drawn),
            component_json=as_json(declared(game).component_set),
            rules=game.rules,
        ).SerializeToString()


def game_of(games: Registry, view: MatchView) -> AnyGame:
    """The rules and the components that the view's match is played with."""
    return with_set(games.exactly(view.game, view.rules_version), view.component_json)
