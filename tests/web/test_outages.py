"""An action that cannot be sent is plainly pending and can be withdrawn, or it is dropped."""

import pytest
from playwright.sync_api import expect

from tests.support.servers import BACKEND_TOKEN
from tests.web.cuts import cut_off
from tests.web.matches import Seating, may, player_id_of, reach

pytestmark = pytest.mark.slow


def test_a_closed_resignation_is_dropped_and_a_stalled_move_is_withdrawn(url, client, visit):
    visitor = visit(url, phone=True, socket=False)
    match, view = reach(client, visitor, "overland-route", may("rotate"))

    with cut_off(visitor, "ResignMatch"):
        visitor.open_menu("Resign")
        visitor.press("Yes, resign", "Close")
    with cut_off(visitor, "SubmitMove"):
        visitor.play("Change b1", "Rotate")
        visitor.sees("Still sending: Rotate b1")
        visitor.inspect()
        visitor.press("Withdraw")
        visitor.sees("It will not be sent again")
    visitor.play("Change b2", "Rotate")

    assert match.move_after(view) == "rotate b2"
    visitor.sees("Blue is to move")


def test_a_sign_out_that_failed_stays_undone_unless_only_its_reply_was_lost(url, client, visit):
    visitor = visit(url, expects_failed_calls=True)
    Seating(client, visitor, "oregon")
    first = visitor.token

    def token_after_a_failure(**cut):
        with cut_off(visitor, "ReplaceGuestToken", **cut):
            visitor.press("You", "Sign out other devices", "Yes, sign them out")
            visitor.sees("not answering")
        visitor.page.reload()
        visitor.sees("Your turn")
        return visitor.token

    assert token_after_a_failure() == first
    second = token_after_a_failure(arrives=True)
    assert second != first
    assert player_id_of(second) == player_id_of(first)


def test_a_start_that_is_cut_at_each_call_makes_one_match(url, client, visit):
    visitor = visit(url, phone=True, expects_failed_calls=True)

    with cut_off(visitor, "CreateMatch", arrives=True):
        visitor.start_match("Oregon", "me", "easy")
        visitor.sees("not answering")
    with cut_off(visitor, "JoinMatch"):
        visitor.press("Start")
        visitor.sees("Take your seat to go on")
    expect(visitor.button("Cancel the match")).to_be_visible()
    visitor.inspect()
    visitor.press("Take a seat")

    visitor.sees("Your turn.")
    assert len(list(client.list_matches(token=BACKEND_TOKEN))) == 1
