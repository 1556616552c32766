"""What the conformance kit found, in words or as JSON."""

import json

from turnfold_ai.conformance.kit import Report, describe
from turnfold_cli.output.errors import printable


def print_check(game: str, report: Report, as_json: bool) -> None:
    failed = report.failure
    if as_json:
        summary = {"game": game, "passed": not failed, "games": report.games}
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
        print(f"{game} passes, over {report.games} games and {report.actions:,} actions.")
        print(f"Endings reached: {ended}")
