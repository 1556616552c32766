"""The terminal's layout of a game on the card kit."""

from examples.intrigue.intrigue import Intrigue
from examples.tabletop.hedgerow import Hedgerow
from examples.tabletop.night_market import NightMarket
from examples.tabletop.tailwind import CARDS, Tailwind
from turnfold.v1.match_pb2 import MatchView, Seat
from turnfold_cli.table.renderer import renderer_for
from turnfold_engine.views.game_info import game_info
from turnfold_engine.views.match_view import legal_moves
from turnfold_engine.views.packing import pack


def screen(game, players, *texts):
    state = game.start(players, {})
    for text in texts:
        state.apply(game.parse_move(state, text))
    view = MatchView(
        my_seat=(seat := state.to_move()),
        seats=[Seat(name=name) for name in ("Ann", "[b]Bo", "Cy", "Di")[:players]],
        scores=state.scores(),
        state=pack(game.observe(state, seat)),
        legal_moves=legal_moves(game, state),
    )
    renderer = renderer_for(game_info(game))
    text = f"{renderer.board(view, [])}\n{renderer.hand(view)}\n{renderer.task(view)}"
    return [" ".join(line.split()) for line in text.splitlines()]


def test_a_grid_has_its_places_and_a_hand_its_texts():
    lines = screen(Hedgerow(), 2, *["oak"] * 3, "fox", "fox", "pond", "lay oak b2", "hare")

    assert lines[:5] == [
        "Ann (1) 0 hand: 3 face down",
        "[b]Bo (2) 0",
        "deck: 23 face down",
        "a b c d e",
        "1 . . . . .",
    ]
    assert {"2 . oak . . .", "Your hand: pond, fox x2", "fox: +4 by each hare"} < set(lines)


def test_a_market_has_its_costs_and_teams_are_named():
    assert "runner costs 4 6 left draw two cards." in screen(NightMarket(), 2, *["token"] * 10)
    assert screen(Tailwind(), 4, "sun", *CARDS)[2] == "Cy (3) 0 team 1 tricks 0 hand: 7 face down"


def test_a_seat_that_is_out_is_marked_and_a_moves_seats_are_named():
    lines = screen(Intrigue(), 3, "guard", "spy", "king", "maid", "guard 2 king", "guard")

    assert lines[2] == "Cy (3) 0 OUT"
    assert lines[-1].endswith("In a move, 0 is Ann (1), 1 is [b]Bo (2), 2 is Cy (3).")


def test_draws_in_a_row_are_told_once():
    effects = [*["draws a card"] * 13, "takes the trick", "draws oak", "draws fox"]

    shortened = renderer_for(game_info(Hedgerow())).shortened(effects)

    assert shortened == ["draws 13 cards", "takes the trick", "draws oak, fox"]


def test_a_game_with_an_observation_of_its_own_gets_its_fields_listed():
    class Terse(Hedgerow):
        def observe(self, state, viewer):
            return {"left": state.cards_left()}

    assert screen(Terse(), 2, *["oak"] * 6)[0] == "left: 24"
