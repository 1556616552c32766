"""Win rates, on seeds that no tuning has used: strength GAME THINK_MS [GAMES [ROW...]]

Each player has one core while it thinks. The first named is the one reported.
"""

import os

from turnfold_ai.arena.games import Contest, play_contest
from turnfold_ai.arena.standings import standings
from turnfold_engine.rules.registry import installed_games

REPORT_SEED = 1_000_000


def line_ups(game_name: str) -> dict[str, list[str]]:
    game = installed_games().newest(game_name)
    rows = {
        "random": ["hard", "random"],
        "greedy": ["hard", "greedy"],
        "uct": ["hard", "uct"],
        "mcts": ["hard", "openspiel-mcts"],
        "ismcts": ["hard", "openspiel-ismcts"],
        "crowd": ["hard", *["greedy"] * (game.max_players - 1)],
        "medium": ["hard", "medium"],
        "easy": ["medium", "easy"],
        "beginner": ["easy", "random"],
        "casual": ["easy", "greedy"],
    }
    if game.max_players == 2:
        del rows["crowd"]
    return rows


def main(game_name: str, think_ms: str, games: str = "400", *rows: str) -> None:
    print("| players | ms | games | wins | 95% interval | no winner | mean ms | p99 ms |")
    print("|---|---|---|---|---|---|---|---|")
    known = line_ups(game_name)
    processes = int(os.environ.get("TURNFOLD_PROCESSES") or os.cpu_count() or 1)
    for row in rows or known:
        contest = Contest(game_name, known[row], int(games), REPORT_SEED, think_ms=float(think_ms))
        results = list(play_contest(contest, processes))
        first = standings(contest, results)[0]
        low, high = first.won_games_interval or (0, 1)
        cells = [
            f"{game_name}: {', '.join(contest.players)}",
            think_ms,
            games,
            f"{first.won_games_rate or 0:.1%}",
            f"{low:.1%} to {high:.1%}",
            str(sum(not result.winners for result in results)),
            f"{first.mean_think_ms:.1f}",
            f"{first.p99_think_ms:.1f}",
        ]
        print(f"| {' | '.join(cells)} |", flush=True)
