"""`turnfold new`."""

import os
import sys
from pathlib import Path

from turnfold_cli.flags import command, positional


@command("new")
@positional("name", "NAME", "the game's, and its folder's")
def new(name: str) -> None:
    """Write a small working card game, to make your own from."""
    from turnfold_cli.scaffold.package import write_package

    folder, uv = write_package(name), Path(sys.executable).with_name("uv")
    pip = f"{os.path.relpath(uv)} pip" if uv.exists() else "pip"
    print(f"Wrote {folder}/. Install it beside Turnfold, and play:")
    print(f"  {pip} install --editable ./{folder}\n  turnfold play {folder}")
