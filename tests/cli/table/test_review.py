"""`turnfold replay --review`."""

import json

import pytest

from tests.support.forgery import sealed
from tests.support.matches import after_move, started_match
from tests.support.processes import turnfold
from turnfold_engine.views.match_view import legal_moves

pytestmark = pytest.mark.slow


def wins_at_once(match):
    def wins(move):
        return getattr(after_move(match, move)[-1].event, "winners", ()) == (match.to_move,)

    return [move for move in legal_moves(match.game, match.state) if wins(move)]


@pytest.fixture
def blunder(tmp_path):
    """A record in which red's first move, event 4, lets black win at once."""
    for number in range(100):
        history = started_match("overland-route", number=number)
        for move in ("flip b1 horizontal", "flip b2 horizontal"):
            after = after_move(history[-1], move)
            if wins := wins_at_once(after[-1]):
                history += after + after_move(after[-1], wins[0])
                record = tmp_path / "record.jsonl"
                record.write_bytes(b"".join(sealed([json.loads(m.event_json) for m in history])))
                return record, move
    raise AssertionError("no deal has such a move")


def test_a_review_finds_the_move_that_lost(blunder, open_screen):
    record, move = blunder

    (found,) = json.loads(turnfold("replay", record, "--review", "--json").stdout)["review"]
    screen = open_screen("replay", record, "--review")

    assert (found["seq"], found["seat"]) == (4, 0)
    assert found["played"] == {"move": move, "chance_to_win": 0}
    assert found["best"]["chance_to_win"] > 0.1
    screen.prompt()
    assert f"Next, {move} gives 0% to win; " in screen.reply_to("c")
    assert "The costliest moves" in turnfold("replay", record, "--review").stdout
