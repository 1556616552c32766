"""The client retries through what a proxy or a rollout puts in the place of an answer."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.clients import seated
from tests.support.nginx import run_nginx
from tests.support.waiting import until
from turnfold_client import Client, TurnfoldError, retries
from turnfold_engine.rules.registry import Registry, installed_games


@pytest.mark.slow
@pytest.mark.parametrize("status", [500, 520, 524])
def test_a_gateways_own_status_is_retried(server, launch, tmp_path, status):
    away, log = tmp_path / "away", tmp_path / "access.log"
    location = f"""location / {{
        access_log {log};
        if (-f {away}) {{ return {status} "the origin is away"; }}
        grpc_pass {server.address};
    }}"""
    address = run_nginx(launch, tmp_path, location, http2=True)
    with ThreadPoolExecutor() as pool, Client(address, connect_s=60) as client:
        away.touch()
        games = pool.submit(client.list_games)
        until(lambda: log.read_text().count(f" {status} ") > 1 or games.done())
        away.unlink()

        assert len(games.result()) == 3


def test_a_move_waits_out_a_server_that_lacks_its_game(start_server, monkeypatch):
    monkeypatch.setattr(retries, "UNSERVED_GAME_S", 0.1)
    new = start_server()
    old = start_server(games=Registry([installed_games().newest("overland-route")]))
    with Client(new.address) as client:
        match_id, tokens = seated(client)
        view = client.get_match(match_id, tokens[0])
    labels = {"method": "SubmitMove", "reason": "GAME_UNAVAILABLE"}
    count = old.app.metrics.registry.get_sample_value

    with ThreadPoolExecutor() as pool, Client(old.address) as client:
        with pytest.raises(TurnfoldError) as unserved:
            client.get_match(match_id, tokens[0])
        moved = pool.submit(client.submit_move, view, view.legal_moves[0], tokens[0])
        until(lambda: (count("turnfold_refusals_total", labels) or 0) > 5 or moved.done())
        old.stop()
        start_server(port=old.port)

        assert moved.result().seq > view.seq
    assert unserved.value.reason == "GAME_UNAVAILABLE"
