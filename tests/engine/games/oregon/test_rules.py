"""The clauses of Oregon's rules that no worked example covers."""

from collections import Counter

import pytest

from tests.engine.games.oregon.positions import (
    BLUE,
    OREGON,
    RED,
    finish_turn,
    oregon,
    take_any_turn,
)
from tests.support.positions import Position
from turnfold_engine import CHANCE, OVER, IllegalMove, Rng

BOTH_TOKENS = {"joker": True, "extra_turn": True}


def test_the_deal_and_the_start_tiles():
    position = Position(OREGON, OREGON.start(2, {}))

    position.play("wagon", "wagon", "eagle", "church", "start station")
    position.play("bison", "bison", "bison", "harbor")
    assert "start station" not in position.legal
    position.play("start harbor", "start station a5", "start harbor a1")

    assert position.to_move == RED
    assert list(position.view(RED).players[RED].hand) == ["wagon", "wagon", "eagle", "church"]
    assert dict(position.view().buildings) == {"a5": "station", "a1": "harbor"}
    assert set(position.view().stacks.values()) == {4}


def test_an_active_extra_turn_is_asked_about_even_with_nothing_to_place():
    position = oregon("wagon wagon", mine={"extra_turn": True}).play("farmer a1 wagon wagon")

    assert (position.to_move, position.legal) == (RED, ["end"])


def test_a_station_gives_no_second_extra_turn_in_one_turn():
    position = oregon("wagon wagon wagon settler", buildings={"b5": "station"}, mine=BOTH_TOKENS)

    position.play("farmer a1 wagon wagon", "extra", "farmer a5 wagon settler").draw_anything()

    assert position.legal == ["draw landscape", "draw building"]
    assert position.view().players[RED].extra_turn


def test_missing_kinds_are_drawn_unasked_and_landscape_first():
    position = oregon("wagon wagon").play("farmer a1 wagon wagon")

    assert "eagle" in position.legal
    assert "church" in position.play("eagle").legal
    assert position.play("church").legal == ["draw landscape", "draw building"]


def test_a_card_whose_stack_is_empty_leaves_the_game_from_the_hand_or_the_deck():
    position = oregon("wagon wagon eagle church", stacks={"church": 0})

    position.play("farmer a1 wagon wagon", "church")
    assert position.to_move == CHANCE
    position.play("harbor")

    assert dict(position.view().removed) == {"church": 2}
    assert list(position.view(RED).players[RED].hand) == ["eagle", "harbor"]


def test_with_no_building_card_left_a_landscape_card_is_drawn():
    gone = {"harbor": 3, "church": 3, "warehouse": 3, "station": 3, "coal-mine": 3, "gold-mine": 3}
    position = oregon("wagon wagon eagle", removed=gone | {"post-office": 2})

    position.play("farmer a1 wagon wagon")

    assert set(position.legal) <= {"wagon", "bison", "settler", "eagle", "campfire"}


def test_an_empty_deck_takes_back_its_discard_pile():
    discards = {"wagon": 8, "bison": 10, "settler": 10, "eagle": 10, "campfire": 7}
    position = oregon("wagon wagon church", discards=discards).play("farmer a1 wagon wagon")

    assert Counter(position.legal) == discards | {"wagon": 10}


def test_an_empty_mine_supply_gives_nothing():
    position = oregon(
        "bison wagon eagle church", buildings={"e2": "coal-mine"}, mine={"coal_tiles": 21}
    )

    position.play("farmer d1 bison wagon")

    assert position.to_move == RED
    assert position.view().players[RED].coal_tiles == 21


def test_a_pass_shows_the_hand_and_offers_no_extra_turn():
    position = oregon("settler coal-mine", farmers=["h10 j6"], mine={"extra_turn": True})

    assert position.legal == ["pass"]
    assert [e.text for e in position.effects("pass")] == ["discards settler", "discards coal-mine"]
    assert position.play("pass").to_move == CHANCE


@pytest.mark.parametrize(("passes_before", "to_move"), [(4, RED), (5, OVER)])
def test_three_rounds_of_passes_end_the_game(passes_before, to_move):
    position = oregon("settler coal-mine", turn=BLUE, farmers=["h10 j6"], passes=passes_before)

    assert finish_turn(position.play("pass")).to_move == to_move


def test_as_many_empty_stacks_as_players_end_the_game():
    position = oregon("church wagon", stacks={"church": 1, "harbor": 0})

    take_any_turn(finish_turn(position.play("build church a1 wagon")))

    assert (position.to_move, position.state.end_reason()) == (OVER, "empty-stacks")


def test_mine_tiles_count_at_the_end():
    position = oregon(
        "bison wagon", turn=BLUE, buildings={"e2": "gold-mine"}, mine={"farmers_left": 1}
    )

    finish_turn(position.play("farmer d1 bison wagon", "gold 4"))

    assert (position.scores, position.state.winners()) == ([0, 4], [BLUE])
    assert list(position.view(RED).players[BLUE].gold_values) == [4]


@pytest.mark.parametrize(("reds", "winners"), [("", [BLUE]), ("o1", [RED, BLUE]), ("o1 o3", [RED])])
def test_a_tie_goes_to_the_most_farmers_and_then_is_shared(reds, winners):
    position = oregon("wagon wagon", turn=BLUE, farmers=[reds], ending="empty-stacks")

    finish_turn(position.play("farmer a1 wagon wagon"))

    assert position.state.winners() == winners


@pytest.mark.parametrize(
    ("typed", "canonical"),
    [
        ("  FARMER\tC4  Wagon bison\r\n", "farmer c4 wagon bison"),
        ("farmer c4 bison wagon", "farmer c4 wagon bison"),
        ("farmer c4 bison joker", "farmer c4 joker bison"),
        ("farmer a1 joker wagon", "farmer a1 wagon joker"),
        ("build post office a1 wagon", "build post-office a1 wagon"),
    ],
)
def test_other_spellings_give_the_canonical_move(typed, canonical):
    position = oregon("wagon bison post-office", mine=BOTH_TOKENS)

    assert OREGON.action_text(position.state, position.action(typed)) == canonical


@pytest.mark.parametrize(
    ("move", "rule"),
    [
        ("farmer b3 wagon bison", "b3 is water, and a farmer must stand on land"),
        ("farmer a4 wagon bison", "a4 is not empty: a farmer stands there"),
        ("farmer p1 wagon bison", "the map runs from a1 to o10"),
        ("farmer o10 wagon bison", "costs campfire, its column, and campfire, its row"),
        ("farmer a1 wagon wagon", "you hold only one wagon card"),
        ("farmer c4 joker bison", "your joker is inactive"),
        ("farmer c4 joker joker", "the joker stands for one card only"),
        ("farmer c4", "farmer SPACE COLUMN-CARD ROW-CARD"),
        ("build harbor a1 wagon", "you hold no harbor card"),
        ("build church a1 wagon", "the church stack is empty"),
        ("build station a1 wagon", "a1 is plain, and a station must stand on railway"),
        ("build station o10 wagon", "a building on o10 costs campfire"),
        ("build castle a1 wagon", "the buildings are post-office"),
        ("pass", "only a player who can place nothing may pass"),
        ("extra", "extra is not possible now"),
        ("", "is no move"),
    ],
)
def test_an_illegal_move_is_rejected_with_its_rule(move, rule):
    position = oregon("wagon bison station church", farmers=["a4"], stacks={"church": 0})

    with pytest.raises(IllegalMove, match=rule):
        position.play(move)


def test_effects_say_why_a_move_scored():
    position = oregon(
        "bison", buildings={"e3": "harbor", "g4": "warehouse"}, farmers=["f5 f6"], mine=BOTH_TOKENS
    )

    assert [effect.text for effect in position.effects("farmer f4 bison joker")] == [
        "earns 4 from the harbor on e3",
        "earns 1 from the warehouse on g4",
        "gets the joker back",
        "earns 5 for a new group of three",
    ]


def test_the_fast_random_placement_is_uniform_over_the_legal_ones():
    position, rng = oregon("wagon bison station", mine=BOTH_TOKENS), Rng(1)
    legal = position.state.legal_actions()

    counts = Counter(position.state.random_action(rng) for _ in range(1000 * len(legal)))

    assert set(counts) == set(legal)
    # Five standard deviations either way.
    assert 840 < min(counts.values()) <= max(counts.values()) < 1160
