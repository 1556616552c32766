"""Random playouts on one core: actions a second, compiled and interpreted."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import turnfold_ai
import turnfold_engine
from turnfold_ai.search.playout import play_from_lists, play_randomly
from turnfold_engine import Rng
from turnfold_engine.rules.registry import installed_games, resolve_options

SECONDS = 2.0
PLAYOUTS = {"random_action": play_randomly, "legal_actions": play_from_lists}


def actions_per_second(game_name: str, method: str) -> float:
    game, rng, play = installed_games().newest(game_name), Rng(1), PLAYOUTS[method]
    options = resolve_options(game, {})
    actions, started = 0, time.process_time()
    while (elapsed := time.process_time() - started) < SECONDS:
        actions += sum(play(game.start(game.min_players, options), rng) for _ in range(10))
    return actions / elapsed


def interpreted_actions_per_second(game_name: str, method: str) -> float:
    """The same, in a process that finds the sources without their extensions."""
    with tempfile.TemporaryDirectory() as folder:
        for package in (turnfold_engine, turnfold_ai):
            source = Path(package.__path__[0])
            shutil.copytree(
                source, Path(folder, source.name), ignore=shutil.ignore_patterns("*.so")
            )
        command = [sys.executable, "-m", __name__, game_name, method]
        return float(subprocess.check_output(command, env=os.environ | {"PYTHONPATH": folder}))


def main() -> None:
    print("| game | picked by | compiled | interpreted | ratio |\n|---|---|---|---|---|")
    for game in installed_games().newest_versions():
        for method in PLAYOUTS:
            fast = actions_per_second(game.name, method)
            slow = interpreted_actions_per_second(game.name, method)
            print(f"| {game.title} | `{method}` | {fast:,.0f} | {slow:,.0f} | {fast / slow:.0f} |")


if __name__ == "__main__":
    print(actions_per_second(*sys.argv[1:]))
