"""The AI plays whole games with purpose, and the terminal can draw all of them."""

import pytest

from tests.games.cinque_terre.tables import CINQUE_TERRE, RED, cinque_terre, new_game, player
from turnfold.v1.match_pb2 import MatchView, Seat
from turnfold_ai.games.cinque_terre.evaluator import CinqueTerreEvaluator
from turnfold_ai.search.driver import Budget, best_action
from turnfold_ai.search.playout import make_draws
from turnfold_cli.games.cinque_terre import CinqueTerreTable
from turnfold_engine import OVER, Rng
from turnfold_engine.views.game_info import game_info
from turnfold_engine.views.packing import pack

TABLE = CinqueTerreTable(game_info(CINQUE_TERRE))
EVALUATOR = CinqueTerreEvaluator()
AWKWARD_NAME = "[bold]\x1b[2J五漁村\n" * 4


def greedy_game(players, seed):
    """Every position of one game, the last included."""
    table, rng = new_game(players), Rng(seed)
    make_draws(table.state, rng)
    while table.to_move != OVER:
        yield table
        action = EVALUATOR.greedy_action(table.state, rng)
        assert action in table.state.legal_actions()
        table.state.apply(action)
        make_draws(table.state, rng)
    yield table


def screen(table, seat):
    view = MatchView(
        seats=[Seat(name=AWKWARD_NAME) for _ in table.scores],
        my_seat=seat,
        to_move=None if table.to_move == OVER else table.to_move,
        scores=table.scores,
        state=pack(table.view(seat)),
        legal_moves=table.legal if seat == table.to_move else [],
    )
    board = TABLE.board(view, [])
    if seat == table.to_move:
        board = board + "\n" + TABLE.hand(view) + "\n" + TABLE.task(view)
    return board


@pytest.mark.parametrize("players", [2, 3, 4])
def test_the_greedy_player_usually_ends_a_game_by_the_fifth_card(players):
    endings = [list(greedy_game(players, seed))[-1].state.end_reason() for seed in range(20)]

    assert endings.count("fifth-card") > 10


def greedy_move(table):
    return EVALUATOR.greedy_action(table.state, Rng(1))


def estimate(table):
    return list(EVALUATOR.estimate(table.state.clone(), len(table.scores), Rng(1)))


def test_the_greedy_player_drives_on_to_the_best_sale_of_its_turn():
    # Oranges fetch 1 in Manarola and 6 in Vernazza.
    table = cinque_terre(player("manarola", cart="oranges oranges"), face_up_orders=[1, 17])

    assert greedy_move(table) == table.action("move vernazza")


def test_the_greedy_player_heads_for_an_order():
    # Order 1 lacks only the garlic in Monterosso, where it sells for less than in Vernazza.
    red = player("corniglia", cart="garlic", rows={"vernazza": "mushrooms"})
    table = cinque_terre(red, face_up_orders=[1, 17])

    assert greedy_move(table) == table.action("move monterosso")


@pytest.mark.parametrize("players", [2, 3, 4, 5])
def test_estimates_sum_to_one_all_through_a_game(players):
    for table in greedy_game(players, seed=1):
        shares = estimate(table)
        assert sum(shares) == pytest.approx(1)
        assert min(shares) >= 0


def test_the_estimate_favours_a_leader():
    red, blue = estimate(
        cinque_terre(player(starting_order=81), player(starting_order=83, lire=30))
    )

    assert blue > 0.75 > red


def test_the_priors_use_only_what_the_seat_knows():
    for table in greedy_game(3, seed=2):
        if table.to_move != OVER:
            actions, dealt_again = table.state.legal_actions(), table.state.clone()
            dealt_again.redeal(table.to_move, Rng(1))
            priors = list(EVALUATOR.priors(table.state, actions))
            assert list(EVALUATOR.priors(dealt_again, actions)) == priors


def test_the_search_beats_the_greedy_player():
    wins = 0
    for seed in range(20):
        state, rng, seat = new_game(2).state, Rng(seed), seed % 2
        make_draws(state, rng)
        while state.to_move() != OVER:
            if state.to_move() == seat:
                state.apply(best_action(state, EVALUATOR, Budget(simulations=1), rng))
            else:
                state.apply(EVALUATOR.greedy_action(state, rng))
            make_draws(state, rng)
        wins += state.winners() == [seat]

    assert wins > 12


def test_the_search_spends_its_last_turn_on_a_private_order():
    # Order 1 lacks only the garlic in Monterosso, where it sells for less than in Vernazza.
    red = player("corniglia", cart="garlic", rows={"vernazza": "mushrooms"}, private_orders=[1])
    ending = {"ending": "round-limit", "turns_left": 1, "actions_left": 2}
    table = cinque_terre(red, player(lire=8), face_up_orders=[17, 80], **ending)

    action = best_action(table.state, EVALUATOR, Budget(simulations=500), Rng(1))

    assert action == table.action("move monterosso")


@pytest.mark.parametrize("players", [2, 5])
def test_every_screen_of_a_game_fits_80_columns(players):
    for step, table in enumerate(greedy_game(players, seed=1)):
        if step % 10 == 0 or "end" not in table.legal:
            for seat in (None, table.state.turn):
                drawn = screen(table, seat)
                assert [line.plain for line in drawn.split() if line.cell_len > 80] == []
                assert "\x1b" not in drawn.plain


def test_a_hand_of_every_kind_fits_80_columns():
    hand = "garlic grapes lemons mushrooms olives oranges tomatoes zucchini " * 2

    assert max(line.cell_len for line in screen(cinque_terre(player(hand=hand)), RED).split()) <= 80


def test_the_table_marks_prices_sales_and_what_the_secret_orders_need():
    # Starting order 81 asks for grapes in Vernazza.
    red = player("corniglia", rows={"vernazza": "olives mushrooms"}, starting_order=81)
    table = cinque_terre(red, player("vernazza", rows={"vernazza": "olives"}))

    drawn = screen(table, RED).plain

    assert "1 Vernazza    B     2     .!    .     .R    5RB   6     .     .     10 2 1" in drawn
    assert "#1   7 +Ver mushr  Mon garli" in drawn
