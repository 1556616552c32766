import pytest

from tests.ai.games.greedy_games import greedy_game
from tests.engine.games.cinque_terre.positions import (
    CINQUE_TERRE,
    RED,
    cinque_terre,
    player,
)
from turnfold.v1.match_pb2 import MatchView, Seat
from turnfold_cli.table.games.cinque_terre import CinqueTerreRenderer
from turnfold_engine import OVER
from turnfold_engine.views.game_info import game_info
from turnfold_engine.views.packing import pack

RENDERER = CinqueTerreRenderer(game_info(CINQUE_TERRE))
AWKWARD_NAME = "[bold]\x1b[2J五漁村\n" * 4


def screen(position, seat):
    view = MatchView(
        seats=[Seat(name=AWKWARD_NAME) for _ in position.scores],
        my_seat=seat,
        to_move=None if position.to_move == OVER else position.to_move,
        scores=position.scores,
        state=pack(position.view(seat)),
        legal_moves=position.legal if seat == position.to_move else [],
    )
    board = RENDERER.board(view, [])
    if seat == position.to_move:
        board = board + "\n" + RENDERER.hand(view) + "\n" + RENDERER.task(view)
    return board


@pytest.mark.parametrize("players", [2, 5])
def test_every_screen_of_a_game_fits_80_columns(players):
    for step, position in enumerate(greedy_game(players, seed=1)):
        if step % 10 == 0 or "end" not in position.legal:
            for seat in (None, position.state.turn):
                drawn = screen(position, seat)
                assert [line.plain for line in drawn.split() if line.cell_len > 80] == []
                assert "\x1b" not in drawn.plain


def test_a_hand_of_every_kind_fits_80_columns():
    hand = "garlic grapes lemons mushrooms olives oranges tomatoes zucchini " * 2

    assert max(line.cell_len for line in screen(cinque_terre(player(hand=hand)), RED).split()) <= 80


def test_the_table_marks_prices_sales_and_what_the_secret_orders_need():
    # Starting order 81 asks for grapes in Vernazza.
    red = player("corniglia", rows={"vernazza": "olives mushrooms"}, starting_order=81)
    position = cinque_terre(red, player("vernazza", rows={"vernazza": "olives"}))

    drawn = screen(position, RED).plain

    assert "1 Vernazza    B     2     .!    .     .R    5RB   6     .     .     10 2 1" in drawn
    assert "#1   7 +Ver mushr  Mon garli" in drawn
