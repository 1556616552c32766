"""Resigning, running out of time, and being abandoned."""

from itertools import pairwise

import pytest

from tests.support.api import rejected
from tests.support.monitor import JOB_LEASES
from tests.support.servers import OPERATOR_TOKEN
from tests.support.waiting import until
from turnfold.v1.match_pb2 import MATCH_STATUS_PLAYING, Clock


def play_out(api, match):
    while not api.is_finished(match.id):
        api.play(match)
        while job := api.claim("medium"):
            api.answer(job)
    return api.get(match.id)


def test_of_two_the_one_who_resigns_loses_even_out_of_turn(api):
    match = api.create()

    view = api.call("ResignMatch", match.tokens[1], match_id=match.id).view

    assert (view.winners, view.end_reason, view.HasField("to_move")) == ([0], "resigned", False)
    assert [(seat.left, seat.forfeited, seat.ai) for seat in view.seats][1] == (True, True, "")
    assert api.call("ResignMatch", match.tokens[1], match_id=match.id).view == view
    with rejected("FAILED_PRECONDITION", "MATCH_OVER"):
        api.call("ResignMatch", match.tokens[0], match_id=match.id)
    assert api.kinds(match.id) == ["created", "started", "resigned", "ended"]
    verdict = api.call("AuditMatch", match_id=match.id)
    assert (verdict.sound, verdict.events) == (True, 4)


@pytest.mark.slow
def test_of_three_a_seat_that_resigns_goes_to_the_ai_and_the_match_is_played_out(api):
    match = api.create("person", "person", "person")
    turn, token = api.turn(match)

    view = api.call("ResignMatch", token, match_id=match.id).view

    assert (view.status, view.to_move, view.legal_moves) == (MATCH_STATUS_PLAYING, 0, [])
    assert (view.seats[0].ai, view.seats[0].forfeited) == ("medium", True)
    with rejected("FAILED_PRECONDITION", "NOT_YOUR_TURN", "gone to the AI"):
        api.move(view, token, turn.legal_moves[0])
    end, found = play_out(api, match), api.audit(match.id)
    assert end.winners
    assert 0 not in end.winners
    assert (found.verdict, found.seats[0].left_at, found.seats[0].moves_by_person) == (
        "sound",
        3,
        0,
    )


def test_a_timeout_fires_once_over_three_servers(api, start_server):
    start_server(), start_server()
    matches = [api.create(clock=Clock(turn_s=1)) for _ in range(20)]

    for match in matches:
        _, started, timeout, ended = api.watch(match.id)
        assert started.view.deadline_ms == started.event.time_ms + 1000 <= timeout.event.time_ms
        assert timeout.event.HasField("timed_out")
        assert (ended.view.winners, ended.view.end_reason) == ([1], "timeout")
        assert api.audit(match.id).verdict == "sound"


def test_a_clock_outlives_the_server_that_started_it(start_server):
    first = start_server()
    match = first.api.create(clock=Clock(turn_s=1))
    first.stop()

    assert start_server().api.kinds(match.id) == ["created", "started", "timed_out", "ended"]


def test_the_ai_that_is_handed_a_seat_plays_on_for_it(api):
    match = api.create(clock=Clock(turn_s=1, hand_to_ai=True))

    job = api.claim("medium", wait_ms=30_000)

    seat = job.view.seats[0]
    assert (seat.left, seat.forfeited, job.view.deadline_ms) == (True, False, 0)
    assert job.view.legal_moves
    api.call("ResignMatch", match.tokens[1], match_id=match.id)
    assert api.get(match.id).winners == [0]


def test_a_clock_runs_for_a_whole_turn_and_then_starts_for_the_next_seat(api):
    match = api.create(clock=Clock(turn_s=600))
    api.play(match, moves=12)
    api.call("AbortMatch", OPERATOR_TOKEN, match_id=match.id)
    updates, turns = [u for u in api.watch(match.id) if u.view.HasField("to_move")], 0

    for before, after in pairwise(updates):
        is_new_turn = before.view.to_move != after.view.to_move
        restarted = after.event.time_ms + 600_000
        assert after.view.deadline_ms == (restarted if is_new_turn else before.view.deadline_ms)
        turns += is_new_turn
    assert 0 < turns < 12


@pytest.mark.parametrize("clock", [Clock(turn_s=2_592_001), Clock(hand_to_ai=True)])
def test_a_clock_out_of_range_is_rejected(api, clock):
    with rejected("INVALID_ARGUMENT", "MALFORMED_REQUEST", "turn_s"):
        api.create(clock=clock)


def test_an_idle_match_is_abandoned_unless_a_clock_is_running(start_server):
    api = start_server(abandon_s=0.2).api
    timed = api.create(clock=Clock(turn_s=600))

    for match in (api.create("open", "easy"), api.create("easy", "easy")):
        view = list(api.watch(match.id))[-1].view
        assert (view.end_reason, view.winners) == ("abandoned", [])
        assert api.audit(match.id).verdict == "sound"
    assert not api.is_finished(timed.id)


def test_the_seat_that_walks_away_from_a_match_with_no_clock_forfeits(start_server):
    api = start_server(abandon_s=0.2).api
    match = api.create("person", "person", "person")

    first = next(one.view for one in api.watch(match.id, after_seq=2) if one.HasField("view"))

    assert [seat.forfeited for seat in first.seats] == [True, False, False]


def test_a_game_that_waits_for_its_only_person_is_kept_and_takes_no_place(start_server, redis):
    server = start_server(abandon_s=0.2, max_matches=1)
    saved = server.api.create("person", "easy")
    until(lambda: redis.keys("*:saved"))

    other = server.api.create("open", "easy")

    assert list(server.api.watch(other.id))[-1].view.end_reason == "abandoned"
    assert server.api.call("GetStatus", OPERATOR_TOKEN).unfinished_matches == 1
    assert not server.api.is_finished(saved.id)
    server.stop()
    a_year_later = start_server(abandon_s=0.2, saved_game_ms=1).api
    until(lambda: a_year_later.is_finished(saved.id))
    assert redis.keys("*:saved") == []


@pytest.mark.parametrize("ending", ["ResignMatch", "AbortMatch", "DeleteMatch", "abandoned"])
def test_no_ending_leaves_a_job_or_a_timer_and_a_late_answer_appends_nothing(
    start_server, redis, ending
):
    api = start_server().api
    match = api.create("easy", "person")
    job = api.claim()

    if ending == "abandoned":
        start_server(abandon_s=0.001, saved_game_ms=1)
        until(lambda: api.is_finished(match.id))
    else:
        token = match.tokens[1] if ending == "ResignMatch" else OPERATOR_TOKEN
        api.call(ending, token, match_id=match.id)

    for pattern in ("*:jobs*", JOB_LEASES, "*:deadlines", "*:activity"):
        assert redis.keys(pattern) == []
    gone = ("NOT_FOUND", "MATCH_NOT_FOUND")
    with rejected(*gone if ending == "DeleteMatch" else ("FAILED_PRECONDITION", "MATCH_OVER")):
        api.answer(job)


@pytest.mark.slow
def test_a_damaged_match_holds_up_no_other_deadline(api, redis, start_server):
    for _ in range(300):
        api.create(game="overland-route")
    for key in redis.keys("*:match:*"):
        redis.xadd(key, {"hash": "", "event": "junk"}, id="3-0")
    sound = api.create()

    assert start_server(abandon_s=0.001).api.kinds(sound.id)[-1] == "ended"
