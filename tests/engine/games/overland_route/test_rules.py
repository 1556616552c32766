"""The clauses of The Overland Route's rules that no worked example covers."""

from collections import Counter

import pytest

from tests.engine.games.overland_route.positions import (
    BLACK,
    EXAMPLE_TABLE,
    OVERLAND_ROUTE,
    RED,
    overland_route,
    result,
    routes,
    undealt,
)
from turnfold_engine import CHANCE, OVER, IllegalMove, Rng

WAYS = ["front", "front rotated", "back", "back rotated"]
EXAMPLE_DEAL = [f"{place} {card} front" for place, card in EXAMPLE_TABLE.items()]


def lying(position, place):
    return next(
        f"{laid.card} {laid.way}" for laid in position.view().diamond if laid.place == place
    )


def told(effects):
    return [(effect.seat, effect.text, effect.points) for effect in effects]


def test_the_set_up_deals_each_place_from_its_own_cards():
    position = undealt()
    assert position.legal == ["b1 s1 front", "b1 s2 front", "b1 s3 front", "b1 s4 front"]

    position.play("b1 s3 front", "b2 s1 front")
    assert position.legal == [f"c1 t{n} {way}" for n in range(1, 11) for way in WAYS]

    position.play("c1 t10 back rotated", "c2 t1 front", "c3 t2 back")
    assert position.legal == [f"d1 red-mid-point {way}" for way in WAYS]


def test_the_set_up_leaves_two_tracks_aside_and_red_to_move():
    position = undealt().play(*EXAMPLE_DEAL[:-1])
    assert position.to_move == CHANCE
    effects = position.effects(EXAMPLE_DEAL[-1])

    position.play(EXAMPLE_DEAL[-1])

    assert [e.text for e in effects] == ["Dealt s4 front to f2", "Left t9 aside", "Left t10 aside"]
    assert (position.to_move, position.view().aside, position.view().banned) == (
        RED,
        ["t9", "t10"],
        "",
    )


@pytest.mark.parametrize(
    ("move", "ways_after"),
    [
        ("rotate c2", ["front rotated", "front", "back rotated", "back"]),
        ("flip c2 horizontal", ["back", "back rotated", "front", "front rotated"]),
        ("flip c2 vertical", ["back rotated", "back", "front rotated", "front"]),
    ],
)
def test_turning_a_card_and_what_the_components_foretell(move, ways_after):
    played = [lying(overland_route(c2=f"t2 {way}").play(move), "c2") for way in WAYS]
    field = "after_rotate" if move == "rotate c2" else f"after_{move.split()[2]}_flip"

    assert played == [f"t2 {way}" for way in ways_after]
    assert [getattr(way, field) for way in OVERLAND_ROUTE.components().ways] == ways_after


def test_a_rotation_swaps_parallel_segments_but_not_crossing_ones():
    t3 = next(card for card in OVERLAND_ROUTE.components().cards if card.name == "t3")

    assert [t3.faces[way].code for way in WAYS] == ["=rb", "=br", "xrb", "xrb"]


def test_a_replaced_starting_track_is_set_aside_and_may_be_laid_anywhere():
    position = overland_route().play("replace b1 t9 back rotated")
    assert (lying(position, "b1"), position.view().aside) == ("t9 back rotated", ["s1", "t10"])

    position.play("replace d2 s1 back")

    assert (lying(position, "d2"), position.view().aside) == ("s1 back", ["t4", "t10"])


def test_a_move_that_changes_no_track_protects_its_card_for_one_turn():
    position = overland_route()
    assert told(position.effects("rotate c2")) == [(RED, "keeps c2 as =bb", 0)]

    assert not any(" c2" in move for move in position.play("rotate c2").legal)
    assert "rotate c2" in position.play("rotate e2").legal


def test_the_railway_fails_after_sixty_moves():
    position = overland_route().play(*["rotate c2", "rotate e2"] * 29, "rotate c2")
    assert position.to_move == BLACK
    assert position.effects("rotate e2")[-1].detail.failed_after == 60

    position.play("rotate e2")

    assert (position.to_move, position.legal, result(position)) == (OVER, [], ([], [0, 0]))
    assert position.state.end_reason() == "railway-failed"


def test_the_sixtieth_move_may_complete_a_route():
    position = overland_route(58).play("flip b1 horizontal", "replace f1 t10 front")

    assert result(position) == ([BLACK], [2, 3])
    assert position.state.end_reason() == "route-completed"


def test_a_route_may_double_back_and_scores_both_segments_of_a_card():
    """The loop on e2 sends it back west, and the loop on c2 east again, across its own path."""
    west = {"b1": "s3", "b2": "t8 back", "c2": "s2", "c3": "t2", "d3": "t3 back"}
    position = overland_route(**west, e2="s1", e3="t7", f1="s4", f2="t9")

    position.play("flip f2 horizontal")

    assert routes(position) == ["b2 c3 d3 e2 d2 c2 d3 e3 f2"]
    # Red has e2, d2, e3 and one segment of d3.
    assert result(position) == ([BLACK], [4, 5])


def test_the_effects_say_why_a_route_scored():
    position = overland_route(b1="s3 back", c1="t5 back", e1="t6 back", f1="s4", d3="t1", f2="s1")

    assert told(position.effects("flip f1 horizontal")) == [
        (RED, "changes f1 from ubb to xbr", 0),
        (None, "Completed the route b1-c1-d1-e1-f1", 0),
        (RED, "scores 2 for red track (c1, d1)", 2),
        (RED, "scores 2 for red's mid-point (d1)", 2),
        (BLACK, "scores 3 for black track (b1, e1, f1)", 3),
    ]


@pytest.mark.parametrize(
    ("move", "rule"),
    [
        ("pass", "there is no pass"),
        ("", "is no move: rotate, flip or replace"),
        ("b1 s1 front", "'b1' is no move"),
        ("rotate", "write it as: rotate PLACE"),
        ("rotate c2 twice", "write it as: rotate PLACE"),
        ("flip c2", "horizontal, or flip PLACE vertical"),
        ("flip c2 diagonal", "horizontal, or flip PLACE vertical"),
        ("replace c2", "write it as: replace PLACE CARD front"),
        ("replace c2 t9", "write it as: replace PLACE CARD front"),
        ("replace c2 t9 rotated", "write it as: replace PLACE CARD front"),
        ("rotate c4", "'c4' is not a place"),
        ("rotate a1", "a1 is San Francisco, which never changes"),
        ("replace g1 t9 front", "g1 is Council Bluffs, which never changes"),
        ("rotate e2", "your opponent has just changed e2"),
        ("flip e2 vertical", "your opponent has just changed e2"),
        ("replace e2 t9 back", "your opponent has just changed e2"),
        ("replace d1 t9 front", "d1 is a mid-point"),
        ("replace d4 t9 front", "d4 is a mid-point"),
        ("replace c2 t1 front", "set aside, t9 or t10, not 't1'"),
        ("replace c2 t2 back", "set aside, t9 or t10, not 't2'"),
        ("replace c2 t11 front", "set aside, t9 or t10, not 't11'"),
    ],
)
def test_a_error_names_the_rule(move, rule):
    position = overland_route().play("rotate e2")

    with pytest.raises(IllegalMove, match=rule):
        position.play(move)


@pytest.mark.parametrize("seed", range(40))
def test_every_position_keeps_its_cards_tells_its_points_and_survives_observation(seed):
    game, position, rng = OVERLAND_ROUTE, undealt(), Rng(seed)
    tracks = [f"s{n}" for n in range(1, 5)] + [f"t{n}" for n in range(1, 11)]
    points = Counter()
    while position.to_move != OVER:
        action = position.state.random_action(rng)
        for effect in game.effects(position.state, action, None):
            points[effect.seat] += effect.points
        position.state.apply(action)

        assert game.pieces(position.state) == Counter([*tracks, "red-mid-point", "black-mid-point"])
        assert position.scores == [points[RED], points[BLACK]]
        if position.to_move != CHANCE:
            rebuilt = game.from_observation(position.view(RED))
            assert game.observe(rebuilt, BLACK) == position.view()
            assert rebuilt.legal_actions() == position.state.legal_actions()
            assert (rebuilt.winners(), rebuilt.scores()) == result(position)


def test_random_actions_are_the_legal_ones_and_equally_likely():
    state, rng = overland_route().play("rotate c2").state, Rng(1)

    counts = Counter(state.random_action(rng) for _ in range(127 * 400))

    assert set(counts) == set(state.legal_actions())
    assert all(300 < count < 500 for count in counts.values())
