"""Who is connected, and signals, across two servers."""

import pytest

from tests.support.api import Api, rejected
from tests.support.monitor import commands_to
from tests.support.players import everything_in, follow, read_until
from tests.support.waiting import until
from turnfold_service.redis.clock import now_ms
from turnfold_service.watch import presence


@pytest.fixture(autouse=True)
def _quickly(monkeypatch):
    monkeypatch.setattr(presence, "TICK_S", 0.05)
    monkeypatch.setattr(presence, "LINGER_S", 0.3)


def next_connected(watch):
    return list(next(one for one in watch if not one.HasField("view")).connected)


def wait_for_connected(watch, seats):
    while next_connected(watch) != seats:
        pass


@pytest.mark.slow
def test_a_watch_tells_who_comes_and_goes_on_any_server(start_server):
    here, there = start_server(), start_server()
    until(lambda: len(here.app.outages.live_servers) == 2)
    match = here.api.create()
    # A seat counts even if its own watch does not ask.
    theirs = there.api.watch(match.id, match.tokens[1])
    next(theirs)

    ours = here.api.watch(match.id, match.tokens[0], presence=True)

    assert next_connected(ours) == [0, 1]
    theirs.cancel()
    assert next_connected(ours) == [0]
    theirs = here.api.watch(match.id, match.tokens[1])
    assert next_connected(ours) == [0, 1]
    assert next_connected(there.api.watch(match.id, presence=True)) == [0, 1]


@pytest.mark.slow
def test_the_seats_of_a_server_that_is_killed_go_within_seconds(api, redis_process, launch):
    doomed = launch(
        "serve", "--redis", redis_process.url, "--port", 0, "--http-port", "off"
    ).ready()
    match = api.create()
    theirs = Api(doomed.address).watch(match.id, match.tokens[1])
    ours = api.watch(match.id, presence=True)
    wait_for_connected(ours, [1])

    doomed.kill_all()

    assert next_connected(ours) == []
    del theirs


@pytest.mark.slow
def test_what_was_said_while_a_subscription_was_down_is_asked_for_again(start_server, redis):
    here, there = start_server().api, start_server().api
    match = here.create()
    theirs = there.watch(match.id, match.tokens[1])
    ours = here.watch(match.id, presence=True)
    wait_for_connected(ours, [1])

    redis.client_kill_filter(_type="pubsub")
    theirs.cancel()
    theirs = there.watch(match.id, match.tokens[0])

    wait_for_connected(ours, [0])
    assert theirs.is_active()


@pytest.mark.slow
def test_idle_watchers_send_redis_nothing_for_their_heartbeats(start_server, redis):
    api = start_server(heartbeat_ms=100).api
    match = api.create()
    read_until(follow(api), "started")
    watch = api.watch(match.id, match.tokens[0], presence=True)
    wait_for_connected(watch, [0])
    began_ms = now_ms()
    until(lambda: now_ms() > began_ms + 300)

    with commands_to(redis) as commands:
        while next(watch).now_ms < began_ms + 1_300:
            pass

    assert [
        command for command in commands if match.id in command and "XREVRANGE" not in command
    ] == []
    assert any("uptime" in command for command in commands)


def test_a_signal_reaches_every_watch_as_text_and_is_never_stored(start_server, redis):
    here, there = start_server(), start_server()
    match = here.api.create()
    watches = [
        here.api.watch(match.id, after_seq=2),
        there.api.watch(match.id, match.tokens[1], after_seq=2),
    ]
    until(lambda: [count for _, count in redis.pubsub_shardnumsub(*redis.keys("*:match:*"))] == [2])

    here.api.call("SendSignal", match.tokens[0], match_id=match.id, text=" <b>Bonne chance 🍀 ")

    for heard in map(next, watches):
        assert (heard.signal.seat, heard.signal.text, heard.seq) == (0, "<b>Bonne chance 🍀", 2)
    assert "Bonne" not in everything_in(redis)


def test_a_seats_signals_are_limited_over_all_servers(start_server, redis):
    here, there = start_server().api, start_server().api
    match = here.create()
    watch = here.watch(match.id, after_seq=2)
    until(lambda: redis.pubsub_shardnumsub(*redis.keys("*:match:*"))[0][1])

    def send(api, seat, text):
        api.call("SendSignal", match.tokens[seat], match_id=match.id, text=text)

    for number in range(5):
        send(here, 0, f"number {number}")
    with rejected("RESOURCE_EXHAUSTED", "TOO_MANY_SIGNALS", "5 signals at once"):
        send(here, 0, "one more")
    send(there, 0, "by the back door")
    send(there, 1, "the other seat")

    assert [next(watch).signal.text for _ in range(6)] == [
        *(f"number {n}" for n in range(5)),
        "the other seat",
    ]


@pytest.mark.parametrize(
    ("text", "why"), [(" ", "needed"), ("x" * 65, "at most 64"), ("a\x1b[2J", "control")]
)
def test_a_signal_is_one_short_line(api, text, why):
    match = api.create()

    with rejected("INVALID_ARGUMENT", "MALFORMED_REQUEST", why):
        api.call("SendSignal", match.tokens[0], match_id=match.id, text=text)
