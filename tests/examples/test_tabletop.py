"""Worked examples of the three games that are built on zones."""

import pytest

from examples.tabletop.hedgerow import Hedgerow
from examples.tabletop.night_market import NightMarket
from examples.tabletop.tailwind import CARDS, Tailwind
from turnfold_ai import check_game
from turnfold_ai.models.vocabulary import find_vocabulary


def after(game, *texts):
    state = game.start(game.min_players, {})
    for text in texts:
        state.apply(game.parse_move(state, text))
    return state


@pytest.mark.slow
@pytest.mark.parametrize("kind", [Hedgerow, NightMarket, Tailwind])
def test_the_example_conforms(kind):
    game = kind()
    game.max_players = game.min_players

    check_game(game, games=1)


def test_a_hare_gains_by_clover_and_loses_by_a_fox():
    hands = "clover", "hare", "oak", "fox", "oak", "pond"
    moves = "lay clover a1", "oak", "lay oak a2", "oak", "lay oak a3", "oak", "lay fox b2", "oak"

    assert after(Hedgerow(), *hands, *moves, "lay hare b1").scores() == [1 + 3 - 2, 0]


def test_a_sieve_draws_as_many_cards_as_were_discarded():
    hands = "sieve", "puddle", "puddle", "token", "token", *["token"] * 5
    moves = "play sieve", "discard puddle", "discard puddle", "done", "token", "token", "cash in"

    assert after(NightMarket(), *hands, *moves).coins == 1 + 4


@pytest.mark.parametrize(
    ("reply", "cards"), [(["show goose", "token"], 6), (["give way", "discard token"], 4)]
)
def test_a_heckled_rival_answers_out_of_turn(reply, cards):
    game = NightMarket()
    state = after(game, *["token"] * 10)
    state.hands[0].gain("heckler", state.market)
    state.hands[1].give("token", state.ashes)
    state.hands[1].gain("goose", state.market)

    state.apply(game.parse_move(state, "play heckler"))
    assert state.to_move() == 1
    for text in reply:
        state.apply(game.parse_move(state, text))

    assert (len(state.hands[1]), state.to_move()) == (cards, 0)


def test_passed_cards_are_known_to_the_pair_alone_and_a_trump_takes_the_trick():
    game, suits = Tailwind(), ("sun", "moon", "leaf", "wave")
    passes = [f"pass {suit} {rank}" for suit in suits for rank in (1, 2)]
    trick = "play sun 7", "play moon 3", "play sun 1", "play wave 7"

    state = after(game, "moon", *CARDS, *passes, *["bid 2"] * 4, *trick)

    assert [game.observe(state, seat)["hands"][2][0] for seat in (0, 1)] == ["sun 2", "?"]
    assert (state.tricks, state.to_move()) == ([0, 1, 0, 0], 1)
    assert "no sun" in game.observe(state, 0)["_counts"]["hands"][3]


@pytest.mark.slow
def test_a_model_is_told_of_suits_and_of_nothing_that_is_only_drawn():
    features = find_vocabulary(Tailwind(), [4], {}).features

    assert (("_counts", "hands", "+0"), "has", "sun") in features
    assert (("_counts", "hands", "+1"), "has", "no sun") in features
    assert "_table" not in {path[0] for path, _, _ in features}
