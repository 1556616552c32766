"""Writes a new plug-in: my_game.py under its own name, with a test and a pyproject.toml."""

import keyword
import re
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path

from turnfold_cli.output.errors import CommandError
from turnfold_engine.rules.registry import GAME_NAME, installed_games
from turnfold_engine.rules.text import as_game_name

PYPROJECT = """\
[build-system]
requires = ["setuptools>=77"]
build-backend = "setuptools.build_meta"

[project]
name = "turnfold-my-game"
version = "0.1.0"
requires-python = ">=3.11"

[project.entry-points."turnfold.games"]
my-game = "my_game:MyGame"

[tool.setuptools]
py-modules = ["my_game"]
"""
TEST = """\
from my_game import MyGame
from turnfold_ai import check_game


def test_it_conforms():
    check_game(MyGame())


def test_the_first_highest_card_takes_the_trick():
    game = MyGame()
    seen = game.observe(game.start(2, {}), None) | {"hands": [["5", "6"], ["1", "5"]], "unseen": []}
    state = game.from_observation(seen)

    for move in ("play 5", "play 5"):
        state.apply(game.parse_move(state, move))

    assert (state.scores(), state.to_move()) == ([10, 0], 0)
"""
# The template has these classes too.
TAKEN_CLASSES = ("Table", "CardGame", "CardState", "Face")


def write_package(given: str) -> Path:
    name = as_game_name(given)
    module, folder = name.replace("-", "_"), Path(name)
    if not (GAME_NAME.fullmatch(name) and name[0].isalpha() and name[-1] != "-"):
        raise CommandError("a name is up to 40 letters, digits and hyphens, from a letter on")
    if folder.exists() or folder.is_symlink():
        raise CommandError(f"{folder} is already here; choose another name")
    if name in (game.name for game in installed_games().every_version()):
        raise CommandError(f"a game called {name} is installed; choose another name")
    kind = name.title().replace("-", "")
    if any(map(keyword.iskeyword, (module, kind))) or kind in TAKEN_CLASSES or find_spec(module):
        raise CommandError(f"Python already has a use for {module}; choose another name")
    title = name.replace("-", " ").capitalize()
    names = {"my-game": name, "my_game": module, "MyGame": kind, "My game": title}
    game = files(__package__).joinpath("my_game.py").read_text(encoding="utf-8")
    folder.mkdir()
    written = {"pyproject.toml": PYPROJECT, f"{module}.py": game, f"test_{module}.py": TEST}
    for file, text in written.items():
        renamed = re.sub("|".join(names), lambda found: names[found[0]], text)
        (folder / file).write_text(renamed, encoding="utf-8")
    return folder
