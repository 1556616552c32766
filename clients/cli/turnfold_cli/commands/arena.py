"""`turnfold arena`."""

import json
import os
import sys
from argparse import Namespace
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict

from turnfold_ai.arena.games import Contest, Result, play_contest
from turnfold_ai.arena.players import BadPlayer
from turnfold_ai.arena.standings import Standing, standings
from turnfold_cli.output.errors import CommandError, printable, warn_if_interpreted
from turnfold_cli.output.progress import progress
from turnfold_engine.rules.registry import installed_games
from turnfold_engine.rules.text import normalise


def run(arguments: Namespace) -> int:
    warn_if_interpreted()
    contest = Contest(
        game=installed_games().newest(arguments.game).name,
        players=[player_name(word) for word in arguments.players],
        games=arguments.games,
        seed=arguments.seed,
        options=arguments.options or {},
        think_ms=arguments.think_ms,
        simulations=arguments.simulations,
    )
    results = play_showing_progress(contest, arguments.processes, "Games")
    table, endings = standings(contest, results), Counter(r.end_reason for r in results)
    no_winner = sum(not result.winners for result in results)
    if arguments.json:
        report = {"game": contest.game, "games": len(results), "seed": contest.seed}
        counts = {"no_winner": no_winner, "endings": endings}
        print(json.dumps(report | counts | {"players": [asdict(row) for row in table]}))
    else:
        _print_table(table, has_drawn_games=no_winner > 0)
        ended = ", ".join(f"{count} {reason}" for reason, count in endings.most_common())
        print(f"{len(results)} games of {contest.game}, seed {contest.seed}: {ended}")
    return 0


def player_name(word: str) -> str:
    """An import path keeps its letter case."""
    return word.strip() if ":" in word else normalise(word)


def play_showing_progress(contest: Contest, processes: int | None, what: str) -> list[Result]:
    # As with `python -m`, a player's module may lie in the current folder.
    if "" not in sys.path:
        sys.path.append("")
    results = []
    try:
        with progress(what, contest.games) as advance:
            for result in play_contest(
                contest, min(processes or os.cpu_count() or 1, contest.games)
            ):
                results.append(result)
                advance()
    except BadPlayer as error:
        raise CommandError(str(error)) from None
    return results


def _print_table(table: Sequence[Standing], *, has_drawn_games: bool) -> None:
    width = max(len("player"), *(len(row.name) for row in table))
    heading = f"{'player':<{width}}  {'win rate':>8}  {'95% interval':>14}  mean score  ms/decision"
    print(heading + "  of won games" * has_drawn_games)
    for row in table:
        low, high = row.interval
        line = (
            f"{printable(row.name):<{width}}  {row.win_rate:>8.1%}  {f'{low:.1%}-{high:.1%}':>14}"
        )
        line += f"  {row.mean_score:>10.1f}  {row.mean_think_ms:>11.1f}"
        if has_drawn_games and row.won_games_rate is not None:
            line += f"  {row.won_games_rate:>12.1%}"
        print(line)
