"""Finds a game's files, and imports them afresh."""

import importlib
import linecache
import sys
import tempfile
import tomllib
from dataclasses import dataclass
from importlib.metadata import entry_points
from importlib.util import find_spec
from pathlib import Path

from turnfold_cli.output.errors import CommandError
from turnfold_engine import WithComponents
from turnfold_engine.rules.game import AnyGame
from turnfold_engine.rules.registry import ENTRY_POINT_GROUP, Registry
from turnfold_engine.rules.text import as_game_name

# The rules' own folder may hold an environment, whose modules are not the designer's.
LIBRARIES = {"site-packages", "dist-packages"}


@dataclass(frozen=True)
class Source:
    """Where a game's class is written."""

    module: str
    class_name: str
    folder: Path

    def owns(self, file: Path) -> bool:
        is_inside = file.is_relative_to(self.folder)
        return is_inside and LIBRARIES.isdisjoint(file.relative_to(self.folder).parts)

    def load(self) -> AnyGame:
        for name, module in list(sys.modules.items()):
            file = getattr(module, "__file__", None)
            if file and self.owns(Path(file)) and not name.startswith(("turnfold", "__main__")):
                del sys.modules[name]
        importlib.invalidate_caches()
        linecache.clearcache()
        # Cached bytecode would pass for fresh after two saves of one length in one second.
        with tempfile.TemporaryDirectory() as empty:
            usual, sys.pycache_prefix = sys.pycache_prefix, empty
            try:
                game: AnyGame = getattr(importlib.import_module(self.module), self.class_name)()
            finally:
                sys.pycache_prefix = usual
        Registry([game])
        if isinstance(game, WithComponents):
            game.check_components()
        return game


def find_source(given: str) -> Source:
    """Take the first game of a folder's pyproject.toml, or else the installed game of that name."""
    if (project := Path(given, "pyproject.toml")).is_file():
        sys.path[:0] = [str(project.parent.resolve() / part) for part in ("", "src")]
        target = _first_game_in(project)
    elif entries := entry_points(group=ENTRY_POINT_GROUP, name=as_game_name(given)):
        target = next(iter(entries)).value
    else:
        raise CommandError(f"{given} is no installed game, and no folder with a pyproject.toml")
    module, _, class_name = target.partition(":")
    if (top := module.partition(".")[0]) == "turnfold_engine":
        raise CommandError(f"{given} is compiled into Turnfold; dev is for games of your own")
    if (spec := find_spec(top)) is None or not spec.origin:
        raise CommandError(f"there is no module {top}, in which {given} should be")
    if (folder := Path(spec.origin).parent).name in LIBRARIES or folder.parent.name in LIBRARIES:
        raise CommandError(f"{given} is installed as a copy; name its folder, or use --editable")
    return Source(module, class_name, folder)


def _first_game_in(project: Path) -> str:
    try:
        described = tomllib.loads(project.read_text(encoding="utf-8-sig"))
        return str(next(iter(described["project"]["entry-points"][ENTRY_POINT_GROUP].values())))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise CommandError(f"{project} is not TOML: {error}") from None
    except (KeyError, StopIteration):
        raise CommandError(f'{project} names no game under "{ENTRY_POINT_GROUP}"') from None
