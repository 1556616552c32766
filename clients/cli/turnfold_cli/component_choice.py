"""What --components names: a file, or a set that the game ships."""

from pathlib import Path

from turnfold_cli.output.errors import CommandError
from turnfold_common.files import read_text
from turnfold_engine.rules.component_file import MAX_FILE_BYTES
from turnfold_engine.rules.component_sets import declared, set_from_file, shipped_files
from turnfold_engine.rules.errors import BadComponents
from turnfold_engine.rules.game import AnyGame
from turnfold_engine.rules.text import as_game_name


def is_file(choice: str) -> bool:
    return "." in choice or "/" in choice


def file_text(choice: str) -> str:
    if not (text := read_text(Path(choice), MAX_FILE_BYTES)).strip():
        raise CommandError(f"{choice} is empty; turnfold components GAME prints one to start from")
    return text


def text_of(game: AnyGame, choice: str) -> str:
    declared(game)
    if is_file(choice):
        return file_text(choice)
    if (text := shipped_files(game).get(as_game_name(choice))) is None:
        sets = ", ".join(shipped_files(game))
        raise CommandError(
            f"{game.name} has no set {choice[:40]!r}; give one of {sets}, or a file's path"
        )
    return text


def chosen_set(game: AnyGame, choice: str | None) -> str:
    """Its JSON, which is empty for the built-in set."""
    if not choice:
        return ""
    text = text_of(game, choice)
    try:
        return set_from_file(game, text)
    except BadComponents as error:
        raise CommandError(f"{choice}: {error}") from None
