"""The standings of a contest, in columns or as JSON."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict

from turnfold_ai.arena.games import Contest, Result
from turnfold_ai.arena.standings import Standing, standings
from turnfold_cli.output.errors import printable


def print_standings(contest: Contest, results: Sequence[Result], as_json: bool) -> None:
    rows, endings = standings(contest, results), Counter(r.end_reason for r in results)
    no_winner = sum(not result.winners for result in results)
    if as_json:
        report = {"game": contest.game, "games": len(results), "seed": contest.seed}
        counts = {"no_winner": no_winner, "endings": endings}
        print(json.dumps(report | counts | {"players": [asdict(row) for row in rows]}))
    else:
        _print_rows(rows, has_drawn_games=no_winner > 0)
        ended = ", ".join(f"{count} {reason}" for reason, count in endings.most_common())
        print(f"{len(results)} games of {contest.game}, seed {contest.seed}: {ended}")


def _print_rows(rows: Sequence[Standing], *, has_drawn_games: bool) -> None:
    width = max(len("player"), *(len(row.name) for row in rows))
    heading = f"{'player':<{width}}  {'win rate':>8}  {'95% interval':>14}  mean score  ms/decision"
    print(heading + "  of won games" * has_drawn_games)
    for row in rows:
        low, high = row.interval
        line = (
            f"{printable(row.name):<{width}}  {row.win_rate:>8.1%}  {f'{low:.1%}-{high:.1%}':>14}"
        )
        line += f"  {row.mean_score:>10.1f}  {row.mean_think_ms:>11.1f}"
        if has_drawn_games and row.won_games_rate is not None:
            line += f"  {row.won_games_rate:>12.1%}"
        print(line)
