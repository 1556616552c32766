"""Each test runs on the blocking client, on the asyncio one, and over the socket."""

import inspect
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import grpc
import pytest

from tests.support.clients import move, seated
from tests.support.processes import ROOT
from tests.support.servers import OPERATOR_TOKEN
from tests.support.waiting import until
from turnfold.v1.match_pb2 import MATCH_STATUS_OPEN, MATCH_STATUS_PLAYING
from turnfold_client import AsyncClient, Client, TurnfoldError, requests


def test_a_whole_private_match_with_entropy_from_each_joiner(connect, server):
    client = connect(server.address)
    assert "oregon" in [game.name for game in client.list_games()]
    match_id, tokens = seated(client, private=True)

    while not (view := move(client, match_id, tokens)).end_reason:
        pass

    updates = list(client.watch_match(match_id, tokens[0]))
    assert len(updates) == view.seq == client.export_match(match_id, tokens[1]).count("\n") - 1
    assert len({update.event.joined.entropy for update in updates[1:3]} - {b""}) == 2


def test_an_error_has_its_code_and_reason(connect, server):
    client = connect(server.address)
    match_id, tokens = seated(client)

    with pytest.raises(TurnfoldError, match="start tile first") as caught:
        client.submit_move(client.get_match(match_id), "pass", tokens[0])

    assert (caught.value.code, caught.value.reason) == (
        grpc.StatusCode.INVALID_ARGUMENT,
        "ILLEGAL_MOVE",
    )


def test_a_watch_resumes_by_itself_and_hides_heartbeats(connect, start_server):
    first, other = start_server(heartbeat_ms=5), start_server()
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
        start_server(port=first.port)
        move(player, match_id, tokens)

        assert rest.result(timeout=30) == [6, 7]


def test_a_wrong_address_is_reported_and_not_retried_for_ever(connect):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unused.getsockname()[1]}"

        with pytest.raises(TurnfoldError, match=f"reach a Turnfold service at .*{address}"):
            connect(address, connect_s=0.1).list_games()


@pytest.mark.slow
def test_the_example_bot_fits_in_twenty_lines_and_plays_a_whole_match(server, start_worker):
    example = ROOT / "examples/random_bot.py"
    start_worker(server.address)

    said = subprocess.check_output([sys.executable, example, server.address], text=True)

    assert server.api.is_finished(said.split()[1])
    assert len(example.read_text().splitlines()) <= 20


def test_a_seed_that_changes_during_the_join_is_noticed(connect, server, redis, monkeypatch):
    def create():
        return server.api.create("open", "easy", request_id="the same id, the same match id").id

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
        connect(server.address).join_match(match_id)


def test_both_clients_have_the_same_methods_and_parameters():
    def methods(client):
        public = (name for name in dir(client) if name == "__init__" or name[0] != "_")
        return {name: inspect.signature(getattr(client, name)).parameters for name in public}

    assert methods(Client) == methods(AsyncClient)


def test_listing_turns_the_pages_and_filters(connect, server, monkeypatch):
    monkeypatch.setattr(requests, "PAGE_SIZE", 2)
    client = connect(server.address)
    waiting = {client.create_match("oregon", ["open", "easy"]).view.match_id for _ in range(5)}
    playing, _ = seated(client)
    private, _ = seated(client, private=True)
    client.create_match("cinque-terre", ["open", "easy"])

    def listed(*filters):
        return sorted(match.match_id for match in client.list_matches(*filters))

    assert listed("oregon", MATCH_STATUS_OPEN) == sorted(waiting)
    assert listed("", MATCH_STATUS_PLAYING) == [playing]
    assert listed("", MATCH_STATUS_PLAYING, OPERATOR_TOKEN) == sorted([playing, private])


def test_undo_gives_back_the_position_before_the_move(connect, server):
    client = connect(server.address)
    match_id, tokens = seated(client)
    while not (after := move(client, match_id, tokens)).can_undo:
        pass
    token = tokens[after.my_seat]

    undone = client.undo_move(after, token)

    before = client.get_match(match_id, token, at_seq=after.seq - 1)
    assert (undone.seq, undone.state) == (after.seq + 1, before.state)


def test_a_match_is_resigned_looked_into_and_played_again(connect, server):
    client = connect(server.address)
    match_id, tokens = seated(client, private=True, turn_s=600, hand_to_ai=True)
    own = client.get_match(match_id, tokens[1])

    ended = client.resign_match(match_id, tokens[0])
    offered, accepted = (client.rematch(match_id, token) for token in tokens)

    assert (ended.end_reason, ended.winners) == ("resigned", [1])
    assert client.get_match(match_id, tokens[0], at_seq=own.seq, as_seat=1).state == own.state
    assert next(client.watch_match(match_id, tokens[0], as_seat=1)).view.my_seat == 1
    view = accepted.view
    assert (offered.seat, accepted.seat, view.status) == (1, 0, MATCH_STATUS_PLAYING)
    assert (view.rematch_of, view.clock.turn_s, view.clock.hand_to_ai) == (match_id, 600, True)
    updates = islice(client.watch_match(view.match_id, accepted.seat_token), 1, 3)
    assert [len(update.event.joined.entropy) for update in updates] == [16, 16]


def test_the_creator_cancels_a_match_that_has_not_started(connect, server):
    client = connect(server.address)
    created = client.create_match("oregon", ["open", "easy"])

    view = client.cancel_match(created.view.match_id, created.creator_token)

    assert view.end_reason == "cancelled"


def test_a_watcher_that_asks_for_heartbeats_learns_that_no_worker_is_there(
    connect, start_server, monkeypatch
):
    monkeypatch.setattr("turnfold_service.watch.watchers.NO_WORKER_AFTER_MS", 0)
    client = connect(start_server(heartbeat_ms=20).address)
    view = client.create_match("oregon", ["bot:absent", "easy"]).view

    watch = client.watch_match(view.match_id, after=view, heartbeats=True)

    assert any(update.no_worker for update in islice(watch, 500))


def test_a_callers_request_id_makes_a_repeat_from_another_client_land_once(connect, server):
    clients = [connect(server.address) for _ in "ab"]
    ids = {name: {"request_id": f"{name}, as the caller stored it"} for name in "CJMUR"}

    first, again = (c.create_match("cinque-terre", ["open", "open"], **ids["C"]) for c in clients)
    assert first.creator_token == again.creator_token
    match_id = first.view.match_id
    (token,) = {client.join_match(match_id, **ids["J"]).seat_token for client in clients}
    tokens = [token, clients[0].join_match(match_id).seat_token]
    for _ in range(2):
        move(clients[0], match_id, tokens)

    view = clients[0].get_match(match_id, token)
    first, again = (c.submit_move(view, "move 1", token, **ids["M"]) for c in clients)
    assert first.seq == again.seq == view.seq + 1
    assert {c.undo_move(first, token, **ids["U"]).seq for c in clients} == {view.seq + 2}
    with clients[1].play_match(match_id, token) as play:
        play.submit_move(view, "move 1", **ids["M"])
    assert clients[0].resign_match(match_id, token).seq == view.seq + 4
    assert len({c.rematch(match_id, token, **ids["R"]).seat_token for c in clients}) == 1


def test_a_finished_match_is_audited_and_names_its_rematch(connect, server):
    client = connect(server.address)
    match_id, tokens = seated(client)
    client.resign_match(match_id, tokens[0])

    rematch = client.rematch(match_id, tokens[0])

    assert client.audit_match(match_id).sound
    assert client.get_match_details(match_id).rematch_id == rematch.view.match_id


def test_the_operators_calls(connect, server):
    operator = connect(server.address, token=OPERATOR_TOKEN)
    match_id, _ = seated(connect(server.address))

    assert operator.get_status().unfinished_matches == 1
    assert operator.get_match(match_id, operator.reissue_token(match_id, 1)).my_seat == 1
    assert operator.abort_match(match_id).end_reason == "aborted"
    operator.delete_match(match_id)
    assert list(operator.list_matches()) == []
