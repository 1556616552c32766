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
    print(f"Wrote {folder}/. Try it while you edit it:\n  turnfold dev {folder}")
    print("To play it for real, install it beside Turnfold:")
    print(f"  {pip} install --editable ./{folder}\n  turnfold play {folder}")
