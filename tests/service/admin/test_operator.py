import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc
from prometheus_client.parser import text_string_to_metric_families

from tests.support.api import Api, rejected
from tests.support.http import fetch
from tests.support.processes import turnfold
from tests.support.servers import OPERATOR_TOKEN, WORKER_TOKEN
from tests.support.waiting import until
from turnfold.v1.match_pb2 import Clock, Seat


@pytest.mark.parametrize("method", ["GetStatus", "AbortMatch", "ReissueToken", "DeleteMatch"])
def test_each_call_needs_the_operator_s_token(api, start_server, method):
    match = api.create()
    fields = {} if method == "GetStatus" else {"match_id": match.id}

    with rejected("PERMISSION_DENIED", "NOT_ALLOWED"):
        api.call(method, WORKER_TOKEN, **fields)
    with rejected("UNAUTHENTICATED", "WRONG_TOKEN"):
        api.call(method, match.tokens[0], **fields)
    with rejected("UNAUTHENTICATED", "TOKEN_REQUIRED"):
        start_server(operator_token="").api.call(method, **fields)
    assert api.get(match.id).seq == 2


def test_a_reissued_token_replaces_the_old_one_on_every_server(api, start_server):
    match, other = api.create(), start_server().api
    view, old = other.turn(match)
    stolen, opponent = (other.watch(match.id, token, after_seq=1) for token in match.tokens)
    next(stolen), next(opponent)

    new = api.call("ReissueToken", OPERATOR_TOKEN, match_id=match.id, seat=0).seat_token

    with rejected("UNAUTHENTICATED", "WRONG_TOKEN"):
        other.move(view, old)
    with rejected("UNAUTHENTICATED", "WRONG_TOKEN"):
        next(stolen)
    assert next(opponent).event.HasField("reissued")
    match.tokens[0] = new
    end = api.play(match)
    assert len(list(api.watch(match.id, new))) == end.seq
    assert [seat.reissue_events for seat in api.audit(match.id).seats] == [[3], []]


def test_only_a_person_s_seat_has_a_token_to_reissue(api):
    match = api.create("person", "easy", "open")
    for seat in (1, 2, 3):
        with rejected("INVALID_ARGUMENT", "BAD_SEATS", f"no person holds seat {seat}"):
            api.call("ReissueToken", OPERATOR_TOKEN, match_id=match.id, seat=seat)


@pytest.mark.parametrize("damage", [None, "last", "first"])
def test_a_deleted_match_leaves_no_name_in_redis(api, start_server, redis, damage):
    match, other = api.create(Seat(name="Zelda"), "person"), start_server().api
    kept, watch = api.create(), other.watch(match.id, after_seq=1)
    next(watch)
    (stream,) = redis.keys(f"*match:{match.id}")
    if damage == "first":
        redis.xdel(stream, "1-0")
    elif damage:
        redis.xadd(stream, {"hash": "", "event": "junk"}, id="3-0")
    redis.config_set("rdbcompression", "no")
    assert any(b"Zelda" in (redis.dump(key) or b"") for key in redis.scan_iter())

    api.call("DeleteMatch", OPERATOR_TOKEN, match_id=match.id)

    for key in redis.scan_iter():
        assert b"Zelda" not in (value := redis.dump(key) or b"")
        # The feed and the acts tell of the deletion by its ID, and a tombstone reserves the ID.
        if not key.endswith((b":outbox", b":feed", b":acts", b":archived")):
            assert match.id.encode() not in key + value
    assert [one.match_id for one in api.call("ListMatches").matches] == [kept.id]
    with rejected("NOT_FOUND", "MATCH_NOT_FOUND"):
        other.get(match.id)
    if not damage:
        with rejected("NOT_FOUND", "MATCH_NOT_FOUND"):
            next(watch)
    with rejected("NOT_FOUND", "MATCH_NOT_FOUND"):
        api.call("DeleteMatch", OPERATOR_TOKEN, match_id=match.id)


def test_status_shows_the_workers_the_queues_and_a_job_that_was_dead_lettered(api, start_server):
    failing, _ = api.create("easy", "person"), api.create("bot:absent", "hard")
    for _ in range(3):
        api.give_back(api.claim(), failed=True)
    api.claim()
    api.create("easy", "person", game="overland-route")
    api.claim(game="overland-route")

    status = start_server().api.call("GetStatus", OPERATOR_TOKEN)

    assert sorted(worker.plays[0] for worker in status.workers) == [
        "oregon:1:easy",
        "overland-route:1:easy",
    ]
    queues = [
        (q.ai, q.has_people, q.waiting, q.leased, q.workers)
        for q in status.queues
        if q.ai != "easy" or q.game != "oregon"
    ]
    assert queues == [("bot:absent", False, 1, 0, 0), ("easy", True, 0, 1, 1)]
    assert 0 < status.queues[0].oldest_ms < 60_000
    assert [(job.match_id, job.seq, job.ai) for job in status.failed_jobs] == [
        (failing.id, 2, "easy")
    ]
    assert status.unfinished_matches == 3


def test_players_are_told_that_no_worker_plays_their_ai_and_then_that_one_does(api, monkeypatch):
    monkeypatch.setattr("turnfold_service.watch.watchers.NO_WORKER_AFTER_MS", 0)
    match = api.create("bot:rare", "person")
    api.claim("easy")
    watch = api.watch(match.id, after_seq=2)
    assert api.get_raw(match.id).no_worker
    assert next(watch).no_worker

    api.claim("bot:rare")

    assert not next(watch).no_worker
    assert not api.get_raw(match.id).no_worker


def test_the_metrics_count_events_errors_watchers_and_waiting_jobs(start_server):
    server = start_server(metrics_port=0)
    api = server.api
    watch = api.watch(api.create("hard", "person").id)
    next(watch)
    api.play(api.create(), moves=3)
    api.create("bot:made-up", "person")
    with rejected("NOT_FOUND", "MATCH_NOT_FOUND"):
        api.get("0" * 20)

    families = text_string_to_metric_families(fetch(f"{server.inside.metrics_url}/metrics")[1])

    values = {(s.name, *s.labels.values()): s.value for one in families for s in one.samples}
    assert values["turnfold_events_total", "moved"] == 3
    assert values["turnfold_call_seconds_count", "SubmitMove"] == 3
    assert values["turnfold_refusals_total", "GetMatch", "MATCH_NOT_FOUND"] == 1
    assert values["turnfold_jobs_waiting", "hard", "people", "oregon"] == 1
    assert values["turnfold_jobs_waiting", "bot", "people", "oregon"] == 1
    assert values["turnfold_unfinished_matches",] == 3
    assert values["turnfold_watchers",] == values["turnfold_store_up",] == 1


@pytest.mark.slow
def test_sigterm_fails_the_probes_serves_on_and_then_sends_streams_elsewhere(
    launch, redis, redis_process
):
    flags = ["--redis", redis_process.url, "--port", "0", "--metrics-port", "0", "--drain-s", "3"]
    running = launch("serve", *flags, TURNFOLD_WORKER_TOKEN=WORKER_TOKEN)
    until(lambda: "/metrics" in running.output)
    probes = running.output.partition("Metrics are at ")[2].partition("/metrics")[0]
    api = Api(running.output.partition("ready on ")[2].split()[0].rstrip("."), WORKER_TOKEN)
    match, claim = api.create(), api.claim_later(wait_ms=30_000)
    watch = api.watch(match.id, after_seq=1)
    next(watch)
    assert fetch(f"{probes}/readyz")[0] == 200

    running.process.terminate()

    until(lambda: fetch(f"{probes}/readyz") == (503, "draining\n"))
    health = health_pb2_grpc.HealthStub(api.channel).Check(health_pb2.HealthCheckRequest())
    assert (health.status, fetch(f"{probes}/livez")[0]) == (health.NOT_SERVING, 200)
    assert api.play(match, moves=1) == api.get(match.id)
    assert next(watch).seq == 3
    with rejected("UNAVAILABLE", "SHUTTING_DOWN"):
        next(watch)
    with rejected("UNAVAILABLE", "SHUTTING_DOWN"):
        claim.result()
    assert running.process.wait(30) == 0


@pytest.mark.slow
def test_rebuild_restores_the_listings_and_the_clocks(start_server, redis, redis_process):
    first = start_server()
    timed, waiting = first.api.create(clock=Clock(turn_s=2)), first.api.create("open", "open")
    gone = first.api.create(game="overland-route")
    first.stop()
    redis.delete(*redis.keys("*:deadlines"), *redis.keys("*:activity"), *redis.keys("*:oregon:*"))
    redis.delete(*redis.keys(f"*{gone.id}"))

    assert turnfold("rebuild", "--redis", redis_process.url).returncode == 0

    api = start_server().api
    assert {one.match_id for one in api.call("ListMatches").matches} == {timed.id, waiting.id}
    assert api.kinds(timed.id)[-2:] == ["timed_out", "ended"]
    assert api.call("GetStatus", OPERATOR_TOKEN).unfinished_matches == 1
