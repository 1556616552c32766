"""Time in which no server could take a move counts against nobody."""

import asyncio
from contextlib import contextmanager

import pytest

from rig.store import Store
from tests.support.outages import attempt
from tests.support.players import follow, guest, read_until, seated
from tests.support.servers import BACKEND_TOKEN, OPERATOR_TOKEN
from tests.support.waiting import until
from turnfold.v1.match_pb2 import Clock, Seat
from turnfold_service.clocks.outages import SHORTEST_OUTAGE_MS, Outages
from turnfold_service.clocks.timeouts import Timeouts
from turnfold_service.redis.clock import now_ms
from turnfold_service.schema.keys import OUTAGES, PULSE

pytestmark = pytest.mark.slow

WAIT_S = 3
OUTAGE_MS = 1000 * WAIT_S + 1_000


@pytest.fixture
def store(running, tmp_path):
    return running(Store(tmp_path))


def outlast(began_ms):
    until(lambda: now_ms() > began_ms + OUTAGE_MS)


def events_of(api, match_id, **fields):
    return (one.event for one in api.watch(match_id, **fields) if one.HasField("event"))


@contextmanager
def full(node):
    node.ask("CONFIG", "SET", "maxmemory", 1)
    yield
    node.ask("CONFIG", "SET", "maxmemory", 0)


def test_a_move_that_waits_on_a_frozen_redis_leaves_the_next_seat_its_turn(store, serve):
    api = serve(store.url).api
    view, token = api.turn(api.create(clock=Clock(turn_s=WAIT_S)))
    with store.nodes[0].frozen():
        call = api.move_later(view, token)
        outlast(now_ms())
        back_ms = now_ms()
    assert call.result().view.to_move == 1

    timeout = next(events_of(api, view.match_id, after_seq=3))

    assert timeout.timed_out.seat == 1
    assert timeout.time_ms >= back_ms + 1000 * WAIT_S - 300


def test_a_move_that_one_server_is_slow_to_store_leaves_the_next_seat_its_turn(
    api, start_server, redis_proxy
):
    slow = start_server(redis_proxy.url).api
    match = slow.create(clock=Clock(turn_s=60, bank_s=100))
    view, token = slow.turn(match)
    redis_proxy.request_delay_s, sent_ms = OUTAGE_MS / 1000, now_ms()
    call = slow.move_later(view, token)

    # The first try is still on its way, and the second must not be held up too.
    until(lambda: now_ms() > sent_ms + 500)
    redis_proxy.request_delay_s = 0

    moved = call.result().view

    assert moved.deadline_ms >= sent_ms + OUTAGE_MS + 60_000 - 300
    assert moved.deadline_ms == pytest.approx(api.get(match.id).deadline_ms, abs=300)
    # Nor does the mover pay for it.
    assert moved.remaining_ms[0] > 100_000 - OUTAGE_MS + 1_000
    assert api.audit(match.id, OPERATOR_TOKEN).given_back_ms >= OUTAGE_MS - 300


def test_a_full_redis_stops_the_clock_and_every_deadline_shown_allows_for_it(store, serve):
    api = (server := serve(store.url)).api
    players = guest(api), guest(api)
    match_id = seated(api, *players, clock=Clock(bank_s=60))
    waiting = api.call(
        "CreateMatch", game="oregon", seats=[Seat(open=True)] * 2, start_by_s=60
    ).view
    watch = api.watch(match_id, players[0].token, after_seq=1, clock_heartbeats=True)
    before = next(watch).view
    with full(store.nodes[0]):
        outlast(now_ms())
        stopped = next(one for one in watch if one.outage)
        assert stopped.deadline_ms - stopped.now_ms > 59_000

    after = until(lambda: attempt(api.get, match_id, players[0].token))
    given_ms = after.deadline_ms - before.deadline_ms

    assert OUTAGE_MS - 300 <= given_ms < OUTAGE_MS + 3_000
    assert (after.running_since_ms, after.remaining_ms) == (
        before.running_since_ms + given_ms,
        [60_000] * 2,
    )
    heartbeat = next(one for one in watch if not one.outage)
    assert (heartbeat.given_back_ms, heartbeat.deadline_ms) == (given_ms, after.deadline_ms)
    start_by_ms = api.get(waiting.match_id).start_by_ms
    assert start_by_ms == pytest.approx(waiting.start_by_ms + given_ms, abs=1_000)
    listed = {one.match_id: one for one in api.call("ListMatches", BACKEND_TOKEN).matches}
    assert listed[match_id].deadline_ms == after.deadline_ms
    assert listed[waiting.match_id].start_by_ms == start_by_ms
    assert read_until(follow(api), "started")[-1].summary.deadline_ms == after.deadline_ms
    # A client adds given_back_ms to its view, so a view that has it already must get none.
    later = [
        api.watch(match_id, players[0].token, after_seq=seq, clock_heartbeats=True)
        for seq in (1, 2)
    ]
    assert next(later[0]).view.deadline_ms == after.deadline_ms
    until(lambda: server.live_watchers == 3)
    api.call("SendSignal", players[1].token, match_id=match_id, text="Hello!")
    for heartbeat in map(next, later):
        assert (heartbeat.given_back_ms, heartbeat.deadline_ms) == (0, after.deadline_ms)

    moved = api.move(after, players[0].token)

    spent_ms = moved.running_since_ms - before.running_since_ms - given_ms
    assert moved.remaining_ms[0] == 60_000 - spent_ms


def test_the_first_move_after_an_outage_that_outlasted_its_bank_is_in_time(
    store, serve, monkeypatch
):
    # Only the move itself can then bring the pulse that shows the outage.
    monkeypatch.setattr(Outages, "keep_beating", lambda self: asyncio.Event().wait())
    monkeypatch.setattr(Timeouts, "keep_sweeping", lambda self: asyncio.Event().wait())
    api = serve(store.url).api
    view, token = api.turn(api.create(clock=Clock(bank_s=WAIT_S)))
    outlast(now_ms())

    assert api.move(view, token).remaining_ms[0] > 1000 * WAIT_S - 1_000
    assert store.nodes[0].ask("ZCARD", OUTAGES) == 1


def test_no_wait_runs_out_while_every_server_is_stopped(store, serve):
    waits = {"abandon_s": WAIT_S, "reservation_ms": 1000 * WAIT_S}
    server = serve(store.url, **waits)
    timed, idle = server.api.create(clock=Clock(turn_s=WAIT_S)), server.api.create()
    banked = server.api.create(clock=Clock(bank_s=WAIT_S))
    unstarted = server.api.create("open", "open", start_by_s=WAIT_S)
    reserved = server.api.call("FindMatch", guest(server.api).token, game="oregon").view
    server.stop()
    outlast(now_ms())
    back_ms, api = now_ms(), serve(store.url, **waits).api

    last_seqs = {
        timed.id: 2,
        idle.id: 2,
        banked.id: 2,
        unstarted.id: 1,
        reserved.match_id: reserved.seq,
    }
    events = [
        next(events_of(api, one, token=BACKEND_TOKEN, after_seq=seq))
        for one, seq in last_seqs.items()
    ]

    assert [event.WhichOneof("kind") for event in events] == [
        *["timed_out"] * 3,
        "no_show",
        "vacated",
    ]
    assert api.audit(banked.id).verdict == "sound"
    assert min(event.time_ms for event in events) >= back_ms + 1_000


def test_a_server_is_ready_only_after_its_first_pulse(start_server, redis, monkeypatch):
    monkeypatch.setattr(Outages, "keep_beating", lambda self: asyncio.Event().wait())

    start_server()

    assert redis.exists(PULSE)


def test_servers_that_replace_each_other_make_no_outage(store, serve):
    server, began_ms = serve(store.url), now_ms()
    while now_ms() < began_ms + 2 * SHORTEST_OUTAGE_MS:
        server, old = serve(store.url), server
        old.stop()
        last = store.nodes[0].ask("GET", PULSE)
        until(lambda last=last: store.nodes[0].ask("GET", PULSE) != last)

    assert store.nodes[0].ask("ZCARD", OUTAGES) == 0


@pytest.mark.parametrize(
    ("outages", "given_s"),
    [
        ([(-90, -60)], 0),
        ([(-20, 10)], 10),
        ([(10, 15), (20, 30)], 15),
        ([(25, 35), (38, 50)], 22),
        ([(31, 60)], 0),
    ],
)
def test_a_turn_of_thirty_seconds_gets_back_only_what_fell_within_it(
    start_server, redis, outages, given_s
):
    began_ms = now_ms() - 100_000
    redis.zadd(OUTAGES, {began_ms + 1000 * start: began_ms + 1000 * end for start, end in outages})

    given_ms = start_server().app.outages.given_back_ms("oregon:1", began_ms, began_ms + 30_000)

    assert given_ms == pytest.approx(1000 * given_s, abs=300)
