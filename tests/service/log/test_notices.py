"""A server hears of, and polls, only the matches that its own clients watch."""

import re

from tests.support.monitor import commands_to
from tests.support.outages import NEVER_MS
from tests.support.servers import in_background
from tests.support.waiting import until
from turnfold_service.log.notices import WORDS


def listeners(redis, server, match):
    channel = server.app.storage.log.notices.channel_of(match.id)
    return redis.execute_command("PUBSUB", "SHARDNUMSUB", channel)[1]


def test_only_a_match_that_another_server_watches_is_announced(start_server, redis):
    here, there = start_server(), start_server(poll_ms=NEVER_MS)
    unwatched, watched_here, watched_there = matches = [here.api.create() for _ in range(3)]
    watches = here.api.watch(watched_here.id), there.api.watch(watched_there.id, after_seq=2)
    until(lambda: [listeners(redis, here, match) for match in matches] == [0, 1, 1])
    until(lambda: here.live_watchers == there.live_watchers == 1)

    with commands_to(redis) as commands:
        for match in matches:
            here.api.play(match, 1)
        assert next(watches[1]).seq == 3

    (notice,) = [one for one in commands if re.search(rf"PUBLISH \S*:match:[^{WORDS}]*$", one)]
    assert watched_there.id in notice
    assert there.app.storage.log.cache.get(unwatched.id) is None


def test_a_server_stops_listening_once_its_last_watcher_has_gone(server, redis):
    match = server.api.create()
    first, second = server.api.watch(match.id), server.api.watch(match.id)
    until(lambda: server.live_watchers == 2)
    first.cancel()
    until(lambda: server.live_watchers == 1)
    assert until(lambda: listeners(redis, server, match)) == 1

    second.cancel()

    until(lambda: not listeners(redis, server, match))


def test_a_move_made_while_the_subscription_was_cut_needs_no_poll(api, start_server, redis):
    other = start_server(poll_ms=NEVER_MS, heartbeat_ms=NEVER_MS)
    match = api.create()
    watch = other.api.watch(match.id, after_seq=2)
    until(lambda: other.live_watchers and listeners(redis, other, match))

    redis.client_kill_filter(_type="pubsub")
    api.play(match, 1)

    assert next(watch).seq == 3


def test_the_poll_asks_only_for_watched_matches(server, redis):
    unwatched, watched = server.api.create(), server.api.create()
    watch = server.api.watch(watched.id)
    until(lambda: server.live_watchers)

    with commands_to(redis) as commands:
        in_background(server.app.watches._fanout.poll())

    assert any(f":match:{watched.id}" in command for command in commands)
    assert not any(f":match:{unwatched.id}" in command for command in commands)
    watch.cancel()
