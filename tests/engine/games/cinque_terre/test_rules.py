"""The clauses of Cinque Terre's rules that no worked example covers."""

import pytest

from tests.engine.games.cinque_terre.positions import (
    BLUE,
    CINQUE_TERRE,
    RED,
    cinque_terre,
    new_game,
    player,
    told,
)
from tests.engine.games.cinque_terre.reference import ORDERS, PRODUCE
from turnfold_engine import CHANCE, OVER, IllegalMove, Rng

MEETS_ORDER_1 = {"monterosso": "garlic", "vernazza": "mushrooms"}
FULL_ROW = "lemons " * 8


@pytest.mark.parametrize(("players", "cubes"), [(2, 13), (3, 14), (4, 15), (5, 16)])
def test_the_set_up(players, cubes):
    view = new_game(players, public_orders=players).draw_anything().view()

    assert [len(field.supply) for field in view.fields] == [3, 2, 3]
    assert {left for field in view.fields for left in field.supply.values()} == {cubes}
    assert [len(village.dice) for village in view.villages] == [4, 3, 2, 3, 4]
    assert [seat.hand_size for seat in view.players] == [4] * players
    assert (len(view.face_up_cards), view.deck) == (4, 80 - 4 * players - 4)
    assert (len(view.face_up_orders), view.order_deck) == (players, 80 - players)


def test_every_order_has_the_face_that_the_rules_give_it():
    assert {
        order.number: (order.lire, {(part.village, part.produce) for part in order.parts})
        for order in CINQUE_TERRE.components().orders
    } == ORDERS


def test_a_place_stands_for_its_distance():
    position = cinque_terre(player("south"))

    assert position.action("move Vernazza") == position.action("move 4")


def test_a_third_take_closes_the_turn_once_the_card_is_replaced():
    position = cinque_terre(player()).play("move 1", "move 1", "take lemons")

    assert position.to_move == CHANCE
    assert position.play("card garlic").to_move == BLUE


def test_a_third_harvest_may_go_on_and_always_waits_for_end():
    position = cinque_terre(player(hand="olives olives")).play("move 4", "move 4", "harvest olives")

    assert position.legal == ["harvest olives", "end"]
    assert position.play("harvest olives").legal == ["end"]


def test_an_empty_deck_takes_back_the_discards():
    position = cinque_terre(player(), player(hand_size=74), discards=["olives", "olives"])

    assert told(position, "take deck") == ["The discard pile is shuffled to make a new deck"]
    assert position.play("take deck").legal == ["card olives", "card olives"]


def test_gaps_stay_until_a_take_finds_cards_to_fill_them():
    position = cinque_terre(player(hand="grapes grapes"), player(hand_size=74))

    position.play("take lemons", "harvest olives with grapes")
    assert position.view().face_up_cards == ["oranges", "tomatoes", "zucchini"]

    position.play("take oranges", "card grapes", "card grapes")
    assert position.view().face_up_cards == ["grapes", "grapes", "tomatoes", "zucchini"]


def test_a_vendor_card_goes_only_to_the_first_to_fill_the_row():
    position = cinque_terre(
        player(rows={"manarola": FULL_ROW}), player(rows={"manarola": FULL_ROW})
    )

    assert told(position, "end") == ["earns 10 as the Most Popular Vendor of Manarola"]
    assert position.play("end", "end", "end").scores == [10, 0]


def test_a_shown_order_fills_the_gap_and_a_kept_one_is_replaced():
    def after(*answers):
        position = cinque_terre(player(rows=MEETS_ORDER_1)).play("end", "order 9", *answers)
        view = position.view(RED)
        return view.face_up_orders[0], view.players[RED].private_orders, position.to_move

    assert after("show") == (9, [], BLUE)
    assert after("keep", "order 10") == (10, [9], BLUE)


def test_private_orders_do_not_count_towards_the_end():
    red = player(public_orders=[2, 3, 4, 5], private_orders=[6])

    assert cinque_terre(red).play("end").view().ending == ""


def test_two_kinds_gone_trigger_the_end():
    position = cinque_terre(player(hand="olives"), supply={"grapes": 0, "olives": 1})

    assert position.play("end", "end").view().ending == ""
    assert position.play("harvest olives", "end").view().ending == "produce-gone"


def test_the_end_is_triggered_once():
    blue = player(rows=MEETS_ORDER_1, public_orders=[2, 3, 4, 5])
    position = cinque_terre(player(), blue, supply={"grapes": 0, "olives": 0})

    position.play("end", "end", "order 9", "show", "end")

    assert (position.to_move, position.state.end_reason()) == (OVER, "produce-gone")


def test_one_more_round_follows_the_60th():
    position = cinque_terre(player(), round=60)

    assert position.play("end", "end", "end").to_move == BLUE
    assert position.play("end").to_move == OVER
    assert position.state.end_reason() == "round-limit"


def test_a_met_starting_order_adds_25():
    villages = ["monterosso", "vernazza", "corniglia", "manarola", "riomaggiore"]
    red = player(rows=dict(zip(villages, PRODUCE[:5], strict=True)), starting_order=81)
    position = cinque_terre(red, ending="round-limit", turns_left=1)

    assert position.scores == [0, 0]
    assert position.play("end").scores == [25, -15]


@pytest.mark.parametrize(("blues_orders", "winners"), [([2], [BLUE]), ([], [RED, BLUE])])
def test_a_tie_goes_to_the_most_cards_and_is_then_shared(blues_orders, winners):
    blue = player(lire=30, public_orders=blues_orders)
    position = cinque_terre(player(lire=30), blue, ending="round-limit", turns_left=1)

    assert position.play("end").state.winners() == winners


@pytest.mark.parametrize(
    ("red", "moves", "rule"),
    [
        (player(), ["dance"], "'dance' is no move"),
        (player(), ["keep"], "keep is not possible now"),
        (player(), ["end now"], "write it as: end"),
        (player(), ["take"], "write it as: take CARD"),
        (player(), ["take figs"], "the kinds of produce are"),
        (player(), ["take garlic"], "no garlic card is face up"),
        (player(hand_size=76), ["take deck"], "both empty"),
        (player(), ["move 0"], "1 to 4 spaces"),
        (player(), ["move 5"], "1 to 4 spaces"),
        (player(), ["move north"], "already at the north field"),
        (player(), ["move vernazza"], "Vernazza is 6 spaces ahead"),
        (player("vernazza"), ["harvest olives"], "you harvest at a field"),
        (player(cart="olives " * 4), ["harvest olives"], "cart is full"),
        (player(), ["harvest olives grapes"], "write it as: harvest PRODUCE"),
        (player(hand="grapes"), ["harvest grapes"], "the field for grapes is middle"),
        (player(hand="garlic"), ["harvest garlic"], "supply of garlic is gone"),
        (player(), ["harvest olives"], "you hold no olives card"),
        (player(hand="grapes"), ["harvest olives with grapes"], "only one grapes card"),
        (player(hand="olives olives"), ["harvest olives with olives"], "of another kind"),
        (player(cart="olives"), ["sell olives"], "you sell in a village"),
        (player("vernazza"), ["sell olives"], "your cart holds no olives"),
        (
            player("vernazza", cart="olives", rows={"vernazza": FULL_ROW}),
            ["sell olives"],
            "is full",
        ),
        (player(cart="olives"), ["move 2", "move 2", "sell olives", "move 1"], "three actions"),
    ],
)
def test_a_error_names_the_rule(red, moves, rule):
    position = cinque_terre(red, supply={"garlic": 0}).play(*moves[:-1])

    with pytest.raises(IllegalMove, match=rule):
        position.play(moves[-1])


def test_a_cart_starts_on_a_field():
    with pytest.raises(IllegalMove, match="starts on a field"):
        new_game(2).draw_anything().play("start vernazza")


@pytest.mark.parametrize(
    ("move", "rule"),
    [
        ("claim 2", "face-up orders are 1, 12, 17"),
        ("claim 17", "sold no mushrooms in Manarola"),
        ("end", "choose one of the orders"),
    ],
)
def test_a_claim_must_be_of_a_face_up_order_that_is_met(move, rule):
    red = player(rows=MEETS_ORDER_1 | {"corniglia": "tomatoes"})
    position = cinque_terre(red, face_up_orders=[1, 12, 17]).play("end")

    with pytest.raises(IllegalMove, match=rule):
        position.play(move)


def test_a_card_from_the_deck_is_told_to_its_taker_alone():
    position = cinque_terre(player()).play("take deck")

    assert told(position, "card olives", RED) == ["draws olives"]
    for viewer in (BLUE, None):
        assert position.effects("card olives", viewer) == position.effects("card garlic", viewer)


def test_a_drawn_order_is_secret_until_it_is_shown():
    def position():
        return cinque_terre(player(rows=MEETS_ORDER_1)).play("end")

    one, other = position().play("order 9"), position().play("order 50")

    assert one.view(RED).drawn_order == 9
    for viewer in (BLUE, None):
        assert position().effects("order 9", viewer) == position().effects("order 50", viewer)
        assert one.view(viewer) == other.view(viewer)
        assert one.effects("keep", viewer) == other.effects("keep", viewer)
        assert one.effects("show", viewer)[0].detail.order_turned_up == 9


def test_spent_cards_count_first_against_those_seen():
    position = cinque_terre(player(hand="lemons")).play("take lemons", "card garlic")
    assert position.view(BLUE).players[RED].seen_cards == ["lemons"]

    seen = position.play("harvest lemons").view(BLUE).players[RED]

    assert (seen.hand_size, seen.seen_cards, seen.hand) == (1, [], [])


def test_a_redeal_keeps_seen_cards_and_shuffles_the_secrets():
    red = player(hand="olives garlic", seen_cards=["olives"], private_orders=[9])
    deals = []
    for seed in range(20):
        position = cinque_terre(red)
        position.state.redeal(BLUE, Rng(seed))
        deals.append(position.view(RED).players[RED])

    assert all("olives" in deal.hand and len(deal.hand) == 2 for deal in deals)
    for secret in ("hand", "private_orders", "starting_order"):
        assert len({str(getattr(deal, secret)) for deal in deals}) > 1
