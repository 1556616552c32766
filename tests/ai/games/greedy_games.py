from tests.engine.games.cinque_terre.positions import (
    new_game,
)
from turnfold_ai.games.cinque_terre.evaluator import CinqueTerreEvaluator
from turnfold_ai.search.playout import make_draws
from turnfold_engine import OVER, Rng


def greedy_game(players, seed):
    """Every position of one game of Cinque Terre, the last included."""
    position, rng = new_game(players), Rng(seed)
    make_draws(position.state, rng)
    while position.to_move != OVER:
        yield position
        action = CinqueTerreEvaluator().greedy_action(position.state, rng)
        assert action in position.state.legal_actions()
        position.state.apply(action)
        make_draws(position.state, rng)
    yield position
