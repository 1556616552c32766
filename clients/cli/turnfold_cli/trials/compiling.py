"""Compiles a plug-in, and tries the build beside its source."""

import shutil
import sys

from turnfold_ai.compiling.builds import changed_sources
from turnfold_ai.compiling.compiler import compile_plug_in
from turnfold_ai.conformance.compiled import speed_up
from turnfold_ai.searcher import evaluator_for
from turnfold_cli.output.errors import CommandError, printable
from turnfold_engine.rules.registry import installed_games


def run_compile(given: str) -> None:
    registry, top = installed_games(), given.removesuffix(".py").partition(".")[0]
    if not any(_top(game) == top for game in registry.every_version()):
        top = _top(registry.newest(given))
    if top == "turnfold_engine":
        raise CommandError("Turnfold's own games are compiled when it is installed")
    games = [game for game in registry.every_version() if _top(game) == top]
    for game in games:
        if _top(evaluator_for(game.name)) not in (top, "turnfold_ai"):
            raise CommandError(f"to compile {game.name}, move its evaluator into {top}")
    if changed_sources(top) == []:
        print(f"The build of {top} is up to date.")
        return
    print(f"Compiling {top} with the search. This takes about a minute.", file=sys.stderr)
    folder = compile_plug_in(top, games)
    try:
        gains = [(game, speed_up(game)) for game in games]
    except BaseException:
        shutil.rmtree(folder)
        raise
    for game, gain in gains:
        print(printable(f"{game.name} now searches {gain:.1f} times as fast."))
    print(printable(f"The build is in {folder}. Restart any workers to use it."))


def _top(instance: object) -> str:
    return type(instance).__module__.partition(".")[0]
