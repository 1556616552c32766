"""`turnfold check`."""

import json
from argparse import Namespace

from turnfold_ai.conformance.kit import count_trials, describe, run_checks
from turnfold_cli.output.errors import printable
from turnfold_cli.output.progress import progress
from turnfold_engine.rules.registry import installed_games


def run(arguments: Namespace) -> int:
    game = installed_games().newest(arguments.game)
    with progress("Games", count_trials(game, arguments.games)) as advance:
        report = run_checks(game, arguments.games, arguments.seed, advance)
    failed = report.failure
    if arguments.json:
        summary = {"game": game.name, "passed": not failed, "games": report.games}
        summary |= {"actions": report.actions, "endings": report.endings}
        if failed and failed.violation:
            summary["failure"] = {
                "check": failed.violation.check,
                "detail": str(failed.violation),
                "players": failed.players,
                "options": failed.options,
                "sequence": failed.texts,
            }
        print(json.dumps(summary))
    elif failed:
        print(printable(describe(failed)))
    else:
        ended = ", ".join(f"{count} {reason}" for reason, count in report.endings.most_common())
        print(f"{game.name} passes, over {report.games} games and {report.actions:,} actions.")
        print(f"Endings reached: {ended}")
    return 1 if failed else 0
