"""Writes a file whole or not at all, and reads one that is not too large."""

import glob
import os
from functools import partial
from pathlib import Path

from turnfold_common.errors import SetupError


def write_atomically(path: Path, data: bytes, mode: int = 0o666) -> None:
    """On return, the file and its name are on disk."""
    try:
        if path.exists() and not path.is_file():
            # Such as /dev/stdout, which must not be replaced.
            path.write_bytes(data)
            return
        target = path.resolve()
        draft = target.with_name(f".{target.name}.{os.getpid()}.part")
        try:
            with open(draft, "wb", opener=partial(os.open, mode=mode)) as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
        sync(target.parent)
    except OSError as error:
        raise SetupError(f"cannot write {path}: {error.strerror}") from None


def remove_drafts(path: Path) -> None:
    """Those that killed writers left. Only for a caller who alone may write the file."""
    target = path.resolve()
    for draft in target.parent.glob(f".{glob.escape(target.name)}.*.part"):
        if draft.name.removeprefix(f".{target.name}.").removesuffix(".part").isdecimal():
            draft.unlink(missing_ok=True)


def sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def read_text(path: Path, most_bytes: int) -> str:
    try:
        with path.expanduser().open("rb") as file:
            data = file.read(most_bytes + 1)
        if len(data) > most_bytes:
            raise SetupError(f"{path} is larger than {most_bytes // 1024} KiB")
        return data.decode("utf-8-sig")
    except OSError as error:
        raise SetupError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise SetupError(f"{path} is not UTF-8 text; save it as that") from None
