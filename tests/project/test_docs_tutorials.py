"""Each tutorial runs from top to bottom, on free ports of loopback."""

import os
import re
import site
import socket
import sys
import venv
from contextlib import ExitStack
from pathlib import Path

import pytest

from tests.support.manual import blocks
from tests.support.processes import ROOT, TURNFOLD, turnfold
from tests.support.waiting import until
from turnfold_client import Client
from turnfold_local.redis_binary import find_redis

pytestmark = pytest.mark.slow

APP, GAME, DEPLOYMENT = (
    f"docs/tutorials/first-{name}.md" for name in ("app", "game", "deployment")
)


def test_the_app_plays_from_a_guest_to_a_finished_match(server, start_worker, capsys):
    start_worker(server.address)
    app = "".join(blocks(APP, "python")).replace("127.0.0.1:50051", server.address)

    exec(app, names := {})

    printed = capsys.readouterr().out
    assert printed.startswith("In play: oregon ['Ada', 'Easy AI']\nHolding ['")
    assert printed.endswith("Played by the rules: True\n")
    assert names["view"].end_reason


def make_environment(folder):
    """Make a `.venv` that sees all our packages, so that an install stays in the folder."""
    venv.create(folder / ".venv", symlinks=True)
    (packages,) = folder.glob(".venv/lib/*/site-packages")
    (packages / "ours.pth").write_text(
        f"import site; site.addsitedir({site.getsitepackages()[0]!r})"
    )
    bin_folder, script = folder / ".venv/bin", Path(TURNFOLD).read_text().partition("\n")[2]
    (bin_folder / "uv").symlink_to(Path(sys.executable).with_name("uv"))
    (bin_folder / "turnfold").write_text(f"#!{bin_folder}/python\n{script}")
    (bin_folder / "turnfold").chmod(0o755)


def test_the_game_goes_from_new_to_friends_who_play_its_edited_rules(launch, tmp_path):
    make_environment(tmp_path)
    make, dev, check, serve = blocks(GAME, "sh")
    small = {"DATA": str(tmp_path / "data"), "GAMES": "2", "SIMULATIONS": "2", "PROCESSES": "1"}
    small |= {"PORT": "0", "HTTP_PORT": "0", "WORKERS": "0", "DEV_PORT": "0", "NO_BROWSER": "1"}
    variables = {f"TURNFOLD_{name}": value for name, value in small.items()}
    enter = f"cd {tmp_path}; source .venv/bin/activate\n"

    def run(block):
        done = turnfold("-ec", enter + block, command="bash", typed="quit\n", **variables)
        assert done.returncode == 0, done.stderr
        return done.stdout

    run(make)
    source = tmp_path / "my-game/my_game.py"
    page = launch("-c", f"{enter}exec {dev}", command="bash", **variables)
    until(lambda: "Play at http://127.0.0.1:" in page.output)
    for diff in blocks(GAME, "diff"):
        old, new = (line[1:] for line in diff.splitlines())
        assert old in source.read_text()
        source.write_text(source.read_text().replace(old, new))
    until(lambda: "Reloaded" in page.output)
    (grid_game,) = blocks(GAME, "python")
    example = (ROOT / "examples/tabletop/hedgerow.py").read_text()
    assert grid_game.partition("class MyGame")[0] in example
    source.write_text(grid_game)
    run(check)
    up = launch("-c", enter + serve.replace("0.0.0.0", "127.0.0.1"), command="bash", **variables)

    with Client(up.ready().address) as client:
        view = client.create_match("my-game", ["open", "open"]).view
        friends = [client.create_guest().token for _ in range(2)]
        for friend in friends:
            view = client.join_match(view.match_id, token=friend).view
        places = set()
        while view.HasField("to_move"):
            friend = friends[view.to_move]
            view = client.get_match(view.match_id, friend)
            places.add(view.legal_moves[0].split()[-1])
            view = client.submit_move(view, view.legal_moves[0], friend)
    assert len(places) == 20
    assert (tmp_path / "my-game-playtest.html").exists()


def test_the_deployment_goes_from_nothing_to_a_checked_and_restored_backup(launch, tmp_path):
    script = "".join(blocks(DEPLOYMENT, "sh"))
    with ExitStack() as held:
        for port in ("6390", "6391", "50051", "8080", "9090"):
            free = held.enter_context(socket.create_server(("127.0.0.1", 0)))
            script = re.sub(rf"\b{port}\b", str(free.getsockname()[1]), script)
    folders = (Path(TURNFOLD).parent, find_redis().parent, os.environ["PATH"])

    shell = launch(
        *("-ec", f"cd {tmp_path}; trap 'kill $(jobs -pr); wait' ERR\n{script}wait"),
        command="bash",
        PATH=os.pathsep.join(map(str, folders)),
        TURNFOLD_DATA=str(tmp_path / "data"),
        no_proxy="127.0.0.1",
    )

    assert shell.process.wait(200) == 0, shell.output
    kept, lost = re.findall(r"turnfold export (\w+)", shell.output)
    backup, restored = shell.output.split("Accepted (store)")
    assert re.search(rf"{kept}.* sound", backup, re.I | re.S)
    assert (kept in restored, lost in restored) == (True, False)
