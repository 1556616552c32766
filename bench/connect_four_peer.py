"""Measures whichever build of connect_four is on the path. See connect_four.py."""

import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

import pyspiel

from turnfold_ai.arena.standings import interval
from turnfold_ai.search.driver import Budget
from turnfold_ai.search.tree import UCB_EXPLORATION
from turnfold_ai.searcher import plain_searcher
from turnfold_engine import Rng, State
from turnfold_engine.rules.registry import installed_games

TIMED_SIMULATIONS = 20_000
TIMED_OPENINGS = ("", "3", "3324", "32334512", "0363324425")
MATCH_SIMULATIONS = 1_000

THEIR_GAME = pyspiel.load_game("connect_four")
OUR_GAME = installed_games().newest("connect-four")


def ours(state: State, simulations: int, seed: int) -> int:
    budget = Budget(simulations=simulations)
    return plain_searcher(OUR_GAME).think(state, budget, Rng(seed), plain=True)[0].action


def theirs(state: Any, simulations: int, seed: int) -> int:
    # Its results run from -1 to 1 and ours from 0 to 1, so the same exploration is twice ours.
    playouts = pyspiel.RandomRolloutEvaluator(1, seed)
    bot = pyspiel.MCTSBot(
        THEIR_GAME, playouts, 2 * UCB_EXPLORATION, simulations, 1000, False, seed, False
    )
    return int(bot.step(state))


def speeds() -> tuple[float, float]:
    """Each position is searched by one and then the other, three times over."""

    def seconds(search: Callable[[Any, int, int], int], state: Any) -> float:
        started = time.process_time()
        search(state, TIMED_SIMULATIONS, 1)
        return time.process_time() - started

    pairs = []
    plain_searcher(OUR_GAME)
    for opening in TIMED_OPENINGS * 3:
        grid, state = OUR_GAME.start(2, {}), THEIR_GAME.new_initial_state()
        for column in map(int, opening):
            grid.apply(column)
            state.apply_action(column)
        pairs.append((seconds(ours, grid), seconds(theirs, state)))
    our_s, their_s = (statistics.fmean(times) for times in zip(*pairs, strict=True))
    return TIMED_SIMULATIONS / our_s, TIMED_SIMULATIONS / their_s


def our_points(number: int) -> float:
    grid, state, seat = OUR_GAME.start(2, {}), THEIR_GAME.new_initial_state(), number % 2
    while not state.is_terminal():
        seed = 100 * number + state.move_number()
        if state.current_player() == seat:
            column = ours(grid, MATCH_SIMULATIONS, seed)
        else:
            column = theirs(state, MATCH_SIMULATIONS, seed)
        grid.apply(column)
        state.apply_action(column)
    return float(state.returns()[seat] + 1) / 2


if __name__ == "__main__":
    build, games = sys.argv[1], int(sys.argv[2])
    fast, peer = speeds()
    print(f"| {build} | {fast:,.0f} | {peer:,.0f} | {fast / peer:.2f} |")
    if points := [our_points(number) for number in range(games)]:
        low, high = interval(points)
        share = f"{statistics.fmean(points):.1%} ({low:.1%} to {high:.1%})"
        print(f"\nAt {MATCH_SIMULATIONS:,} simulations each, over {games} games: {share} of points")
