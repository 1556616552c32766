"""The worked examples of docs/games/oregon.md, by number."""

import pytest

from tests.engine.games.oregon.positions import BLUE, GREEN, RED, finish_turn, oregon, take_any_turn
from turnfold_engine import CHANCE, OVER, IllegalMove


def test_1_two_cards_name_two_sections_less_their_water():
    spaces = {move.split()[1] for move in oregon("wagon bison").legal}

    assert spaces == {"a3", "a4", "b4", "c4", "d1", "e1", "f1", "d2", "e2", "f2"}


def test_2_a_farmer_earns_from_every_building_next_to_it():
    position = oregon("bison bison", buildings={"e3": "harbor", "g4": "post-office"})

    assert position.play("farmer f4 bison bison").scores == [4 + 3, 0]


def test_3_a_church_pays_a_new_farmer_for_all_around_it():
    position = oregon("eagle settler", buildings={"k6": "church"}, farmers=["k5", "j5"])

    assert position.play("farmer l5 eagle settler").scores == [3, 0]


def test_4_a_new_church_pays_every_farmer_next_to_it():
    position = oregon("church eagle", turn=BLUE, farmers=["j5 k5", "l5"])

    assert position.play("build church k6 eagle").scores == [3 + 3, 3]


def test_5_a_group_is_joined_by_edges_and_scores_once():
    def red_with(farmers, hand):
        return oregon(hand, farmers=[farmers])

    assert red_with("f3 f4", "bison settler").play("farmer f5 bison settler").scores[RED] == 5
    assert red_with("f3 f4", "settler settler").play("farmer g5 settler settler").scores[RED] == 0
    assert red_with("f3 f4 f5", "bison settler").play("farmer e5 bison settler").scores[RED] == 0


def test_6_joining_two_pairs_earns_five_once():
    position = oregon("wagon wagon", farmers=["a1 b1 d1 e1"])

    assert position.play("farmer c1 wagon wagon").scores[RED] == 5


def test_7_a_warehouse_gives_back_the_joker_that_paid_for_the_farmer():
    position = oregon("wagon", buildings={"b1": "warehouse"}, mine={"joker": True})

    position.play("farmer a1 wagon joker").draw_anything()

    assert position.scores[RED] == 1
    assert position.view().players[RED].joker


def test_8_mine_tiles_are_drawn_from_the_builder_on_and_stay_secret():
    position = oregon("gold-mine bison", turn=BLUE, farmers=["f2 d1", "d2"])

    position.play("build gold-mine e2 bison")
    assert position.to_move == CHANCE
    position.play("gold 3", "gold 4", "gold 5").draw_anything()

    assert list(position.view(BLUE).players[BLUE].gold_values) == [3]
    assert list(position.view(RED).players[RED].gold_values) == [4, 5]
    assert position.scores == [0, 0]


def test_9_a_harbor_may_touch_water_by_a_corner():
    position = oregon("harbor bison")

    assert "build harbor e5 bison" in position.legal
    with pytest.raises(IllegalMove, match="f5 is not next to water"):
        position.play("build harbor f5 bison")


def test_10_the_round_of_the_last_farmer_is_finished():
    position = oregon("wagon wagon", players=3, turn=BLUE, mine={"farmers_left": 1})

    finish_turn(position.play("farmer a1 wagon wagon"))
    assert position.to_move == GREEN

    assert take_any_turn(position).to_move == OVER
    assert position.state.end_reason() == "last-farmer"
