"""The Overland Route as the terminal draws it."""

import pytest

from tests.engine.games.overland_route.positions import OVERLAND_ROUTE, overland_route, undealt
from turnfold.v1.match_pb2 import MatchView, Seat
from turnfold_ai.search.playout import play_randomly
from turnfold_cli.table.games.overland_route import OverlandRouteRenderer
from turnfold_engine import Rng
from turnfold_engine.views.game_info import game_info
from turnfold_engine.views.packing import pack

RENDERER = OverlandRouteRenderer(game_info(OVERLAND_ROUTE))
NORTH, SOUTH, EAST, WEST = (0, -1), (0, 1), (1, 0), (-1, 0)
TURNS = {
    "╭╔": {NORTH: EAST, WEST: SOUTH},
    "╮╗": {NORTH: WEST, EAST: SOUTH},
    "╰╚": {SOUTH: EAST, WEST: NORTH},
    "╯╝": {SOUTH: WEST, EAST: NORTH},
}


def view_of(position, names=("Ann", "Bob")):
    return MatchView(seats=[Seat(name=name) for name in names], state=pack(position.view()))


def follow_from_san_francisco(rows, y):
    """Walk along the drawn track, as an eye would. Gives its characters, if it ends at CB."""
    x, heading, passed = rows[7].index("SF") + 3, EAST, ""
    while (character := rows[y].ljust(80)[x]) in "─═│║●╭╔╮╗╰╚╯╝":
        passed += character
        heading = next((turn[heading] for key, turn in TURNS.items() if character in key), heading)
        x, y = x + heading[0], y + heading[1]
    return passed if character == "█" and x > 40 else None


@pytest.mark.parametrize("seed", range(60))
def test_the_drawn_track_joins_the_termini_exactly_where_a_route_does(seed):
    position = undealt()
    play_randomly(position.state, Rng(seed))
    routes = [line for line in position.view().lines if line.is_route]

    text = RENDERER.board(view_of(position), []).plain
    walks = [follow_from_san_francisco(text.splitlines(), y) for y in (6, 8)]

    assert len([walk for walk in walks if walk and "●" in walk]) == len(routes)
    assert len([walk for walk in walks if walk]) == len(routes)


def test_red_track_is_double_and_the_ban_and_the_cards_aside_are_shown():
    rows = RENDERER.board(
        view_of(overland_route().play("flip b1 horizontal")), []
    ).plain.splitlines()

    x = rows[5].index("[b1*")
    assert (rows[4][x : x + 14], rows[6][x : x + 14]) == ("═" * 14, "─" * 14)
    assert rows[0].endswith("59 moves left")
    assert rows[15].split() == ["t9", "front", "t9", "back", "t10", "front", "t10", "back"]


def test_any_name_leaves_the_diamond_in_place():
    plain = RENDERER.board(view_of(overland_route()), []).split()
    odd = RENDERER.board(view_of(overland_route(), ("\x1b[2J\n[red]", "汉字" * 20)), []).split()

    assert [row.cell_len for row in odd] == [row.cell_len for row in plain]
    assert max(row.cell_len for row in odd) <= 80
    assert "\x1b" not in odd[0].plain


@pytest.mark.parametrize(
    ("typed", "rule"),
    [("e2", "just changed e2"), ("d1 t9", "d1 is a mid-point"), ("c2 t1", "t9 or t10, not 't1'")],
)
def test_part_of_a_move_is_rejected_with_its_rule(typed, rule):
    assert rule in RENDERER.why_not(view_of(overland_route().play("rotate e2")), typed.split())
