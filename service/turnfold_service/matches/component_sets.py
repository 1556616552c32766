"""The named sets of components that a new match may choose: the games' own, and the operator's."""

from pathlib import Path
from typing import NamedTuple

from turnfold_common.errors import SetupError
from turnfold_common.files import read_text
from turnfold_engine.rules.component_file import MAX_FILE_BYTES
from turnfold_engine.rules.component_sets import BUILT_IN, declared, set_from_file, shipped_files
from turnfold_engine.rules.errors import BadComponents, RequestError
from turnfold_engine.rules.game import AnyGame
from turnfold_engine.rules.registry import GAME_NAME, Registry
from turnfold_engine.rules.text import as_game_name

# The name of a set that came with its request.
CUSTOM = "custom"


class ChosenSet(NamedTuple):
    """A set of components, by its name and its JSON. Both are empty for the built-in set."""

    name: str = ""
    json: str = ""


class ComponentSets:
    """Finds a set of components by its game and its name."""

    def __init__(self, games: Registry, folder: Path | None) -> None:
        """Check and install each GAME/NAME.toml in the folder."""
        self._sets: dict[tuple[str, int, str], str] = {}
        """It has each set's JSON, by game, rules version and name."""
        self._installed: dict[str, dict[str, str]] = {}
        """It has the text of the operator's files, by game and name."""
        if folder and not folder.is_dir():
            raise SetupError(f"--component-sets names a folder, and {folder} is not one")
        # A Kubernetes volume keeps its files under a name that begins with dots, too.
        paths = [*folder.glob("[!.]*"), *folder.glob("[!.]*/[!.]*")] if folder else []
        for path in sorted(path for path in paths if path.suffix.lower() == ".toml"):
            if path.parent == folder:
                raise SetupError(f"{path}: put it in a folder that is named after its game")
            try:
                self._install(games.newest(path.parent.name), path)
            except RequestError as error:
                raise SetupError(f"{path}: {error}") from None

    def names(self, game: AnyGame) -> list[str]:
        return [*shipped_files(game), *self._installed.get(game.name, ())]

    def named(self, game: AnyGame, name: str) -> ChosenSet:
        if (name := as_game_name(name)) in ("", BUILT_IN):
            return ChosenSet()
        if (key := (game.name, game.rules_version, name)) not in self._sets:
            text = self._installed.get(game.name, {}).get(name)
            if text is None and name not in declared(game).component_sets:
                has = ", ".join(self.names(game))
                raise BadComponents(f"{game.name} has no set {name[:40]!r}; its sets are {has}")
            self._sets[key] = set_from_file(game, text or shipped_files(game)[name])
        return ChosenSet(name, json) if (json := self._sets[key]) else ChosenSet()

    def _install(self, game: AnyGame, path: Path) -> None:
        if not GAME_NAME.fullmatch(name := as_game_name(path.stem)):
            raise BadComponents("a set's name is 1 to 40 letters, digits and hyphens")
        if name in (CUSTOM, *self.names(game)):
            raise BadComponents(f"the name {name} is taken")
        text = read_text(path, MAX_FILE_BYTES)
        self._sets[game.name, game.rules_version, name] = set_from_file(game, text)
        self._installed.setdefault(game.name, {})[name] = text
