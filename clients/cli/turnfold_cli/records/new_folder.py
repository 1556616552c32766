"""A folder that a command fills, which replaces nothing and appears only once it is whole."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from turnfold_cli.output.errors import CommandError


def check_is_new(folder: Path, contents: str) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise CommandError(f"{folder} exists, and {contents} replaces nothing; name a new folder")


@contextmanager
def draft_of(folder: Path) -> Iterator[Path]:
    """Give a folder that only its owner can read. It gets the name unless the block raises."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(".part", f".{folder.name}.", folder.parent) as scratch:
        (draft := Path(scratch) / "draft").mkdir(mode=0o700)
        yield draft
        draft.replace(folder)
