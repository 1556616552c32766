"""Offers, pauses and reclaims on a real server: retries, jobs, timers and the feed."""

import pytest

from tests.support.api import rejected
from tests.support.players import follow, guest, kind_of, listed, read_until, seated
from tests.support.tables import GAMES
from tests.support.waiting import until
from turnfold.v1.match_pb2 import OFFER_KIND_DRAW, OFFER_KIND_PAUSE, OFFER_KIND_TAKE_BACK, Clock
from turnfold_client import Client
from turnfold_service.clocks.timeouts import Timeouts
from turnfold_service.redis.clock import now_ms

ALL = [OFFER_KIND_DRAW, OFFER_KIND_TAKE_BACK, OFFER_KIND_PAUSE]


@pytest.fixture
def server(start_server):
    return start_server(games=GAMES)


def offer(api, match, seat, kind, **fields):
    return api.call("MakeOffer", match.tokens[seat], match_id=match.id, kind=kind, **fields).view


def answer(api, match, seat, accept, **fields):
    return api.call(
        "AnswerOffer", match.tokens[seat], match_id=match.id, accept=accept, **fields
    ).view


def test_a_repeated_offer_or_answer_gets_its_first_reply_and_meets_no_later_offer(
    api, start_server
):
    match, other = api.create(offers=ALL), start_server(games=GAMES).api
    offered = offer(api, match, 0, OFFER_KIND_PAUSE, request_id="a")
    paused = answer(api, match, 1, True, request_id="a")
    offer(api, match, 0, OFFER_KIND_DRAW)

    assert offer(other, match, 0, OFFER_KIND_PAUSE, request_id="a") == offered
    assert answer(other, match, 1, True, request_id="a") == paused
    assert paused.paused_until_ms
    assert api.get(match.id).offer.kind == OFFER_KIND_DRAW


def test_an_offer_leaves_an_ais_job_alone(api):
    match = api.create("easy", "person", "person", offers=ALL)
    job = api.claim()

    offer(api, match, 1, OFFER_KIND_PAUSE)
    answer(api, match, 2, False)

    assert api.claim() is None
    api.answer(job)
    assert api.get(match.id).seq == job.view.seq + 3


def test_a_pause_holds_back_an_ais_job_and_ends_by_itself_at_its_limit(api):
    match = api.create("easy", "person", offers=ALL, pause_s=1)

    paused = offer(api, match, 1, OFFER_KIND_PAUSE)

    assert api.claim() is None
    resumed = next(api.watch(match.id, after_seq=paused.seq)).event
    assert resumed.time_ms >= paused.paused_until_ms
    assert not resumed.resumed.HasField("seat")
    assert api.claim(wait_ms=10_000).view.seq == paused.seq + 1


def test_the_feed_and_the_lists_follow_offers_and_pauses(api, pair):
    match_id = seated(api, *pair, game="connect-four", offers=ALL, clock=Clock(bank_s=60))

    def call(method, seat, **fields):
        return api.call(method, pair[seat].token, match_id=match_id, **fields).view

    call("MakeOffer", 1, kind=OFFER_KIND_PAUSE)
    call("AnswerOffer", 0, accept=True)
    until(lambda: listed(api, pair[0].token, my_turn=True) == [])
    call("ResumeMatch", 1)
    call("MakeOffer", 1, kind=OFFER_KIND_DRAW)
    api.move(api.get(match_id, pair[0].token), pair[0].token)
    call("MakeOffer", 0, kind=OFFER_KIND_TAKE_BACK)
    call("AnswerOffer", 1, accept=True)
    call("ResignMatch", 0)

    events = read_until(follow(api, pair[0].token), "ended")[2:]
    assert [(one.summary.seq, kind_of(one)) for one in events] == [
        (3, "offer_changed"),
        *[(5, "offer_changed"), (5, "clocks_changed")],
        *[(6, "turn_changed"), (6, "clocks_changed")],
        (7, "offer_changed"),
        *[(8, "turn_changed"), (8, "offer_changed")],
        (9, "offer_changed"),
        *[(11, "turn_changed"), (11, "offer_changed")],
        (13, "ended"),
    ]
    assert (events[0].summary.offer.awaited, len(events[0].summary.remaining_ms)) == ([0], 2)
    assert (events[2].summary.paused_until_ms > 0, events[2].summary.deadline_ms) == (True, 0)


def test_a_play_stream_does_not_ask_twice_for_a_move_that_crossed_an_offer(server, api):
    match = api.create(game="connect-four", offers=ALL)
    with Client(server.address) as client, client.play_match(match.id, match.tokens[0]) as stream:
        view = next(update.view for update in stream if update.view.legal_moves)
        client.make_offer(match.id, "Draw", match.tokens[1])

        stream.submit_move(view, "drop 1")

        told = next(stream), next(stream)
    assert [(one.event.WhichOneof("kind"), one.view.legal_moves) for one in told] == [
        ("offered", []),
        ("moved", []),
    ]


def test_a_rematch_has_the_same_clock_and_offers(api):
    clock = Clock(bank_s=60, increment_s=1)
    match = api.create(offers=ALL, pause_s=5, clock=clock)
    offer(api, match, 0, OFFER_KIND_DRAW)
    answer(api, match, 1, True)

    view = api.call("Rematch", match.tokens[0], match_id=match.id).view

    assert (view.offers, view.pause_s, view.clock) == (ALL, 5, clock)


def test_a_move_after_the_bank_is_empty_loses_even_before_the_sweep(start_server, monkeypatch):
    monkeypatch.setattr(Timeouts, "_sweep", lambda self: _nothing_due())
    api = start_server().api
    view, token = api.turn(api.create(clock=Clock(bank_s=1, increment_s=5)))
    until(lambda: now_ms() > view.deadline_ms)

    with rejected("FAILED_PRECONDITION", "MATCH_OVER"):
        api.move(view, token)

    assert api.kinds(view.match_id)[2:] == ["timed_out", "ended"]


async def _nothing_due():
    return False


def test_a_player_comes_back_while_the_ai_is_thinking(api):
    players = guest(api), guest(api)
    match_id = seated(api, *players, clock=Clock(turn_s=1, hand_to_ai=True))
    job = api.claim("medium", wait_ms=10_000)

    view = api.call("ReclaimSeat", players[0].token, match_id=match_id).view

    assert (bool(view.legal_moves), view.seats[0].ai, view.seats[0].reclaims_left) == (True, "", 2)
    with rejected("FAILED_PRECONDITION", "NOT_YOUR_TURN"):
        api.answer(job)
    assert kind_of(read_until(follow(api), "seats_changed", 2)[-1]) == "seats_changed"


@pytest.mark.parametrize(
    ("fields", "why"),
    [
        ({"clock": Clock(bank_s=7_776_001)}, "bank_s is from 1 to 7,776,000"),
        ({"clock": Clock(bank_s=1, increment_s=2_592_001)}, "increment_s is from 1 to 2,592,000"),
        ({"clock": Clock(turn_s=1, increment_s=1)}, "increment_s needs a bank_s"),
        ({"clock": Clock(hand_to_ai=True)}, "hand_to_ai needs a turn_s or a bank_s"),
        ({"offers": [0]}, "a draw, a take-back or a pause, not 0"),
        ({"pause_s": 5}, "pause_s needs OFFER_KIND_PAUSE"),
        ({"offers": ALL, "pause_s": 2_592_001}, "pause_s is from 1"),
        ({"start_by_s": 2**32 - 1}, "start_by_s is from 1"),
    ],
)
def test_a_setting_past_its_limit_is_named(api, fields, why):
    with rejected("INVALID_ARGUMENT", "MALFORMED_REQUEST", why):
        api.create(**fields)
