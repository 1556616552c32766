"""Shares of the points, on seeds that no tuning has used: strength GAME FIRST SECOND [GAMES]

The players are the arena's, with their budgets, as in hard@20ms. `released` is the first release's
`hard`. Each has one core while it thinks, and the second fills all the other seats.
"""

import os
from argparse import ArgumentParser
from statistics import fmean

from bench.released import install_plug_ins, install_release
from turnfold_ai.arena.duel import Duel
from turnfold_ai.arena.games import Contest
from turnfold_ai.arena.pools import local_pool
from turnfold_ai.arena.standings import interval, percentile
from turnfold_engine.rules.registry import installed_games

REPORT_SEED = 1_000_000


def main(*words: str) -> None:
    parser = ArgumentParser(prog="python -m bench strength")
    for name in ("game", "first", "second"):
        parser.add_argument(name)
    parser.add_argument("games", nargs="?", type=int, default=400)
    parser.add_argument("--seats", type=int)
    given = parser.parse_args(words)
    install_plug_ins()
    if "released" in given.second:
        install_release()
    seats = given.seats or installed_games().newest(given.game).min_players
    second = given.second.replace("released", "bench.released:hard")
    duel = Duel(Contest(given.game, [], 0, REPORT_SEED), given.first, second, seats)
    with local_pool(int(os.environ.get("TURNFOLD_PROCESSES") or os.cpu_count() or 1)) as pool:
        deals = list(pool.map(duel.play_deal, range(-(-given.games // seats))))
    points = [one for deal in deals for one in deal.points]
    games = [(result, result.players.index(0)) for deal in deals for _, result in deal.games]
    times = [ms for result, seat in games for ms in result.think_ms[seat]]
    low, high = interval(points)
    turn_ms = sum(times) / sum(result.turns / seats for result, _ in games)
    print(
        f"{given.game}: {given.first} against {given.second}, in {len(points)} games: "
        f"{fmean(points):.1%} of the points ({low:.1%} to {high:.1%}), "
        f"{fmean(result.returns[seat] for result, seat in games):.1%} of the wins, "
        f"{sum(not result.winners for result, _ in games)} with no winner; "
        f"{turn_ms:.0f} ms a turn, and {percentile(times, 0.99):.1f} ms a decision "
        "at the 99th percentile"
    )
