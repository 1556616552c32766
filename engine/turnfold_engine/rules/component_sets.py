"""Binds a game to a set of components.

A set travels as its canonical JSON, which is empty for the game's built-in one.
"""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import msgspec

from turnfold_engine.rules.component_file import checked, read_components
from turnfold_engine.rules.errors import BadComponents
from turnfold_engine.rules.game import AnyGame, WithComponents
from turnfold_engine.rules.guard import running_game

BUILT_IN = "built-in"
SETS_KEPT = 256


def as_json(values: object) -> str:
    return msgspec.json.encode(values, order="sorted").decode()


def declared(game: AnyGame) -> WithComponents:
    if not isinstance(game, WithComponents):
        raise BadComponents(f"{game.name} does not take its components from a file")
    return game


def with_set(game: AnyGame, set_json: str) -> AnyGame:
    """The same game for the same set, so that matches share its tables."""
    return _bound(game, set_json) if set_json else game


@lru_cache(maxsize=SETS_KEPT)
def _bound(game: AnyGame, set_json: str) -> Any:
    with running_game(game.name):
        values = checked(msgspec.json.decode(set_json), declared(game).component_type)
        return declared(game).with_components(values)


def set_from_file(game: AnyGame, text: str) -> str:
    with running_game(game.name):
        return set_from_values(game, read_components(text, declared(game).component_type))


def set_from_values(game: AnyGame, values: object) -> str:
    chosen = declared(with_set(game, as_json(values))).component_set
    return "" if chosen == declared(game).component_set else as_json(chosen)


def shipped_files(game: AnyGame) -> Mapping[str, str]:
    """Each set's TOML by its name, in the order in which they are offered."""
    if not isinstance(game, WithComponents):
        return {}
    return {**game.component_sets, BUILT_IN: game.component_file}
