"""Rulings, no-shows, and who may cancel."""

import pytest

from tests.support.api import rejected
from tests.support.players import follow, guest, listed, read_until, seated
from tests.support.servers import BACKEND_TOKEN, OPERATOR_TOKEN
from turnfold.v1.match_pb2 import MATCH_STATUS_FINISHED, Clock, Seat
from turnfold_client import Client


def test_a_ruling_reaches_the_players_the_feed_and_the_audit(server, api, pair):
    match_id = seated(api, *pair, clock=Clock(bank_s=60))
    with Client(server.address) as client:
        for _ in range(2):
            more = client.adjust_clock(match_id, 1, 30, OPERATOR_TOKEN, request_id="once")
            view = client.end_match(
                match_id, BACKEND_TOKEN, forfeits=[0], reason=" Used an engine "
            )

    assert (more.remaining_ms[1], more.HasField("my_seat")) == (90_000, False)
    assert (view.end_reason, view.winners, view.ruling.by) == ("ruled-forfeit", [1], "backend")
    assert api.kinds(match_id, pair[0].token)[2:] == ["clock_adjusted", "ruled", "ended"]
    assert read_until(follow(api), "ended")[-1].summary.ruling.reason == "Used an engine"
    assert [(one.by, one.decision) for one in api.audit(match_id, BACKEND_TOKEN).rulings] == [
        ("operator", "added time"),
        ("backend", "forfeits"),
    ]


def test_added_time_puts_the_timeout_off_and_leaves_a_chosen_move_good(api):
    match = api.create(clock=Clock(turn_s=2))
    view, token = api.turn(match)

    later = api.call("AdjustClock", BACKEND_TOKEN, match_id=match.id, add_s=600).view

    assert later.deadline_ms == view.deadline_ms + 600_000
    assert api.move(view, token).seq == view.seq + 2


@pytest.mark.parametrize(
    ("method", "fields", "why"),
    [
        ("EndMatch", {}, "a reason is needed"),
        ("EndMatch", {"reason": "x" * 201}, "at most 200 characters"),
        ("EndMatch", {"reason": "two\nlines"}, "no control characters"),
        ("EndMatch", {"reason": "x", "forfeits": [0], "draw": True}, "not both"),
        ("AdjustClock", {}, "add_s is from 1 to 2,592,000, not 0"),
    ],
)
def test_a_malformed_ruling_changes_nothing(api, method, fields, why):
    match = api.create(clock=Clock(turn_s=600))

    with rejected("INVALID_ARGUMENT", "MALFORMED_REQUEST", why):
        api.call(method, BACKEND_TOKEN, match_id=match.id, **fields)

    assert api.get(match.id).seq == 2


def test_one_who_does_not_come_forfeits_and_finds_that_in_their_list(api, pair):
    seats = [Seat(player_id=one.id, open=True) for one in pair]
    match_id = api.call(
        "CreateMatch", BACKEND_TOKEN, game="oregon", seats=seats, start_by_s=1
    ).view.match_id
    api.join(match_id, pair[1].token)

    ended = read_until(follow(api, pair[0].token), "ended")[-1].summary

    assert (ended.end_reason, ended.winners, ended.seats[0].forfeited) == ("no-show", [1], True)
    assert listed(api, pair[0].token, player_id=pair[0].id, status=MATCH_STATUS_FINISHED) == [
        match_id
    ]
    assert api.audit(match_id, pair[0].token).verdict == "sound"


def test_a_latecomer_cannot_take_the_seat_that_the_ai_has_been_given(api):
    players = [guest(api) for _ in range(3)]
    seats = [Seat(player_id=one.id, open=one is players[0]) for one in players]
    match_id = api.call(
        "CreateMatch", BACKEND_TOKEN, game="oregon", seats=seats, start_by_s=1
    ).view.match_id

    assert api.claim("medium", wait_ms=10_000).view.my_seat == 0
    with rejected("FAILED_PRECONDITION", "CANNOT_RECLAIM", "forfeited"):
        api.call("ReclaimSeat", players[0].token, match_id=match_id)


def test_only_its_creator_cancels_a_match_and_the_log_says_who_did(api, pair):
    host, visitor = pair
    made = api.call(
        "CreateMatch", host.token, game="oregon", seats=[Seat(open=True)] * 3, private=True
    )
    match_id = made.view.match_id
    joined = api.join(match_id, visitor.token, invitation=made.invitation)
    for token in (visitor.token, joined.seat_token, made.invitation, BACKEND_TOKEN):
        with rejected("PERMISSION_DENIED", "NOT_ALLOWED"):
            api.call("CancelMatch", token, match_id=match_id)

    # The host needs no creator's token, which another of their devices would lack.
    api.call("CancelMatch", host.token, match_id=match_id)

    assert api.audit(match_id, visitor.token).cancelled_by == "creator"


def test_the_backend_cancels_what_it_created_and_its_players_cannot(api, pair):
    seats = [Seat(player_id=pair[0].id), Seat(player_id=pair[1].id, open=True)]
    match_id = api.call("CreateMatch", BACKEND_TOKEN, game="oregon", seats=seats).view.match_id
    with rejected("PERMISSION_DENIED", "NOT_ALLOWED"):
        api.call("CancelMatch", pair[0].token, match_id=match_id)

    api.call("CancelMatch", BACKEND_TOKEN, match_id=match_id)

    assert next(api.watch(match_id, BACKEND_TOKEN, after_seq=1)).event.stopped.by == "backend"
