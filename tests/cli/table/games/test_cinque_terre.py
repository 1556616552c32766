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

TABLE = CinqueTerreRenderer(game_info(CINQUE_TERRE))
AWKWARD_NAME = "[bold]\x1b[2J五漁村\n" * 4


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
