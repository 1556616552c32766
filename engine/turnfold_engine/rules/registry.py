"""Finds the installed games, by name and rules version."""

import re
from collections.abc import Iterable, Mapping
from functools import cache
from importlib.metadata import entry_points

from turnfold_engine.rules.errors import (
    BadOption,
    BadSeats,
    GameUnavailable,
    UnknownGame,
)
from turnfold_engine.rules.game import AnyGame, Game
from turnfold_engine.rules.text import as_game_name, normalise

ENTRY_POINT_GROUP = "turnfold.games"
GAME_NAME = re.compile(r"[a-z0-9][a-z0-9-]{0,39}")


class Registry:
    def __init__(self, games: Iterable[AnyGame] = ()) -> None:
        self._games: dict[tuple[str, int], AnyGame] = {}
        self.failures: dict[str, str] = {}
        """What to say of each entry point that did not load, by its name."""
        for game in games:
            self.add(game)

    def add(self, game: AnyGame) -> None:
        if not isinstance(game, Game):
            raise TypeError("the entry point must name a subclass of turnfold_engine.Game")
        if not GAME_NAME.fullmatch(game.name):
            raise ValueError("a game's name is 1 to 40 lower-case letters, digits and hyphens")
        if not (
            game.title and game.rules_version >= 1 and 1 <= game.min_players <= game.max_players
        ):
            raise ValueError("a game needs a title, a rules_version from 1, and a range of players")
        if self._games.setdefault((game.name, game.rules_version), game) is not game:
            raise ValueError(f"rules version {game.rules_version} of {game.name} is taken")

    def every_version(self) -> list[AnyGame]:
        return [self._games[key] for key in sorted(self._games)]

    def newest_versions(self) -> list[AnyGame]:
        return list({game.name: game for game in self.every_version()}.values())

    def newest(self, name: str) -> AnyGame:
        """The rules for a new match of the game that a user named."""
        name = as_game_name(name)
        games = {game.name: game for game in self.newest_versions()}
        if name in games:
            return games[name]
        if name in self.failures:
            raise GameUnavailable(self.failures[name])
        message = f"there is no game {name[:40]!r}; the games are {', '.join(games)}"
        raise UnknownGame(message)

    def exactly(self, name: str, rules_version: int) -> AnyGame:
        """The rules of a stored match."""
        if game := self._games.get((name, rules_version)):
            return game
        missing = f"rules version {rules_version} of the game {name!r} is not installed"
        raise GameUnavailable(self.failures.get(name, missing))


@cache
def installed_games() -> Registry:
    registry = Registry()
    # Ours load first, so that a plug-in cannot take over a built-in game's matches.
    for entry in sorted(
        entry_points(group=ENTRY_POINT_GROUP),
        key=lambda entry: (not entry.module.startswith("turnfold_engine."), entry.name),
    ):
        try:
            registry.add(entry.load()())
        except (Exception, SystemExit) as error:
            registry.failures[entry.name] = (
                f"the game {entry.name!r} ({entry.value}) failed to load: "
                f"{type(error).__name__}: {error}"
            )
    return registry


def resolve_options(game: AnyGame, given: Mapping[str, str]) -> dict[str, str]:
    """A value for each of the game's options, from what a user gave and the defaults."""
    known = {option.name: option for option in game.options}
    chosen: dict[str, str] = {}
    for raw_name, raw_value in given.items():
        name, value = normalise(raw_name), normalise(raw_value)
        if name not in known:
            has = f"its options are {', '.join(known)}" if known else "it has none"
            raise BadOption(f"{game.name} has no option {name[:40]!r}; {has}")
        if value not in known[name].choices:
            choices = ", ".join(known[name].choices)
            raise BadOption(f"{name} is one of {choices}, not {value[:40]!r}")
        if chosen.setdefault(name, value) != value:
            raise BadOption(f"{name} is given twice, with different values")
    return {name: chosen.get(name, option.default) for name, option in known.items()}


def check_player_count(game: AnyGame, players: int) -> None:
    if not game.min_players <= players <= game.max_players:
        exact = game.min_players == game.max_players
        takes = game.min_players if exact else f"{game.min_players} to {game.max_players}"
        raise BadSeats(f"{game.name} takes {takes} players, not {players}")
