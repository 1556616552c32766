"""What a client is told of a game, before any match."""

from collections.abc import Iterable

from turnfold.v1 import game_pb2
from turnfold_engine.rules.game import AnyGame
from turnfold_engine.rules.guard import running_game
from turnfold_engine.views.packing import pack


def game_info(game: AnyGame, component_sets: Iterable[str] = ()) -> game_pb2.GameInfo:
    with running_game(game.name):
        components = game.components()
        return game_pb2.GameInfo(
            name=game.name,
            title=game.title,
            min_players=game.min_players,
            max_players=game.max_players,
            rules_version=game.rules_version,
            rules=game.rules,
            options=[
                game_pb2.GameOption(
                    name=option.name,
                    description=option.description,
                    choices=option.choices,
                    default_choice=option.default,
                )
                for option in game.options
            ],
            components=None if components is None else pack(components),
            component_sets=component_sets,
            grammar=[
                game_pb2.Verb(name=verb.name, words=verb.words, description=verb.description)
                for verb in game.grammar
            ],
        )
