"""The models that our games ship."""

from statistics import fmean

import pytest

from turnfold_ai.search.driver import Budget
from turnfold_ai.search.playout import make_draws
from turnfold_ai.searcher import searcher_for
from turnfold_engine import OVER, Rng
from turnfold_engine.rules.registry import installed_games, resolve_options


@pytest.mark.parametrize("name", ["oregon", "cinque-terre"])
def test_a_hints_chance_to_win_is_about_how_often_that_seat_wins(name):
    game, rng, told = installed_games().newest(name), Rng(1), []
    searcher = searcher_for(game)
    for _ in range(30):
        make_draws(state := game.start(2, resolve_options(game, {})), rng)
        chances = []
        while (seat := state.to_move()) != OVER:
            best = searcher.think(state, Budget(simulations=1), rng)[0]
            chances.append((seat, best.chance_to_win))
            state.apply(best.action)
            make_draws(state, rng)
        told += [(chance, seat in state.winners()) for seat, chance in chances]

    assert fmean(won for chance, won in told if chance > 0.75) > 0.75
    assert fmean(won for chance, won in told if chance < 0.25) < 0.25
