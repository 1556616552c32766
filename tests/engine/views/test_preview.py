from itertools import pairwise

import pytest
from msgspec.structs import replace

from examples.high_card import HighCard
from examples.simultaneous.auction import Auction
from tests.support.matches import after_move, played_match, started_match
from turnfold_engine import Rng
from turnfold_engine.match.events import Moved
from turnfold_engine.rules.registry import Registry
from turnfold_engine.views.event_view import event_view
from turnfold_engine.views.match_view import match_view
from turnfold_engine.views.preview import preview

GAMES = ["oregon", "cinque-terre", "overland-route"]


def each_move(game, number):
    """Of a random match: the match, the move, and the match just after that event."""
    for before, after in pairwise(played_match(game, number=number)):
        if isinstance(after.event, Moved):
            yield before, after.event.move, after


@pytest.mark.parametrize("game", GAMES)
def test_all_that_a_preview_says_comes_true(game):
    previewed_points = scored_points = 0
    for before, move, after in each_move(game, 1):
        seat = before.to_move
        said = preview(before, seat, move)

        happened = [
            (effect.seat, effect.text, effect.points)
            for viewer in (seat, None)
            for effect in event_view(before, after, viewer).effects
        ]
        assert all((one.seat, one.text, one.points) in happened for one in said.effects)
        assert not said.HasField("state") or said.state == match_view(after, seat).state
        assert after.to_move is None or not said.ends_game
        if after.to_move is not None:
            previewed_points += sum(effect.points for effect in said.effects)
            scored_points += sum(after.state.scores()) - sum(before.state.scores())
    assert previewed_points == scored_points


@pytest.mark.parametrize("game", GAMES[:2])
def test_a_preview_is_the_same_whatever_is_hidden(game):
    differing = 0
    for before, move, _ in each_move(game, 2):
        seat, other = before.to_move, before.state.clone()
        other.redeal(seat, Rng(before.seq))
        differing += len({str(before.game.observe(s, 1 - seat)) for s in (other, before.state)}) > 1

        assert preview(replace(before, state=other), seat, move) == preview(before, seat, move)
    assert differing > 20


def test_a_mine_promises_a_tile_and_not_its_worth():
    said = [
        effect.text
        for before, move, _ in each_move("oregon", 3)
        for effect in preview(before, before.to_move, move).effects
    ]

    assert {"draws a gold tile", "draws a coal tile"} & set(said)
    assert not [text for text in said if " tile worth" in text]


def test_a_move_that_would_show_a_hidden_card_or_is_sealed_has_no_preview():
    games = Registry([HighCard(), Auction()])
    showdown = after_move(started_match("high-card", games=games)[-1], "keep")[-1]

    assert not preview(showdown, 1, "keep").ListFields()
    assert not preview(started_match("auction", games=games)[-1], 1, "bid 3").ListFields()
