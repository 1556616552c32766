"""Packages of games, really installed, in a folder that a test puts on PYTHONPATH."""

import shutil
import subprocess
import sys
from pathlib import Path

from tests.support.processes import ROOT


def install(folder, *sources):
    """Gives the variables under which they are found."""
    copies = [shutil.copytree(ROOT / source, folder / Path(source).name) for source in sources]
    uv = [Path(sys.executable).with_name("uv"), "pip", "install", "--quiet"]
    subprocess.run(
        [*uv, "--python", sys.executable, "--target", folder / "site", *copies], check=True
    )
    return {"PYTHONPATH": str(folder / "site"), "XDG_CACHE_HOME": str(folder / "cache")}
