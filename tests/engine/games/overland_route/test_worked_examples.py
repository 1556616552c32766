"""The worked examples of docs/games/overland-route.md, by number."""

import pytest

from tests.engine.games.overland_route.positions import BLACK, RED, overland_route, result, routes
from turnfold_engine import OVER


def test_1_the_number_of_moves():
    assert len(overland_route().legal) == 138
    assert len(overland_route().play("flip b1 horizontal").legal) == 127
    assert len(overland_route().play("rotate d1").legal) == 135


def test_2_black_completes_a_route_and_wins():
    position = overland_route().play("flip b1 horizontal", "replace f1 t10 front")

    assert position.to_move == OVER
    assert routes(position) == ["b1 c2 d2 e2 f1"]
    assert result(position) == ([BLACK], [2, 3])


def test_3_black_completes_a_route_and_loses():
    position = overland_route().play("flip b1 horizontal", "replace f1 t9 front")

    assert routes(position) == ["b1 c2 d2 e2 f1"]
    assert result(position) == ([RED], [3, 2])


def test_4_a_vertical_flip_also_rotates():
    position = overland_route().play("flip b1 vertical", "replace f1 t10 front")

    assert result(position) == ([RED], [3, 2])


def test_5_track_that_leaves_the_diamond_is_no_route():
    position = overland_route().play("flip b1 horizontal", "flip f1 horizontal")

    line = position.view().lines[0]
    assert (line.steps[-1].place, line.steps[-1].segment.to_end) == ("f1", "ne")
    assert line.destination == ""
    assert (position.to_move, position.scores) == (RED, [0, 0])


@pytest.mark.parametrize(
    ("side", "expected"), [("front", ([RED], [4, 3])), ("back", ([BLACK], [3, 4]))]
)
def test_6_a_route_through_a_mid_point(side, expected):
    position = overland_route(
        b1="s3 back",
        c1="t5 back",
        d1=f"red-mid-point {side}",
        e1="t6 back",
        f1="s4",
        d3="t1",
        f2="s1",
    )

    position.play("flip f1 horizontal")

    assert routes(position) == ["b1 c1 d1 e1 f1"]
    assert result(position) == expected


@pytest.mark.parametrize("mover", [RED, BLACK])
def test_7_two_routes_both_count_and_the_last_move_wins_a_tie(mover):
    example = {"b1": "s1 back", "b2": "s2 back", "c2": "s3", "e2": "t3", "f1": "t1", "f2": "t2"}
    position = overland_route(mover, **example, c1="s4", c3="t7", e1="t9")
    from_the_west = [line for line in position.view().lines if line.origin == "a1"]
    assert [line.destination for line in from_the_west] == ["a1"]

    position.play("replace c2 t6 front")

    assert routes(position) == ["b1 c2 d2 e2 f1", "b2 c2 d3 e2 f2"]
    assert result(position) == ([mover], [5, 5])
