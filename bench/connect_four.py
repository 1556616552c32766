"""Plain UCT on connect four, beside OpenSpiel's C++ MCTSBot on its own connect_four.

The example plug-in is built three ways, and connect_four_peer.py measures each in its own process.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
EXAMPLE = ROOT / "examples/connect-four/connect_four.py"
NOT_NATIVE = "@mypyc_attr(native_class=False)\nclass "
SEARCH = [
    "turnfold_engine/rules/rng.py",
    "turnfold_engine/rules/state.py",
    "turnfold_ai/search/playout.py",
    "turnfold_ai/search/evaluator.py",
    "turnfold_ai/search/tree.py",
    "turnfold_ai/search/mcts_solver.py",
]


def plain(folder: Path) -> None:
    shutil.copy(EXAMPLE, folder)


def compiled_alone(folder: Path) -> None:
    """As docs/adding-a-game.md describes."""
    source = EXAMPLE.read_text().replace("import i64", "import i64, mypyc_attr")
    (folder / EXAMPLE.name).write_text(source.replace("\nclass ", f"\n{NOT_NATIVE}"))
    _compile(folder, [EXAMPLE.name], MYPYPATH=str(ROOT / "engine"))


def compiled_with_the_search(folder: Path) -> None:
    """In one library, as Turnfold's own games are, and as OpenSpiel's are."""
    for package in (ROOT / "engine/turnfold_engine", ROOT / "ai/turnfold_ai"):
        shutil.copytree(package, folder / package.name, ignore=shutil.ignore_patterns("*.so"))
    source = EXAMPLE.read_text().replace("import i64", "import i64, mypyc_attr")
    (folder / EXAMPLE.name).write_text(
        source.replace("class ConnectFour", f"{NOT_NATIVE}ConnectFour")
    )
    _compile(folder, [EXAMPLE.name, *SEARCH])


def _compile(folder: Path, files: list[str], **variables: str) -> None:
    command = [sys.executable, "-m", "mypyc", "--follow-imports=silent", "--ignore-missing-imports"]
    subprocess.run(
        [*command, *files],
        cwd=folder,
        env=os.environ | variables,
        check=True,
        stdout=subprocess.DEVNULL,
    )


def main(games: str = "400") -> None:
    print("| build | Turnfold | OpenSpiel | ratio |\n|---|---|---|---|", flush=True)
    for build in (plain, compiled_alone, compiled_with_the_search):
        with tempfile.TemporaryDirectory() as folder:
            build(Path(folder))
            peer = [
                sys.executable,
                "-m",
                "bench.connect_four_peer",
                build.__name__.replace("_", " "),
            ]
            played = games if build is compiled_with_the_search else "0"
            subprocess.run([*peer, played], env=os.environ | {"PYTHONPATH": folder}, check=True)
