"""The worked examples of docs/games/cinque-terre.md, by number."""

from tests.engine.games.cinque_terre.positions import (
    BLUE,
    CINQUE_TERRE,
    GREEN,
    RED,
    cinque_terre,
    player,
    told,
)
from turnfold_engine import OVER


def test_1_the_road_is_a_ring():
    assert cinque_terre(player("south")).play("move 4").view().players[RED].space == "vernazza"
    assert cinque_terre(player("monterosso")).play("move 1").view().players[RED].space == "north"


def test_2_harvests_in_a_row_are_one_action():
    position = cinque_terre(player(hand="olives olives grapes grapes garlic"))

    position.play("harvest olives", "harvest olives", "harvest lemons with grapes")

    view = position.view(RED)
    assert view.actions_left == 2
    assert view.players[RED].cart == ["lemons", "olives", "olives"]
    assert view.players[RED].hand == ["garlic"]


def test_3_a_take_between_harvests_makes_three_actions():
    position = cinque_terre(player(hand="olives olives"))

    position.play("harvest olives", "take deck", "card grapes", "harvest olives")

    assert position.view().actions_left == 0
    assert position.legal == ["end"]


def test_4_a_cube_sells_for_its_die_or_for_1():
    position = cinque_terre(player("vernazza", cart="olives olives lemons"))

    position.play("sell olives", "sell olives", "sell lemons")

    assert position.scores[RED] == 5 + 5 + 1


def test_5_the_faces_of_orders():
    faces = {
        order.number: {(part.produce, part.village) for part in order.parts}
        for order in CINQUE_TERRE.components().orders
    }

    assert faces[1] == {("garlic", "monterosso"), ("mushrooms", "vernazza")}
    assert faces[80] == {
        ("zucchini", "riomaggiore"),
        ("garlic", "vernazza"),
        ("olives", "corniglia"),
    }


def test_6_a_vendor_card_and_one_order_a_turn():
    # Order 17 is garlic in Corniglia and mushrooms in Manarola.
    # Order 14 is oranges in Vernazza and garlic in Corniglia.
    rows = {"corniglia": "lemons " * 7, "manarola": "mushrooms", "vernazza": "oranges"}
    position = cinque_terre(
        player("corniglia", cart="garlic", rows=rows), face_up_orders=[14, 17, 80]
    )

    position.play("sell garlic", "end")
    assert position.legal == ["claim 14", "claim 17"]
    position.play("claim 17", "order 2", "show")
    assert position.scores[RED] == 1 + 12 + 7

    position.play("end", "end")
    assert position.scores[RED] == 1 + 12 + 7 + 7
    assert position.view().players[RED].public_orders == [17, 14]


def test_7_the_final_score():
    # Starting order 81 asks for garlic, grapes, lemons, mushrooms and olives, from Monterosso on.
    rows = {"monterosso": "garlic", "vernazza": "grapes mushrooms", "corniglia": "lemons"}
    red = player(rows=rows, lire=70, private_orders=[1, 80], starting_order=81)
    position = cinque_terre(red, face_up_orders=[2, 3], ending="round-limit", turns_left=1)

    assert told(position, "end", BLUE)[:3] == [
        "earns 7 for private order 1",
        "loses 12 for private order 80 (3 parts missing)",
        "loses 6 for starting order 81 (2 parts missing)",
    ]
    assert position.play("end").scores[RED] == 59


def test_8_everybody_takes_one_more_turn():
    blue = player(
        rows={"monterosso": "garlic", "vernazza": "mushrooms"}, public_orders=[2, 3, 4, 5]
    )
    position = cinque_terre(player(), blue, player(), turn=BLUE)

    position.play("end", "order 6", "show")

    for seat in (GREEN, RED, BLUE):
        assert position.to_move == seat
        position.play("end")
    assert position.to_move == OVER
    assert position.state.end_reason() == "fifth-card"
