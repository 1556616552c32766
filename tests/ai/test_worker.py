"""Real worker processes."""

import itertools
import re
import signal
import time
from concurrent.futures import ThreadPoolExecutor

import psutil

from tests.support.http import fetch
from tests.support.processes import turnfold
from tests.support.waiting import until
from turnfold_client import Client
from turnfold_service.store.redis import pipe


def test_a_match_of_ais_alone_runs_to_its_end_with_nobody_watching(replica, redis, start_worker):
    match = replica.api.create("easy", "medium", "easy")

    worker = start_worker(replica.address)

    until(lambda: not redis.keys("*jobs*"), timeout_s=120)
    moves = [update.event.moved for update in replica.api.watch(match.id)]
    assert replica.api.is_finished(match.id)
    assert any(moved.move == "extra" for moved in moves)
    assert "failed" not in worker.output


def test_a_searching_worker_stops_on_sigterm_and_returns_its_job(
    start_replica, redis, start_worker
):
    replica = start_replica(lease_grace_ms=600_000)
    worker = start_worker(replica.address).ready()
    idle_cpu_s = psutil.Process(worker.process.pid).cpu_times().user
    match = replica.api.create("hard", "person")
    until(lambda: psutil.Process(worker.process.pid).cpu_times().user > idle_cpu_s + 0.03)

    worker.process.send_signal(signal.SIGTERM)

    assert worker.process.wait(timeout=10) == 0
    # It did not finish its search first: the same decision is there for the next worker.
    view = replica.api.claim("hard").view
    assert (view.match_id, view.seq) == (match.id, 2)


def test_a_killed_workers_job_goes_to_another(start_replica, redis, start_worker):
    replica = start_replica(ai_turn_ms=1000, lease_grace_ms=500)
    match, doomed = replica.api.create("hard", "person"), start_worker(replica.address)
    until(lambda: redis.keys("*leases*"))
    doomed.kill_all()

    start_worker(replica.address)

    assert next(replica.api.watch(match.id, after_seq=2)).event.moved.seat == 0


def test_a_worker_idle_beyond_the_socket_timeout_takes_its_next_job(
    start_replica, start_worker, monkeypatch
):
    monkeypatch.setattr(pipe, "TIMEOUT_S", 2)
    replica = start_replica()
    worker = start_worker(replica.address).ready()
    until(lambda: replica.app.notices.idle_workers)
    idle_since = time.monotonic()
    until(lambda: time.monotonic() > idle_since + 1.5 * pipe.TIMEOUT_S)

    match = replica.api.create("easy", "person")

    assert next(replica.api.watch(match.id, after_seq=2)).event.HasField("moved")
    assert "WARNING" not in worker.output


def test_through_a_long_outage_workers_and_watches_keep_knocking_and_then_resume(
    start_replica, start_proxy, start_worker
):
    """gRPC's default backoff would take four minutes over a dozen tries, and as long to return."""
    first = start_replica()
    match = first.api.create("person", "easy")
    turn, proxies = first.api.turn(match), [start_proxy(first.port), start_proxy(first.port)]
    start_worker(f"127.0.0.1:{proxies[0].port}").ready()
    with Client(f"127.0.0.1:{proxies[1].port}") as client, ThreadPoolExecutor(1) as pool:
        watch = client.watch_match(match.id)
        next(watch)
        answered = pool.submit(next, (update for update in watch if update.seq == 4))
        first.stop()

        until(lambda: all(proxy.connections > 12 for proxy in proxies), timeout_s=60)
        start_replica(port=first.port).api.move(*turn)

        assert answered.result(timeout=30).event.moved.seat == 1


def test_a_worker_with_no_token_or_a_wrong_one_says_so_and_exits(replica):
    without = turnfold("worker", "--server", replica.address)
    wrong = turnfold("worker", "--server", replica.address, TURNFOLD_WORKER_TOKEN="guess")

    assert (without.returncode, wrong.returncode) == (1, 1)
    assert "TURNFOLD_WORKER_TOKEN" in without.stderr
    assert "not the service's worker token" in wrong.stderr


def test_against_people_each_answer_is_held_and_holds_up_no_other_match(replica, start_worker):
    start_worker(replica.address, TURNFOLD_PACE_MS="2000").ready()
    paced, unattended = replica.api.create("easy", "person"), replica.api.create("easy", "easy")

    _, started, moved = itertools.islice(replica.api.watch(paced.id), 3)

    assert moved.event.time_ms - started.event.time_ms >= 2000
    assert next(replica.api.watch(unattended.id, after_seq=2)).event.time_ms < moved.event.time_ms


def test_a_worker_outlasts_a_full_redis_and_warns_once(start_replica, redis, start_worker):
    replica = start_replica(metrics_port=0)
    match = replica.api.create("easy", "person")
    redis.config_set("maxmemory", 1)
    worker = start_worker(replica.address)

    def rejections():
        _, metrics = fetch(f"{replica.inside.metrics_url}/metrics")
        return sum(map(float, re.findall(r'_total{.*reason="STORE_FULL"} (.*)', metrics)))

    until(lambda: rejections() >= 3)
    redis.config_set("maxmemory", 0)

    until(lambda: replica.api.get(match.id).seq > 2)
    assert worker.output.count("trying again") == 1
