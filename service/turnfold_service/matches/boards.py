"""Finds the boards that plug-ins ship for the browser table."""

import logging
from functools import cache
from importlib.metadata import entry_points
from importlib.resources import files
from importlib.resources.abc import Traversable

ENTRY_POINT_GROUP = "turnfold.boards"
MODULE = "board.js"
PICTURES = (".svg", ".png", ".jpg", ".webp")

logger = logging.getLogger(__name__)


def board_path(game: str) -> str:
    return f"boards/{game}/"


@cache
def installed_boards() -> dict[str, Traversable]:
    """Return each board's folder by its game's name.

    A game with a broken board keeps the plain one. A folder of cards' pictures needs no module.
    """
    boards = {}
    for entry in entry_points(group=ENTRY_POINT_GROUP):
        try:
            folder = files(entry.module)
            if not any(file.name.endswith(PICTURES) for file in folder.iterdir()):
                (folder / MODULE).read_bytes()
        except Exception as error:
            cause = f"{type(error).__name__}: {error}"
            logger.error("the board of %s (%s) failed to load: %s", entry.name, entry.value, cause)
        else:
            boards[entry.name] = folder
    return boards
