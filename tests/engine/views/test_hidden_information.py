"""Change an opponent's hidden cards: nothing that a seat receives may change, hashes apart."""

import pytest
from msgspec.structs import replace

from tests.support.matches import after_move, played_match
from turnfold_engine import Rng
from turnfold_engine.match.fold import fold
from turnfold_engine.rules.errors import RequestError
from turnfold_engine.views.event_view import event_view
from turnfold_engine.views.match_view import match_view
from turnfold_engine.views.packing import state_from_view


def received(history, viewer):
    for before, after in zip([None, *history], history, strict=False):
        view = match_view(after, viewer)
        view.ClearField("hash")
        yield view.SerializeToString(deterministic=True)
        yield event_view(before, after, viewer).SerializeToString(deterministic=True)


def rejection_of(match, move):
    with pytest.raises(RequestError) as caught:
        after_move(match, move)
    return str(caught.value)


@pytest.mark.parametrize("number", range(5))
def test_another_opening_hand_for_the_opponent_changes_nothing_from_the_first_event(number):
    real = played_match(number=number, moves=2)
    draws = list(real[2].event.draws)
    draws[5:9] = ["eagle"] * 3 + ["church" if draws[8] != "church" else "harbor"]
    other = [*real[:2], fold(real[1], replace(real[2].event, draws=tuple(draws)))]
    for match in real[3:]:
        other.append(fold(other[-1], match.event))

    for viewer in (0, None):
        assert list(received(other, viewer)) == list(received(real, viewer))
    assert list(received(other, 1)) != list(received(real, 1))
    for move in ("build church b3 eagle", "farmer l7 eagle eagle", "pass"):
        assert rejection_of(other[-1], move) == rejection_of(real[-1], move)


@pytest.mark.slow
@pytest.mark.parametrize("players", [2, 4])
def test_in_every_phase_samples_vary_and_ignore_the_true_cards(players):
    for match in played_match(players=players)[2:-2]:
        seat, game = match.to_move, match.game
        opponent, seen = (seat + 1) % players, game.observe(match.state, seat)
        hands = set()
        for number in range(12):
            from_truth, from_view = (
                match.state.clone(),
                state_from_view(game, match_view(match, seat).state),
            )
            from_truth.redeal(seat, Rng(number))
            from_view.redeal(seat, Rng(number))

            assert game.observe(from_view, seat) == game.observe(from_truth, seat) == seen
            assert game.observe(from_view, opponent) == game.observe(from_truth, opponent)
            hands.add(tuple(game.observe(from_view, opponent).players[opponent].hand))
        assert len(hands) > 1
