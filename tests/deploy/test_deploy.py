"""The commands, variables and probes in deploy/, run as processes through a whole match."""

import json
import re

import pytest
import redis

from tests.support.containers import (
    DEPLOY,
    Machine,
    compose_containers,
    kubernetes_containers,
    manifests,
)
from tests.support.http import post_json
from tests.support.processes import ROOT
from tests.support.servers import BACKEND_TOKEN, OPERATOR_TOKEN, WORKER_TOKEN
from tests.support.waiting import until
from turnfold_client import Client
from turnfold_engine.records.audit import audit
from turnfold_engine.rules.registry import installed_games
from turnfold_service.auth.key_files import make_signing_key

PASSWORD, API_KEY = "redis-password-for-tests", "api-key-for-tests"
EAGER = {"TURNFOLD_ARCHIVE_AFTER_S": "0"}


def start_when_ready(machine, container):
    running = machine.start(container)
    until(lambda: machine.passes(container, "ready") or running.process.poll() is not None)
    assert running.process.poll() is None, running.output
    return running


def assert_plays_a_signed_match(machine):
    with Client(f"127.0.0.1:{machine.ports[50051]}") as client:
        created = client.create_match("overland-route", ["open", "easy"], api_key=API_KEY)
        match_id = created.view.match_id
        with client.play_match(match_id, client.join_match(match_id).seat_token) as play:
            for update in play:
                if update.view.legal_moves:
                    play.submit_move(update.view, update.view.legal_moves[0])
        record, (key,) = client.export_match(match_id), client.list_keys()
    found = audit(installed_games(), record.encode(), [key.public_key])
    assert (found.verdict, found.signature) == ("sound", "trusted")


def assert_archives_and_takes_calls_through_a_proxy(machine, container):
    url = f"http://127.0.0.1:{machine.ports[8080]}/turnfold.v1.MatchService/ListGames"
    assert post_json(url, {}, x_forwarded_for="203.0.113.7")[0] == 200
    until(lambda: list(machine.volume(container.mounts[-1]).glob("*/*.jsonl")))


def assert_redis_is_locked_and_loses_nothing(machine):
    address = {"host": "127.0.0.1", "port": machine.ports[6379], "decode_responses": True}
    with redis.Redis(**address, password=PASSWORD) as client:
        config = client.config_get("requirepass", "appendonly", "appendfsync", "maxmemory-policy")
    assert sorted(config.values()) == sorted([PASSWORD, "yes", "always", "noeviction"])
    with Client(f"127.0.0.1:{machine.ports[50051]}") as client:
        assert client.get_status(OPERATOR_TOKEN).durability == "no acknowledged move can be lost"


def assert_ends_cleanly(running):
    assert running.process.wait(30) == 0
    lines = running.output.splitlines()
    assert {type(json.loads(line)) for line in lines} == {dict}


@pytest.mark.slow
def test_the_compose_file(launch, tmp_path):
    tokens = {"TURNFOLD_WORKER_TOKEN": WORKER_TOKEN, "TURNFOLD_OPERATOR_TOKEN": OPERATOR_TOKEN}
    containers = compose_containers(
        tokens | {"REDIS_PASSWORD": PASSWORD, "TURNFOLD_API_KEY": API_KEY}
    )
    machine = Machine(launch, tmp_path, host_names=list(containers))
    containers["service"].variables |= EAGER

    start_when_ready(machine, containers["redis"])
    for _ in "first", "again":
        assert machine.start(containers["signing-key"]).process.wait(30) == 0
    service = start_when_ready(machine, containers["service"])
    workers = machine.start(containers["workers"])

    assert_plays_a_signed_match(machine)
    assert_archives_and_takes_calls_through_a_proxy(machine, containers["service"])
    assert_redis_is_locked_and_loses_nothing(machine)
    for running in (workers, service):
        running.process.terminate()
        assert_ends_cleanly(running)


@pytest.mark.slow
def test_the_kubernetes_manifests(launch, tmp_path):
    tokens = {"worker-token": WORKER_TOKEN, "operator-token": OPERATOR_TOKEN}
    containers = kubernetes_containers(
        tokens | {"redis-password": PASSWORD, "api-key": API_KEY, "backend-token": BACKEND_TOKEN}
    )
    names = [m["metadata"]["name"] for m in manifests() if m["kind"] == "Service"]
    (scaler,) = (m for m in manifests() if m["kind"] == "HorizontalPodAutoscaler")
    metric = scaler["spec"]["metrics"][0]["external"]["metric"]
    machine, pod = Machine(launch, tmp_path, host_names=names), containers["service"]
    pod.variables |= EAGER
    make_signing_key(machine.volume(pod.mounts[0]) / "signing-key.pem")

    def jobs_waiting():
        ((label, value),) = metric["selector"]["matchLabels"].items()
        (but,) = metric["selector"]["matchExpressions"]
        assert (but["key"], but["operator"]) == ("ai", "NotIn")
        others = "|".join(but["values"])
        pattern = rf'^{metric["name"]}{{ai="(?!(?:{others})").*{label}="{value}".*}} (.*)'
        return sum(
            map(float, re.findall(pattern, machine.get(9090, "/metrics").read().decode(), re.M))
        )

    store = start_when_ready(machine, containers["redis"])
    service = start_when_ready(machine, pod)
    assert machine.passes(pod, "started")
    with Client(f"127.0.0.1:{machine.ports[50051]}") as client:
        for ai in ("bot:typo", "easy"):
            created = client.create_match("oregon", [ai, "open"], api_key=API_KEY)
            client.join_match(created.view.match_id)
    until(lambda: jobs_waiting() == 1)

    store.kill_all()
    until(lambda: not machine.passes(pod, "ready"))
    assert machine.passes(pod, "live")
    start_when_ready(machine, containers["redis"])
    until(lambda: machine.passes(pod, "ready"))
    assert_redis_is_locked_and_loses_nothing(machine)

    worker = start_when_ready(machine, containers["worker"])
    assert machine.passes(containers["worker"], "live")
    assert_plays_a_signed_match(machine)
    assert_archives_and_takes_calls_through_a_proxy(machine, pod)

    service.process.terminate()
    until(lambda: not machine.passes(pod, "ready"))
    assert machine.passes(pod, "live")
    worker.process.terminate()
    assert_ends_cleanly(worker)
    assert_ends_cleanly(service)


def test_the_image_is_built_from_every_package_with_the_makefiles_uv():
    let_in = re.findall(r"^!(.*)", (ROOT / ".dockerignore").read_text(), re.M)
    packages = re.findall(
        r'^turnfold\w* = "(.*)/turnfold\w*"', (ROOT / "pyproject.toml").read_text(), re.M
    )
    uv_version = re.search(r"UV_VERSION := (.*)", (ROOT / "Makefile").read_text())[1]

    assert set(let_in) > set(packages) != set()
    assert f"uv=={uv_version} " in (DEPLOY / "Dockerfile").read_text()
