"""Each test runs on the blocking client, and on the asyncio one behind a blocking face."""

import inspect
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest

from tests.support.processes import ROOT
from tests.support.servers import in_background
from tests.support.waiting import until
from turnfold_client import AsyncClient, Client, TurnfoldError, requests


class Blocking:
    def __init__(self, *arguments, **settings):
        async def create():
            return AsyncClient(*arguments, **settings)

        self._client = in_background(create())

    def __getattr__(self, name):
        def call(*arguments, **settings):
            result = getattr(self._client, name)(*arguments, **settings)
            return self._iterate(result) if inspect.isasyncgen(result) else in_background(result)

        return call

    def _iterate(self, updates):
        async def following():
            return await anext(updates, None)

        yield from iter(lambda: in_background(following()), None)


@pytest.fixture(params=[Client, Blocking], ids=["sync", "asyncio"])
def connect(request):
    clients = []
    yield lambda *a, **settings: clients.append(request.param(*a, **settings)) or clients[-1]
    for client in clients:
        client.close()


def seated(client, **settings):
    created = client.create_match("oregon", ["open", "open"], **settings)
    match_id = created.view.match_id
    return match_id, [client.join_match(match_id, "", created.invitation).seat_token for _ in "ab"]


def move(client, match_id, tokens):
    token = tokens[client.get_match(match_id, tokens[0]).to_move]
    view = client.get_match(match_id, token)
    return client.submit_move(view, view.legal_moves[0], token)


def test_a_whole_private_match_with_entropy_from_each_joiner(connect, replica):
    client = connect(replica.address)
    assert "oregon" in [game.name for game in client.list_games()]
    match_id, tokens = seated(client, private=True)

    while not (view := move(client, match_id, tokens)).end_reason:
        pass

    updates = list(client.watch_match(match_id, tokens[0]))
    assert len(updates) == view.seq == client.export_match(match_id, tokens[1]).count("\n") - 1
    assert len({update.event.joined.entropy for update in updates[1:3]} - {b""}) == 2


def test_a_refusal_has_its_code_and_reason(connect, replica):
    client = connect(replica.address)
    match_id, tokens = seated(client)

    with pytest.raises(TurnfoldError, match="start tile first") as caught:
        client.submit_move(client.get_match(match_id), "pass", tokens[0])

    assert (caught.value.code, caught.value.reason) == (
        grpc.StatusCode.INVALID_ARGUMENT,
        "ILLEGAL_MOVE",
    )


def test_calls_whose_connection_is_cut_land_once(connect, replica, start_proxy, redis):
    proxy = start_proxy(replica.port)
    client = connect(f"127.0.0.1:{proxy.port}")

    proxy.lose_reply_to = b"oregon"
    match_id = client.create_match("oregon", ["open", "easy"]).view.match_id
    proxy.lose_reply_to = b"Ada"
    joined = client.join_match(match_id, "Ada")
    proxy.lose_reply_to = b"start "
    view = client.submit_move(joined.view, joined.view.legal_moves[0], joined.seat_token)

    assert len(proxy.links) == 4
    assert [redis.xlen(key) for key in redis.keys("*match*")] == [view.seq] == [4]


def test_a_watch_resumes_by_itself_and_hides_heartbeats(connect, start_replica):
    first, other = start_replica(heartbeat_ms=5), start_replica()
    player = connect(other.address)
    match_id, tokens = seated(player)
    watch = connect(first.address).watch_match(match_id, after=player.get_match(match_id))
    move(player, match_id, tokens)
    assert next(watch).seq == 5

    with ThreadPoolExecutor(1) as pool:
        rest = pool.submit(lambda: [next(watch).seq for _ in range(2)])
        until(rest.running)
        first.stop()
        move(player, match_id, tokens)
        start_replica(port=first.port)
        move(player, match_id, tokens)

        assert rest.result(timeout=30) == [6, 7]


def test_a_wrong_address_is_reported_and_not_retried_for_ever(connect):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unused.getsockname()[1]}"

        with pytest.raises(TurnfoldError, match=f"cannot reach a Turnfold service at {address}"):
            connect(address, connect_s=0.1).list_games()


def test_the_example_bot_fits_in_twenty_lines_and_plays_a_whole_match(replica, start_worker):
    example = ROOT / "examples/random_bot.py"
    start_worker(replica.address)

    said = subprocess.check_output([sys.executable, example, replica.address], text=True)

    assert replica.api.is_finished(said.split()[1])
    assert len(example.read_text().splitlines()) <= 20


def test_a_seed_that_changes_during_the_join_is_noticed(connect, replica, redis, monkeypatch):
    def create():
        return replica.api.create("open", "easy", request_id="the same id, the same match id").id

    match_id, first_seed = create(), redis.dump(*redis.keys("*match*"))
    (key,) = redis.keys("*match*")
    redis.delete(key)
    create()
    build_request = requests.join

    def after_swapping_the_seed(*arguments):
        redis.restore(key, 0, first_seed, replace=True)
        return build_request(*arguments)

    monkeypatch.setattr(requests, "join", after_swapping_the_seed)
    with pytest.raises(TurnfoldError, match="changed its seed"):
        connect(replica.address).join_match(match_id)
