"""`turnfold up` and its embedded Redis, as real processes."""

import json
import shlex
import signal
import subprocess
import sys

import psutil
import pytest
import redis

from tests.support.api import Api
from tests.support.processes import IGNORING_SIGINT, is_gone, turnfold
from tests.support.waiting import until
from turnfold_client import Client
from turnfold_common.errors import SetupError
from turnfold_local import die_with_parent, redis_binary


@pytest.fixture
def data(tmp_path):
    return tmp_path / "my data"


@pytest.fixture
def up(launch, data):
    return lambda *flags, port=0: launch("up", "--data", data, "--port", port, *flags).ready()


def child_named(running, word):
    def find():
        living = [child for child in running.children() if not is_gone(child)]
        return next((c for c in living if word in " ".join(c.cmdline())), None)

    return until(find)


@pytest.mark.slow
def test_after_sigkill_the_match_goes_on_and_its_record_replays_with_no_server(up, tmp_path):
    running = up()
    with Client(running.address) as client:
        match_id = client.create_match("oregon", ["open", "easy"]).view.match_id
        token, seqs, kills = client.join_match(match_id, "Ada").seat_token, [], [20, 45]
        for update in client.watch_match(match_id, token):
            seqs.append(update.seq)
            if not update.view.legal_moves:
                continue
            accepted = client.submit_move(update.view, update.view.legal_moves[0], token)
            if kills and accepted.seq >= kills[0]:
                kills.pop(0)
                running.kill_all()
                running = up(port=running.port)
                assert client.get_match(match_id).seq >= accepted.seq
    record = tmp_path / "match.jsonl"
    assert turnfold("export", match_id, "--server", running.address, "-o", record).returncode == 0
    running.kill_all()

    replayed = json.loads(turnfold("replay", record, "--json").stdout)

    assert (kills, seqs) == ([], list(range(1, update.seq + 1)))
    assert (replayed["scores"], replayed["hash"]) == (update.view.scores, update.view.hash)
    red, blue = update.view.scores
    assert f"Final score: Ada (R) {red}, Easy AI (B) {blue}." in turnfold("replay", record).stdout


@pytest.mark.slow
@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGTERM, signal.SIGINT])
def test_redis_and_the_workers_end_with_their_parent(up, ending):
    running = up("--workers", 2)
    until(lambda: len(running.children()) == 3)
    children = running.children()

    running.process.send_signal(ending)

    assert running.process.wait(30) == (-ending if ending == signal.SIGKILL else 0)
    until(lambda: all(map(is_gone, children)))
    assert "Traceback" not in running.output


@pytest.mark.slow
def test_up_in_a_background_shell_still_stops_on_sigint(launch, data):
    running = launch(*IGNORING_SIGINT, "up", "--data", data, "--port", 0, command="sh").ready()
    children = running.children()

    running.process.send_signal(signal.SIGINT)

    assert running.process.wait(30) == 0
    until(lambda: all(map(is_gone, children)))


def test_dying_with_the_parent_on_systems_other_than_linux_ends_the_child_too():
    launcher = (
        "import runpy, sys; sys.platform = 'darwin';"
        f"runpy.run_path({die_with_parent.__file__!r}, run_name='__main__')"
    )
    command = [sys.executable, "-c", launcher, "/bin/sh", "-c", "echo $$; exec sleep 100"]
    starter = (
        f"import os, subprocess as s; c = {command!r}; s.run([*c[:3], str(os.getpid()), *c[3:]])"
    )
    with subprocess.Popen([sys.executable, "-c", starter], stdout=subprocess.PIPE) as parent:
        child = psutil.Process(int(parent.stdout.readline()))

        parent.kill()

    until(lambda: is_gone(child))


@pytest.mark.slow
def test_a_dead_redis_or_worker_is_started_again(up):
    running = up()

    child_named(running, "redis-server").kill()
    child_named(running, "worker --server").kill()

    with Client(running.address) as client:
        match_id = client.create_match("oregon", ["easy", "easy"]).view.match_id
        assert any(update.event.HasField("moved") for update in client.watch_match(match_id))


@pytest.mark.slow
def test_the_embedded_redis_is_private_and_syncs_every_write(launch, tmp_path_factory):
    data = tmp_path_factory.mktemp("d")
    launch("serve", "--data", data, "--port", 0).ready()

    with redis.Redis(unix_socket_path=str(data / "redis/redis.sock"), decode_responses=True) as own:
        config = own.config_get("appendonly", "appendfsync", "port")

    assert config == {"appendonly": "yes", "appendfsync": "always", "port": "0"}
    assert (data / "worker-token").stat().st_mode & 0o077 == 0


@pytest.mark.slow
def test_a_second_start_on_one_folder_names_the_first(up, data):
    first = up()

    second = turnfold("up", "--data", data, "--port", 0)

    assert second.returncode == 1
    assert f"{data} is in use" in second.stderr
    assert f"process {first.process.pid}, serving on {first.address}" in second.stderr
    assert Api(first.address).create().id


@pytest.mark.slow
def test_a_second_serve_on_a_busy_port_names_the_port(server, redis_process):
    second = turnfold("serve", "--redis", redis_process.url, TURNFOLD_PORT=str(server.port))

    assert second.returncode == 1
    assert f"port {server.port}: Address in use" in second.stderr


def test_a_redis_out_of_reach_is_named_without_its_password(tmp_path):
    failed = turnfold("serve", "--redis", f"unix://user:hunter2@{tmp_path}/none.sock", "--port", 0)

    assert failed.returncode == 1
    assert "none.sock" in failed.stderr
    assert "hunter2" not in failed.stderr


@pytest.mark.slow
def test_a_damaged_append_only_file_is_named_with_a_repair_that_works(up, data):
    running = up()
    match = Api(running.address).create()
    running.kill_all()
    (damaged,) = (data / "redis/appendonlydir").glob("*.incr.aof")
    damaged.write_bytes(damaged.read_bytes() + b"junk after a power cut\r\n")

    failed = turnfold("up", "--data", data, "--port", 0)

    assert failed.returncode == 1
    assert f"{damaged} is damaged" in failed.stderr
    subprocess.run(shlex.split(failed.stderr.splitlines()[-1]), input=b"y\n", check=True)
    assert Api(up().address).get(match.id).seq == 2


def test_a_redis_on_the_path_is_used_only_if_it_is_new_enough(tmp_path, monkeypatch):
    for name, version in (("redis-server", "6.2.1"), ("valkey-server", "8.0.1")):
        (tmp_path / name).write_text(f"#!/bin/sh\necho Server v={version} sha=0")
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))

    assert redis_binary.find_redis() == tmp_path / "valkey-server"


def test_with_no_redis_and_no_network_the_error_says_what_to_install(
    tmp_path, monkeypatch, start_proxy
):
    dead_end = start_proxy(tmp_path / "nothing.sock")
    for name in ("PATH", "XDG_CACHE_HOME", "RATTLER_CACHE_DIR", "HOME"):
        monkeypatch.setenv(name, str(tmp_path))
    for name in ("HTTPS_PROXY", "https_proxy"):
        monkeypatch.setenv(name, f"http://127.0.0.1:{dead_end.port}")

    with pytest.raises(SetupError, match="apt install redis-server"):
        redis_binary.find_redis()
