"""The AI plays whole games with purpose, and the terminal can draw all of them."""

import pytest

from tests.ai.games.greedy_games import greedy_game
from tests.engine.games.cinque_terre.positions import (
    cinque_terre,
    new_game,
    player,
)
from turnfold_ai.games.cinque_terre.evaluator import CinqueTerreEvaluator
from turnfold_ai.search.driver import Budget
from turnfold_ai.search.playout import make_draws
from turnfold_ai.searcher import searcher_for
from turnfold_engine import OVER, Rng
from turnfold_engine.rules.registry import installed_games

EVALUATOR = CinqueTerreEvaluator()
SEARCHER = searcher_for(installed_games().newest("cinque-terre"))


@pytest.mark.slow
@pytest.mark.parametrize("players", [2, 3, 4])
def test_the_greedy_player_usually_ends_a_game_by_the_fifth_card(players):
    endings = [list(greedy_game(players, seed))[-1].state.end_reason() for seed in range(20)]

    assert endings.count("fifth-card") > 10


def greedy_move(position):
    return EVALUATOR.greedy_action(position.state, Rng(1))


def test_the_greedy_player_drives_on_to_the_best_sale_of_its_turn():
    # Oranges fetch 1 in Manarola and 6 in Vernazza.
    position = cinque_terre(player("manarola", cart="oranges oranges"), face_up_orders=[1, 17])

    assert greedy_move(position) == position.action("move vernazza")


def test_the_greedy_player_heads_for_an_order():
    # Order 1 lacks only the garlic in Monterosso, where it sells for less than in Vernazza.
    red = player("corniglia", cart="garlic", rows={"vernazza": "mushrooms"})
    position = cinque_terre(red, face_up_orders=[1, 17])

    assert greedy_move(position) == position.action("move monterosso")


def test_the_features_use_only_what_the_seat_knows():
    for position in greedy_game(3, seed=2):
        for seat in range(3) if position.to_move != OVER else ():
            dealt_again = position.state.clone()
            dealt_again.redeal(seat, Rng(1))
            features = list(EVALUATOR.features(position.state, seat))
            assert list(EVALUATOR.features(dealt_again, seat)) == features


def test_the_search_beats_the_greedy_player():
    wins = 0
    for seed in range(20):
        state, rng, seat = new_game(2).state, Rng(seed), seed % 2
        make_draws(state, rng)
        while state.to_move() != OVER:
            if state.to_move() == seat:
                state.apply(SEARCHER.best_action(state, Budget(simulations=1), rng))
            else:
                state.apply(EVALUATOR.greedy_action(state, rng))
            make_draws(state, rng)
        wins += state.winners() == [seat]

    assert wins > 12


def test_the_search_spends_its_last_turn_on_a_private_order():
    # Order 1 lacks only the garlic in Monterosso, where it sells for less than in Vernazza.
    red = player("corniglia", cart="garlic", rows={"vernazza": "mushrooms"}, private_orders=[1])
    ending = {"ending": "round-limit", "turns_left": 1, "actions_left": 2}
    position = cinque_terre(red, player(lire=8), face_up_orders=[17, 80], **ending)

    action = SEARCHER.best_action(position.state, Budget(simulations=500), Rng(1))

    assert action == position.action("move monterosso")
