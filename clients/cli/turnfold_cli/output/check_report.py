"""What the conformance kit found, in words or as JSON."""

import json
from collections.abc import Iterator
from dataclasses import asdict

from turnfold_ai.conformance.advice import advice, describe_speed
from turnfold_ai.conformance.kit import Report, describe
from turnfold_ai.conformance.speed import Speed
from turnfold_cli.output.errors import printable
from turnfold_engine import WithMoveList
from turnfold_engine.rules.game import AnyGame
from turnfold_engine.rules.registry import resolve_options


def print_check(rules: AnyGame, report: Report, speed: Speed | None, as_json: bool) -> None:
    game, failed, coverage = rules.name, report.failure, report.coverage
    if as_json:
        summary = {"game": game, "passed": not failed, "games": report.games}
        summary |= {"actions": report.actions, "endings": report.endings}
        summary["coverage"] = asdict(coverage) | {
            "moves": len(coverage.moves),
            "cut_short": report.cut_short,
        }
        if failed and failed.violation:
            summary["failure"] = {
                "check": failed.violation.check,
                "detail": str(failed.violation),
                "players": failed.players,
                "options": failed.options,
                "sequence": failed.texts,
            }
        if speed:
            turn = {"simulations_per_turn": speed.simulations_per_turn}
            summary["speed"] = asdict(speed) | turn | {"advice": advice(speed, game)}
        print(json.dumps(summary))
    elif failed:
        print(printable(describe(failed)))
    else:
        ended = ", ".join(f"{count} {reason}" for reason, count in report.endings.most_common())
        print(f"{game} passes, over {report.games} games and {report.actions:,} actions.")
        print(f"Endings reached: {ended}")
        for line in _covered(rules, report):
            print(printable(line))
        if speed:
            print(describe_speed(speed))
            for line in advice(speed, game):
                print(f"- {line}")


def _covered(game: AnyGame, report: Report) -> Iterator[str]:
    coverage = report.coverage
    made = f"{len(coverage.moves):,} different moves were made"
    if isinstance(game, WithMoveList):
        listed = set(game.every_move(game.max_players, resolve_options(game, {})))
        made += f", of {len(listed | coverage.moves):,}"
        verbs = [{move.partition(" ")[0] for move in moves} for moves in (listed, coverage.moves)]
        if unmade := sorted(verbs[0] - verbs[1]):
            made += f", and none that begins with {', '.join(unmade[:10])}"
    yield f"{coverage.positions:,} positions got every check, and {made}."
    if report.cut_short:
        counts = ", ".join(map(str, report.cut_short))
        yield f"The time ran out with {counts} players. To cover more, raise --seconds."
    if coverage.contradictions:
        yield (
            f"WARNING: {coverage.contradictions:,} of {coverage.deals:,} deals by the AI "
            f"contradict the move before them: {coverage.example}. Where a move shows that a hand "
            "has none of some cards, call that hand's lacks()."
        )
    elif coverage.deals:
        yield f"None of {coverage.deals:,} deals by the AI contradicts the move before it."
