"""The first release, taken from git."""

import os
import subprocess
import sys
from pathlib import Path

from bench.rig.service import Build

COMMIT = "bc150ce8169d584255a3070b686e434b68379657"
SOURCES = "protos", "engine", "ai", "service", "clients/python", "clients/cli"


def first_release(folder: Path) -> Build | None:
    """Uncompiled, in that folder. None if this copy lacks the commit."""
    command = ["git", "archive", COMMIT, *SOURCES]
    tar = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, check=False)
    if tar.returncode:
        return None
    subprocess.run(["tar", "-x", "-C", folder], input=tar.stdout, check=True)
    path = os.pathsep.join(str(folder / source) for source in SOURCES)
    return Build((sys.executable, "-m", "turnfold_cli"), {"PYTHONPATH": path})
