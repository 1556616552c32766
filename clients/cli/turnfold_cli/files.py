"""Writes a file whole or not at all."""

import os
from pathlib import Path

from turnfold_cli.reporting import CommandError


def write_whole(path: Path, data: bytes) -> None:
    try:
        if path.exists() and not path.is_file():
            # Such as /dev/stdout, which must not be replaced.
            path.write_bytes(data)
            return
        target = path.resolve()
        draft = target.with_name(f".{target.name}.{os.getpid()}.part")
        try:
            with draft.open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise CommandError(f"cannot write {path}: {error.strerror}") from None
