"""Real worker processes."""

import itertools
import re
import signal
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from rig.plugins.breakthrough import Breakthrough
from tests.support.http import fetch
from tests.support.monitor import JOB_LEASES
from tests.support.processes import turnfold
from tests.support.waiting import until
from turnfold.v1.match_pb2 import OFFER_KIND_PAUSE
from turnfold_ai.games.oregon.evaluator import PLACING_SHARE, USEFUL_TURN_MS
from turnfold_client import Client
from turnfold_engine.rules.registry import Registry
from turnfold_service.redis import multiplexer


@pytest.mark.slow
def test_a_match_of_ais_alone_runs_to_its_end_with_nobody_watching(server, redis, start_worker):
    match = server.api.create("easy", "medium", "easy")

    worker = start_worker(server.address)

    until(lambda: not redis.keys("*:jobs*"), timeout_s=120)
    moves = [update.event.moved for update in server.api.watch(match.id)]
    assert server.api.is_finished(match.id)
    assert any(moved.move == "extra" for moved in moves)
    assert "failed" not in worker.output


def test_a_searching_worker_stops_on_sigterm_and_returns_its_job(
    start_server, start_worker, plug_ins
):
    # Breakthrough's first search is always long. Our games' are short, or may be solved at once.
    server = start_server(games=Registry([Breakthrough()]), lease_grace_ms=600_000)
    worker = start_worker(server.address, TURNFOLD_GAMES="breakthrough", **plug_ins).ready()
    idle_cpu_s = psutil.Process(worker.process.pid).cpu_times().user
    match = server.api.create("hard", "person", game="breakthrough")
    until(lambda: psutil.Process(worker.process.pid).cpu_times().user > idle_cpu_s + 0.03)

    worker.process.send_signal(signal.SIGTERM)

    assert worker.process.wait(timeout=10) == 0
    # It did not finish its search first: the same decision is there for the next worker.
    view = server.api.claim("hard", game="breakthrough").view
    assert (view.match_id, view.seq) == (match.id, 2)


@pytest.mark.slow
def test_a_killed_workers_job_goes_to_another(start_server, redis, start_worker):
    server = start_server(ai_turn_ms=1000, lease_grace_ms=500)
    match = server.api.create("hard", "person", game="overland-route")
    doomed = start_worker(server.address)
    until(lambda: redis.keys(JOB_LEASES))
    doomed.kill_all()

    start_worker(server.address)

    assert next(server.api.watch(match.id, after_seq=2)).event.moved.seat == 0


@pytest.mark.slow
def test_a_worker_idle_beyond_the_socket_timeout_takes_its_next_job(
    start_server, start_worker, monkeypatch
):
    monkeypatch.setattr(multiplexer, "TIMEOUT_S", 2)
    server = start_server()
    worker = start_worker(server.address).ready()
    until(lambda: server.app.storage.log.notices.idle_workers)
    idle_since = time.monotonic()
    until(lambda: time.monotonic() > idle_since + 1.5 * multiplexer.TIMEOUT_S)

    match = server.api.create("easy", "person")

    assert next(server.api.watch(match.id, after_seq=2)).event.HasField("moved")
    assert "WARNING" not in worker.output


@pytest.mark.slow
def test_through_a_long_outage_workers_and_watches_keep_knocking_and_then_resume(
    start_server, start_proxy, start_worker
):
    """gRPC's default backoff would take four minutes over a dozen tries, and as long to return."""
    first = start_server()
    match = first.api.create("person", "easy")
    turn, proxies = first.api.turn(match), [start_proxy(first.port), start_proxy(first.port)]
    start_worker(f"127.0.0.1:{proxies[0].port}").ready()
    with Client(f"127.0.0.1:{proxies[1].port}") as client, ThreadPoolExecutor(1) as pool:
        watch = client.watch_match(match.id)
        next(watch)
        answered = pool.submit(next, (update for update in watch if update.seq == 4))
        first.stop()

        until(lambda: all(proxy.connections > 12 for proxy in proxies), timeout_s=60)
        start_server(port=first.port).api.move(*turn)

        assert answered.result(timeout=30).event.moved.seat == 1


@pytest.mark.slow
def test_a_worker_with_no_token_or_a_wrong_one_says_so_and_exits(server):
    without = turnfold("worker", "--server", server.address)
    wrong = turnfold("worker", "--server", server.address, TURNFOLD_WORKER_TOKEN="guess")

    assert (without.returncode, wrong.returncode) == (1, 1)
    assert "TURNFOLD_WORKER_TOKEN" in without.stderr
    assert "not the service's worker token" in wrong.stderr


@pytest.mark.slow
def test_against_people_each_answer_is_held_and_holds_up_no_other_match(server, start_worker):
    start_worker(server.address, TURNFOLD_PACE_MS="2000").ready()
    paced, unattended = server.api.create("easy", "person"), server.api.create("easy", "easy")

    _, started, moved = itertools.islice(server.api.watch(paced.id), 3)

    assert moved.event.time_ms - started.event.time_ms >= 2000
    assert next(server.api.watch(unattended.id, after_seq=2)).event.time_ms < moved.event.time_ms


@pytest.mark.slow
def test_a_quick_decision_on_a_hidden_hand_lets_no_other_match_in_early(server, start_worker):
    start_worker(server.address, TURNFOLD_PACE_MS="1").ready()
    match, other = (server.api.create("easy", second) for second in ("person", "easy"))

    started = next(server.api.watch(match.id, after_seq=1)).event
    moved = next(server.api.watch(other.id, after_seq=2)).event

    # The rule of thumb takes a millisecond, and its first slot is its whole budget.
    assert moved.time_ms - started.time_ms >= int(USEFUL_TURN_MS * PLACING_SHARE) - 1


def test_a_worker_outlasts_a_full_redis_and_warns_once(start_server, redis, start_worker):
    server = start_server(metrics_port=0)
    match = server.api.create("easy", "person")
    redis.config_set("maxmemory", 1)
    worker = start_worker(server.address)

    def rejections():
        _, metrics = fetch(f"{server.inside.metrics_url}/metrics")
        return sum(map(float, re.findall(r'_total{.*reason="STORE_FULL"} (.*)', metrics)))

    until(lambda: rejections() >= 3)
    redis.config_set("maxmemory", 0)

    until(lambda: server.api.get(match.id).seq > 2)
    assert worker.output.count("trying again") == 1


def test_an_answer_that_a_pause_has_overtaken_is_no_failure(server, api, start_worker, tmp_path):
    (tmp_path / "late.py").write_text(
        "import pathlib, time\n"
        "def choose(decision):\n"
        "    print('thinking', flush=True)\n"
        f"    while not pathlib.Path({str(tmp_path / 'go')!r}).exists(): time.sleep(0.01)\n"
        "    return decision.legal_moves[0]\n"
    )
    match = api.create("bot:late", "person", "person", offers=[OFFER_KIND_PAUSE])
    worker = start_worker(server.address, TURNFOLD_BOT="late=late:choose", PYTHONPATH=str(tmp_path))
    until(lambda: "thinking" in worker.output)
    api.call("MakeOffer", match.tokens[1], match_id=match.id, kind=OFFER_KIND_PAUSE)
    api.call("AnswerOffer", match.tokens[2], match_id=match.id, accept=True)

    (tmp_path / "go").touch()
    labels = {"method": "AnswerJob", "reason": "MATCH_PAUSED"}
    until(lambda: server.app.metrics.registry.get_sample_value("turnfold_refusals_total", labels))
    api.call("ResumeMatch", match.tokens[1], match_id=match.id)

    until(lambda: api.get(match.id).to_move == 1)
    assert "Traceback" not in worker.output
