import asyncio
from collections import defaultdict

import grpc
import pytest

from tests.support.api import reason_of, rejected
from tests.support.players import (
    backlog,
    follow,
    guest,
    kind_of,
    listed,
    play_turn,
    read_until,
    resign,
    seated,
)
from tests.support.servers import BACKEND_TOKEN, OPERATOR_TOKEN, in_background
from tests.support.waiting import until
from turnfold_service.admin.rebuild import rebuild
from turnfold_service.admin.report import Report
from turnfold_service.feed import reader
from turnfold_service.feed.schedule import ProjectorSchedule
from turnfold_service.redis.multiplexer import Multiplexer
from turnfold_service.schema.keys import Keys
from turnfold_service.schema.meta import PARTITIONS


def stories(events):
    """The kinds of each match's events, in the order that they came."""
    by_match = defaultdict(list)
    for event in events:
        by_match[event.summary.match_id].append(kind_of(event))
    return dict(by_match)


def is_expired(api, cursor):
    try:
        backlog(api, cursor=cursor)
    except grpc.RpcError as error:
        return (error.code().name, reason_of(error)) == ("OUT_OF_RANGE", "CURSOR_EXPIRED")
    return False


def test_it_tells_a_match_s_story_as_it_happens_on_another_server(start_server, api, pair):
    stream = follow(start_server(poll_ms=600_000).api)
    assert not next(stream).HasField("summary")

    match = api.create("open", "open")
    for player in pair:
        api.join(match.id, player.token, name="North")
    play_turn(api, match.id, pair)
    resign(api, match.id, pair[1])
    events = read_until(stream, "ended")
    api.call("DeleteMatch", OPERATOR_TOKEN, match_id=match.id)

    kinds = ["created", "seats_changed", "seats_changed", "started", "turn_changed", "ended"]
    assert list(map(kind_of, events)) == kinds
    assert [event.summary.to_move for event in events[3:5]] == [0, 1]
    last = events[-1].summary
    assert (last.winners, last.seats[0].name, last.seats[1].player_id) == ([0], "North", pair[1].id)
    (deleted,) = read_until(stream, "deleted")
    assert deleted.summary.match_id == match.id
    assert "North" not in str(backlog(api))


def test_every_cursor_resumes_on_any_server_with_no_gap_or_repeat(start_server, api, pair):
    for _ in range(8):
        resign(api, seated(api, *pair), pair[0])
    events, there = read_until(follow(api), "ended", 8), start_server().api

    assert list(stories(events).values()) == [["created", "started", "ended"]] * 8
    for number, event in enumerate(events):
        assert stories(backlog(there, cursor=event.cursor)[0]) == stories(events[number + 1 :])


def test_a_backlog_of_many_pages_comes_whole(api, pair, monkeypatch):
    monkeypatch.setattr(reader, "ENTRIES_PER_READ", 3)
    created = [seated(api, *pair) for _ in range(20)]
    assert stories(backlog(api)[0]) == {match_id: ["created", "started"] for match_id in created}


def test_a_player_follows_their_own_matches_alone(api, pair):
    stream = follow(api, pair[1].token)
    next(stream)
    seated(api, pair[0], guest(api))
    match_id = seated(api, *pair, private=True)
    play_turn(api, match_id, pair)

    events = read_until(stream, "turn_changed")

    assert stories(events) == {match_id: ["created", "started", "turn_changed"]}
    assert backlog(api, pair[1].token, events[0].cursor)[0] == events[1:]


def test_nobody_else_gets_a_feed_or_uses_another_s_cursor(api, pair):
    with rejected("UNAUTHENTICATED", "TOKEN_REQUIRED"):
        backlog(api, "")
    with rejected("UNAUTHENTICATED", "WRONG_TOKEN"):
        backlog(api, api.create().tokens[0])
    cursors = [backlog(api, token)[1] for token in (BACKEND_TOKEN, pair[1].token)]
    for cursor in [*cursors, "nonsense", "0" * 201]:
        with rejected("INVALID_ARGUMENT", "MALFORMED_REQUEST", "cursor"):
            backlog(api, pair[0].token, cursor)


@pytest.mark.slow
def test_an_old_cursor_expires_while_an_idle_follower_s_stays_fresh(start_server):
    api = start_server(feed_keep_s=1, heartbeat_ms=100).api
    api.create()
    stream = follow(api)
    old = read_until(stream, "started")[0].cursor
    heartbeats = (message for message in stream if is_expired(api, old))

    assert backlog(api, cursor=next(heartbeats).cursor)[0] == []


@pytest.mark.slow
def test_a_player_s_feed_is_short_and_says_when_it_has_dropped_events(api, pair):
    _, cursor = backlog(api, pair[0].token)
    for _ in range(120):
        seated(api, *pair)
    with rejected("OUT_OF_RANGE", "CURSOR_EXPIRED"):
        backlog(api, pair[0].token, cursor)


def test_a_cursor_whose_event_a_failover_lost_is_told_so(api, pair, redis):
    seated(api, *pair)
    cursor = backlog(api)[0][-1].cursor
    (key,) = redis.keys("tf:{f*}:feed")
    redis.xdel(key, redis.xrevrange(key, count=1)[0][0])
    with rejected("DATA_LOSS", "HISTORY_LOST"):
        backlog(api, cursor=cursor)


@pytest.mark.slow
def test_what_a_server_appended_just_before_it_died_reaches_the_feed(start_server, monkeypatch):
    async def never(self):
        await asyncio.Event().wait()

    with monkeypatch.context() as patch:
        patch.setattr(ProjectorSchedule, "keep_projecting", never)
        dying = start_server()
        match = dying.api.create()
        assert backlog(dying.api)[0] == []
        dying.stop()

    assert stories(read_until(follow(start_server().api), "started")) == {
        match.id: ["created", "started"]
    }


def test_projectors_that_race_over_the_same_entries_add_each_once(server, api, pair, redis):
    created = [seated(api, *pair) for _ in range(10)]
    resign(api, created[0], pair[0])
    expected = stories(read_until(follow(api), "ended"))
    of_player = stories(backlog(api, pair[0].token)[0])
    redis.delete(*redis.keys("tf:{f*}:feed"), *redis.keys("tf:{f*}:checkpoints"))

    async def race():
        projector = server.app.projector
        await asyncio.gather(*(projector.project_all() for _ in range(5)))

    in_background(race())

    assert stories(backlog(api)[0]) == expected
    assert stories(backlog(api, pair[0].token)[0]) == of_player == expected
    assert set(listed(api, pair[0].token, my_turn=True)) == set(created[1:])


@pytest.fixture
def unprojected(start_server, monkeypatch):
    """A projector, and a partition whose outbox nobody has applied."""

    async def never(self):
        await asyncio.Event().wait()

    monkeypatch.setattr(ProjectorSchedule, "keep_projecting", never)
    monkeypatch.setattr(ProjectorSchedule, "keep_sweeping", never)
    server = start_server()
    return server.app.projector, server.app.storage.database.keys.of(server.api.create().id)


def test_of_servers_that_would_project_a_partition_together_one_does_the_work(unprojected):
    projector, partition = unprojected

    async def race(count):
        rounds = [projector.project((), unless_busy=[partition]) for _ in range(count)]
        return sorted((one.is_busy, len(one.entries)) for (one,) in await asyncio.gather(*rounds))

    assert in_background(race(3)) == [(False, 1), (True, 0), (True, 0)]
    # A round gives its lease back, with entries or without.
    assert in_background(race(1)) == in_background(race(1)) == [(False, 0)]


@pytest.mark.parametrize(("ends_in_ms", "is_busy"), [(-1, False), (2_000, True), (10**7, False)])
def test_a_dead_servers_lease_runs_out_even_if_the_clock_was_set_back(
    unprojected, redis, ends_in_ms, is_busy
):
    projector, partition = unprojected
    seconds, microseconds = redis.time()
    until_ms = seconds * 1000 + microseconds // 1000 + ends_in_ms
    redis.hset(Keys(PARTITIONS).feed_shard_of(partition).leases, partition.number, until_ms)

    (batch,) = in_background(projector.project((), unless_busy=[partition]))

    assert batch.is_busy == is_busy


def test_a_sweep_leaves_a_partition_to_the_server_that_is_projecting_it(unprojected):
    projector, partition = unprojected
    assert in_background(projector.unattended([partition])) == [partition]

    in_background(projector.project([partition]))

    assert in_background(projector.unattended([partition])) == []
    assert in_background(projector.unattended([partition])) == [partition]


def test_when_a_failover_takes_an_end_back_the_feed_and_the_lists_follow(start_server, redis):
    server = start_server()
    pair = guest(server.api), guest(server.api)
    match_id = seated(server.api, *pair)
    tag = Keys(PARTITIONS).of(match_id).wait_key.removesuffix("wait")

    def of_the_match():
        return [key for key in redis.keys(f"{tag}*") if b":player:" not in key]

    on_the_replica = {key: redis.dump(key) for key in of_the_match()}
    resign(server.api, match_id, pair[0])
    cursor = read_until(follow(server.api), "ended")[-1].cursor
    server.stop()
    redis.delete(*of_the_match())
    for key, value in on_the_replica.items():
        redis.restore(key, 0, value)
    api = start_server().api

    events = read_until(follow(api, cursor=cursor), "turn_changed")

    assert (events[-1].summary.match_id, events[-1].summary.seq) == (match_id, 2)
    until(lambda: listed(api, pair[0].token, my_turn=True) == [match_id])


@pytest.mark.slow
def test_no_command_has_more_arguments_than_elasticache_serverless_takes(start_server, monkeypatch):
    server, lengths, send = start_server(partitions=1), [], Multiplexer.send
    players = guest(server.api), guest(server.api)
    for _ in range(200):
        seated(server.api, *players)

    def measured(self, command, *how, **more):
        lengths.append(len(command))
        return send(self, command, *how, **more)

    monkeypatch.setattr(Multiplexer, "send", measured)
    in_background(rebuild(server.app.storage, Report(pytest.fail)))

    assert 1_000 < max(lengths) <= 3_999
