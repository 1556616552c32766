from tests.engine.games.cinque_terre.positions import (
    new_game,
)
from turnfold_ai.games.cinque_terre.evaluator import CinqueTerreEvaluator
from turnfold_ai.search.playout import make_draws
from turnfold_engine import OVER, Rng


def greedy_game(players, seed):
    """Every position of one game of Cinque Terre, the last included."""
    table, rng = new_game(players), Rng(seed)
    make_draws(table.state, rng)
    while table.to_move != OVER:
        yield table
        action = CinqueTerreEvaluator().greedy_action(table.state, rng)
        assert action in table.state.legal_actions()
        table.state.apply(action)
        make_draws(table.state, rng)
    yield table
