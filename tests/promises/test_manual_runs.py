"""Each release's manual and examples run against today's code.

A block or a command that today's manual still has is run by that manual's tests, and not again.
"""

import json
import re
import runpy
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from rig.example_games import example_games
from tests.promises.releases import every_release, every_release_with
from tests.support.http import fetch, post_json
from tests.support.manual import PAGES, blocks, commands_in, pages_in
from tests.support.processes import ROOT, environment, turnfold
from tests.support.reader import Reader
from tests.support.servers import BACKEND_TOKEN, WORKER_TOKEN
from tests.support.waiting import until
from turnfold_ai import check_game
from turnfold_client import Client

pytestmark = pytest.mark.slow

TODAYS_BLOCKS = {block for page in PAGES for block in blocks(page, r"\w+")}
TODAYS_COMMANDS = {command for page in PAGES for command in commands_in(page)}
# The commands after these need what they make.
PREPARES = ("uv ", "turnfold new ")


def changed_blocks(release, language):
    found = (block for page in pages_in(release / "manual") for block in blocks(page, language))
    return [block for block in found if block not in TODAYS_BLOCKS]


def output_of(*command, **variables):
    return subprocess.check_output(command, cwd=ROOT, env=environment(**variables), text=True)


@every_release
def test_the_manual_runs(release, start_server, redis_process, launch, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    reader = Reader(release / "examples", start_server, redis_process.url, launch)
    api, address = reader.server.api, reader.server.address

    for block in changed_blocks(release, "python"):
        exec(block, {"view": api.turn(api.create())[0]})
        if agent := re.search(r"^def (\w+)\(decision\)", block, re.M):
            Path("mine.py").write_text(block)
            reader.run(f"turnfold arena oregon mine:{agent[1]} random")
    for block in changed_blocks(release, "sh"):
        if block.startswith("npx "):
            output_of("bash", "-eo", "pipefail", "-c", block, TURNFOLD_SERVER=address, OUT=tmp_path)
    for page in pages_in(release / "manual"):
        for command in commands_in(page):
            if command not in TODAYS_COMMANDS or command.startswith(PREPARES):
                reader.run(command)

    # Of Turnfold, a rule for Prometheus uses only the metrics, which have a test of their own.
    for block in changed_blocks(release, "yaml"):
        assert re.findall(r"turnfold\w*", block) == ["turnfold_jobs_waiting"]

    assert changed_blocks(release, "(?!python|sh|yaml)\\w+") == [], (
        "this test must learn to run these"
    )


@every_release
def test_the_example_games_conform(release, tmp_path):
    variables = example_games(release / "examples", tmp_path)
    listed = "".join(file.read_text() for file in tmp_path.glob("site/*/entry_points.txt"))

    for game in re.findall(r"([\w-]+) = ", listed):
        checked = turnfold("check", game, "--games", 1, **variables)
        assert checked.returncode == 0, checked.stdout + checked.stderr
    check_game(runpy.run_path(str(release / "examples/high_card.py"))["HighCard"](), games=1)
    assert "connect-four" in listed


@every_release
def test_the_example_clients_play(release, server, start_worker, launch):
    examples, api = release / "examples", server.api
    start_worker(server.address)
    token = {"TURNFOLD_WORKER_TOKEN": WORKER_TOKEN}
    launch(examples / "bot_worker.py", server.address, command=sys.executable, **token)
    bots = api.create("bot:dice", "bot:dice", game="overland-route")

    said = [
        output_of(sys.executable, examples / "random_bot.py", server.address),
        output_of("node", examples / "grpc_js_player.js", "protos", server.address, "oregon"),
    ]

    assert all(api.is_finished(line.split()[1]) for line in said)
    assert until(lambda: api.is_finished(bots.id))


@every_release
def test_the_example_verifier_takes_its_manuals_record(release):
    """CHANGELOG.md tells a verifier to take format 3, so a new record is not tried."""
    (page,) = release.glob("manual/docs/**/log-format.md")
    record = blocks(page, "jsonl")[0]
    key = json.loads(record.splitlines()[-1])["signature"]["key"]
    verify = runpy.run_path(str(release / "examples/verify_record.py"))["verify"]

    assert "6 events" in verify(record.encode(), key)


@every_release_with("examples/backend")
def test_the_example_backend_rates_a_match(release, start_server, launch, tmp_path, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as a, socket.create_server(("127.0.0.1", 0)) as b:
        port, server_port = a.getsockname()[1], b.getsockname()[1]
    url = f"http://127.0.0.1:{port}"
    monkeypatch.chdir(release)
    backend = launch(
        *("-Bm", "examples.backend", "--database", tmp_path / "backend.db", "--port", port),
        *("--server", f"127.0.0.1:{server_port}"),
        command=sys.executable,
        TURNFOLD_BACKEND_TOKEN=BACKEND_TOKEN,
    )
    until(lambda: "running on" in backend.output or backend.process.poll())
    trust = {"jwt_issuer": "example-backend", "jwt_audience": "turnfold"}
    server = start_server(port=server_port, jwt_keys=f"{url}/jwks.json", **trust)
    accounts = ({"name": name, "password": "correct horse"} for name in ("red", "blue"))
    red, blue = (post_json(f"{url}/accounts", account)[1]["token"] for account in accounts)

    _, created = post_json(f"{url}/challenges", {"opponent": "blue", "game": "oregon"}, red)
    with Client(server.address) as client:
        for token in (red, blue):
            client.join_match(created["match_id"], token=token)
        client.resign_match(created["match_id"], red)

    ratings = until(lambda: json.loads(fetch(f"{url}/ratings/oregon")[1]))
    assert [rated["name"] for rated in ratings] == ["blue", "red"]
