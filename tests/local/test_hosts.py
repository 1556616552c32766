"""`turnfold` on machines that are ordinary, but not like ours."""

import subprocess
from pathlib import Path

import pytest
import redis

from tests.support.api import Api
from tests.support.outages import attempt, retried
from tests.support.processes import TURNFOLD, turnfold
from tests.support.waiting import until

pytestmark = pytest.mark.slow

ON_A_SMALL_DISK = ("--map-root-user", "--mount", "sh", "-c")
MOUNT = 'mount -t tmpfs -o size=8m small "$0" && exec "$@"'


def test_the_ai_moves_with_a_missing_locale_and_a_proxy_for_the_way_out(launch, tmp_path):
    proxy = dict.fromkeys(["http_proxy", "https_proxy"], "http://127.0.0.1:9")
    variables = {"LC_ALL": "xx_XX.UTF-8", "no_proxy": "", "NO_PROXY": "", **proxy}
    api = Api(launch("up", "--data", tmp_path / "data", "--port", 0, **variables).ready().address)

    assert next(api.watch(api.create("easy", "person").id, after_seq=2)).event.HasField("moved")


def test_a_rewritten_data_folder_holds_no_snapshot_and_a_newer_one_is_not_called_damaged(
    launch, tmp_path_factory
):
    data = tmp_path_factory.mktemp("data")
    running = launch("serve", "--data", data, "--port", 0).ready()
    Api(running.address).create()
    with redis.Redis(unix_socket_path=str(data / "redis/redis.sock")) as client:
        client.bgrewriteaof()
        until(lambda: not client.info()["aof_rewrite_in_progress"])
    running.process.terminate()
    running.process.wait()
    (base,) = data.glob("redis/appendonlydir/*.base.*")
    assert base.read_bytes().lstrip().startswith(b"*")

    base.write_bytes(b"REDIS0099")
    ended = turnfold("serve", "--data", data, "--port", 0)

    assert "written by a newer Redis" in ended.stderr
    assert "damaged" not in ended.stderr


def test_a_full_disk_is_named_and_play_resumes_once_there_is_room(launch, tmp_path_factory):
    disk = tmp_path_factory.mktemp("disk")
    if subprocess.run(["unshare", *ON_A_SMALL_DISK, MOUNT, disk, "true"]).returncode:
        pytest.skip("needs to mount a small disk")
    serve = TURNFOLD, "serve", "--data", disk / "data", "--port", 0
    running = launch(*ON_A_SMALL_DISK, MOUNT, disk, *serve, command="unshare").ready()
    api, filler = Api(running.address), Path(f"/proc/{running.process.pid}/root{disk}/filler")
    view, token = api.turn(api.create())
    with pytest.raises(OSError, match="No space"):
        filler.write_bytes(bytes(2**23))

    until(lambda: not attempt(api.create))
    until(lambda: "is full" in running.output)
    filler.unlink()

    assert retried(api.move, view, token, request_id="r").seq == 3
    assert running.output.count("is full") == running.output.count("starting it again") == 1
    assert "Traceback" not in running.output


def test_an_argument_that_is_not_utf_8_gets_one_line(server):
    ended = turnfold("export", "caf\udce9", "--server", server.address)

    assert ended.returncode
    assert len(ended.stderr.splitlines()) == 1


def test_each_command_takes_only_its_own_form_of_a_shared_variable(server, start_worker):
    checked = turnfold("check", "overland-route", TURNFOLD_GAMES="oregon")
    assert checked.returncode == 0, checked.stderr

    start_worker(server.address, TURNFOLD_GAMES="20")
    match = server.api.create("easy", "person")
    assert next(server.api.watch(match.id, after_seq=2)).event.HasField("moved")
