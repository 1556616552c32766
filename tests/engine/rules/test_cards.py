"""Who knows what in a CardState, shown on the example that is built on one."""

import pytest

from examples.intrigue.intrigue import Court, Intrigue
from turnfold_ai import check_game
from turnfold_engine import CHANCE, OVER, Rng

GAME = Intrigue()


def draw(state, *cards):
    for card in cards:
        state.apply(next(a for a in state.legal_actions() if GAME.action_text(state, a) == card))


def dealt(*cards):
    """A card for each seat, and then the first seat's second."""
    draw(state := GAME.start(len(cards) - 1, {}), *cards)
    return state


def play(state, move, *draws):
    state.apply(GAME.parse_move(state, move))
    draw(state, *draws)


def hands(state, viewer):
    return [" ".join(hand) for hand in GAME.observe(state, viewer)["hands"]]


def told(state, move, viewer):
    return [one.text for one in GAME.effects(state, GAME.parse_move(state, move), viewer)]


@pytest.mark.slow
def test_the_example_conforms():
    check_game(GAME, games=20)


def test_a_hand_that_was_shown_is_known_to_that_seat_alone_until_the_card_is_played():
    state = dealt("spy", "maid", "queen", "guard")
    assert [told(state, "spy 1", seat) for seat in (0, 2)] == [
        ["shows maid"],
        ["shows a hand in secret"],
    ]

    play(state, "spy 1", "maid")

    assert hands(state, 0) == ["guard", "maid ?", "?"]
    assert hands(state, 2) == ["?", "? ?", "queen"]
    play(state, "maid", "guard")
    # Seat 0 cannot tell which of two maids was played.
    assert hands(state, 0)[1] == "?"


def test_what_is_known_of_a_hand_goes_with_it_in_a_swap():
    state = dealt("spy", "king", "queen", "guard")
    play(state, "spy 2", "maid")

    play(state, "king 2", "guard")

    assert hands(state, 0) == ["guard", "queen", "? ?"]
    assert hands(state, 1) == ["?", "queen", "maid ?"]
    assert hands(state, None) == ["?", "?", "? ?"]


def test_a_determinization_keeps_what_the_seat_knows_and_deals_the_rest():
    play(state := dealt("spy", "king", "queen", "guard"), "spy 2", "maid")
    twins = [state.clone() for _ in range(20)]

    for seed, twin in enumerate(twins):
        twin.redeal(0, Rng(seed))

    assert {(*twin.hands[0], *twin.hands[2]) for twin in twins} == {("guard", "queen")}
    assert len({tuple(twin.hands[1]) for twin in twins}) > 5


def test_the_hands_are_open_once_the_game_is_over():
    play(state := dealt("guard", "king", "maid"), "guard 1 king")

    assert (state.to_move(), state.winners(), hands(state, None)) == (OVER, [0], ["maid", ""])


def test_draws_stop_with_the_deck_and_discards_can_go_back_in():
    state = dealt("guard", "king", "maid")

    state.turn_up(99)
    assert GAME.effects(state, state.legal_actions()[0], None)[0].text == "countess is turned up"
    while state.to_move() == CHANCE:
        state.apply(state.legal_actions()[0])

    assert (len(state.discards), state.cards_left()) == (13, 0)
    state.reshuffle()
    assert (state.discards, state.cards_left()) == ([], 13)


def test_a_move_that_is_not_listed_is_named():
    class Forgetful(Court):
        every_move = ("maid",)

    draw(state := Forgetful(2), "maid", "king", "queen")

    with pytest.raises(ValueError, match="every_move leaves out 'queen'"):
        state.legal_actions()


def test_an_observation_that_is_written_by_hand_gives_its_position():
    seen = GAME.observe(GAME.start(2, {}), None)
    del seen["_table"]

    state = GAME.from_observation(seen | {"hands": [["maid", "spy"], ["?"]], "unseen": ["king"]})

    assert (state.hands, state.cards_left(), state.to_move()) == ([["maid", "spy"], ["king"]], 0, 0)
