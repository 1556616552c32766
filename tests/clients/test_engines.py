"""The C# client's own checks, its sample, and the Godot example."""

import json
import re
import shutil
import subprocess

import pytest

from examples.simultaneous.auction import Auction
from rig.process import free_port
from tests.support.dotnet import built, run_on
from tests.support.manual import blocks
from tests.support.processes import ROOT
from tests.support.servers import WORKER_TOKEN
from tests.support.waiting import until
from turnfold_client import Client
from turnfold_engine.rules.registry import Registry, installed_games
from turnfold_service.auth.key_files import make_signing_key

pytestmark = pytest.mark.slow

PACKAGE = ROOT / "clients/csharp"
SAMPLE = PACKAGE / "Samples~/PlayAMatch"
CHECKS = ROOT / "tests/conformance/drivers/csharp"
GAMES = Registry(
    [*map(installed_games().newest, ("oregon", "overland-route", "cinque-terre")), Auction()]
)
each_runtime = pytest.mark.parametrize(
    "runtime", ["dotnet", pytest.param("mono", marks=pytest.mark.heavy)]
)
needs_godot = pytest.mark.skipif(not shutil.which("godot3-server"), reason="needs godot3-server")


@pytest.fixture(scope="module")
def checks(tmp_path_factory):
    return built(CHECKS / "Driver.csproj", tmp_path_factory.mktemp("checks"))


@pytest.fixture
def server(start_server, tmp_path):
    key = make_signing_key(tmp_path / "key.pem")
    return start_server(http_port=0, games=GAMES, signing_key=key)


@pytest.fixture
def killable(launch, server, redis_process, tmp_path):
    """Starts a server's process, on the same ports each time."""
    port, http_port = free_port(), free_port()
    flags = ["--redis", redis_process.url, "--port", port, "--http-port", http_port]
    flags += ["--signing-key", tmp_path / "key.pem"]

    def start():
        return launch("serve", *flags, TURNFOLD_WORKER_TOKEN=WORKER_TOKEN).ready()

    start.url = f"http://127.0.0.1:{http_port}"
    return start


def ends_well(running):
    until(lambda: running.process.poll() is not None, timeout_s=120)
    assert running.process.poll() == 0, running.output
    return re.search(r"Match (\w+)", running.output)[1]


@each_runtime
@pytest.mark.parametrize(
    "name",
    [
        "EverythingHappensOnTheCallersThread",
        "CancellingEndsOnlyItsOwnCallAndGivesUpAWaitingSeat",
        "CancellingAsTheSeatIsTakenGivesItUp",
        "MessagesAreTypedAndTextStaysText",
        "EachCallOfAPlayersAppWorks",
    ],
)
def test_a_check_of_the_client_passes(checks, runtime, name, server, start_worker):
    if name.startswith("EachCall"):
        start_worker(server.address)
    command = [*run_on(runtime, checks, "Driver"), name, server.inside.http_url]

    done = subprocess.run(command, capture_output=True, text=True, timeout=60)

    assert done.returncode == 0, done.stderr


@each_runtime
def test_a_watch_that_was_dropped_while_the_main_loop_stood_still_goes_on(
    checks, runtime, server, api, start_proxy
):
    proxy = start_proxy(int(server.inside.http_url.rpartition(":")[2]))
    name, url = "AWatchGoesOnAfterAStall", f"http://127.0.0.1:{proxy.port}"
    command, pipe = [*run_on(runtime, checks, "Driver"), name, url], subprocess.PIPE

    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True) as stalled:
        match_id, token = stalled.stdout.readline().split()
        proxy.cut()
        api.call("ResignMatch", token, match_id=match_id)
        stalled.communicate("\n", timeout=60)

    assert (stalled.returncode, proxy.connections) == (0, 2)


def test_the_sample_fits_in_thirty_lines_and_plays_through_a_servers_kill(
    killable, launch, server, api, tmp_path
):
    dotnet, program = run_on("dotnet", built(SAMPLE / "PlayAMatch.csproj", tmp_path), "PlayAMatch")
    doomed = killable()
    player = launch(program, killable.url, command=dotnet)

    with Client(server.address) as rival:
        token = rival.create_guest().token
        match_id = rival.find_match("oregon", token=token, wait=True).view.match_id
        for update in rival.watch_match(match_id, token, latest_only=True):
            if update.view.legal_moves and doomed and update.view.seq > 20:
                doomed = doomed.kill_all()
                until(lambda: "Waiting" in player.output)
                killable()
            if update.view.legal_moves:
                rival.submit_move(update.view, update.view.legal_moves[-1], token)

    found = api.audit(ends_well(player), token)
    assert (found.verdict, found.deal_protected, doomed) == ("sound", True, None)
    assert f"scores {found.scores[0]}, {found.scores[1]}." in player.output
    assert len((SAMPLE / "Program.cs").read_text().splitlines()) <= 30


def test_the_unity_script_of_the_manual_makes_a_move(server, api, tmp_path):
    """Unity itself is not here, so the script runs beside a few lines that stand in for it."""
    (script,) = blocks("docs/tutorials/first-engine.md", "csharp")
    (tmp_path / "FirstMove.cs").write_text(
        script.replace("http://127.0.0.1:8080", server.inside.http_url)
    )
    (tmp_path / "Unity.cs").write_text("""
        using System.Reflection;
        var flags = BindingFlags.NonPublic | BindingFlags.Instance;
        typeof(FirstMove).GetMethod("Start", flags).Invoke(new FirstMove(), null);
        System.Console.ReadLine();
        namespace UnityEngine {
            public class MonoBehaviour {}
            public static class Debug {
                public static void Log(object text) => System.Console.WriteLine(text);
            }
        }""")
    project = (SAMPLE / "PlayAMatch.csproj").read_text().replace("../..", str(PACKAGE))
    (tmp_path / "Game.csproj").write_text(project)
    command = run_on("dotnet", built(tmp_path / "Game.csproj", tmp_path / "out"), "Game")
    pipe = subprocess.PIPE

    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True) as game:
        said = game.stdout.readline()

    assert api.get(re.search(r"\b[0-9a-f]{20}\b", said)[0]).seq == 4


def test_the_package_has_what_unity_needs_to_install_it_from_git():
    tracked = subprocess.check_output(["git", "ls-files"], cwd=PACKAGE, text=True).splitlines()
    assets = {name for name in tracked if "~" not in name and not name.endswith(".meta")}
    folders = {name.rpartition("/")[0] for name in assets} - {""}
    guids = {(PACKAGE / f"{name}.meta").read_text().split()[3] for name in assets | folders}

    assert len(guids) == len(assets | folders) > 20
    assert list(json.loads((PACKAGE / "package.json").read_text())["dependencies"]) == [
        "com.unity.nuget.newtonsoft-json"
    ]


@needs_godot
def test_the_godot_example_plays_through_a_servers_kill(
    killable, launch, server, api, start_worker, tmp_path
):
    doomed = killable()
    variables = {"MAKEFLAGS": "", "TURNFOLD_URL": killable.url, "XDG_DATA_HOME": str(tmp_path)}
    player = launch("--silent", "-C", ROOT, "godot-example", command="make", **variables)
    # With no worker yet, the match cannot end before the kill.
    until(lambda: re.search(r"^3: ", player.output, re.M))

    doomed.kill_all()
    start_worker(server.address)
    killable()

    found = api.audit(ends_well(player))
    assert (found.verdict, found.deal_protected) == ("sound", True)
    assert f"scores [{found.scores[0]}, {found.scores[1]}]." in player.output


@needs_godot
def test_the_godot_script_of_the_manual_makes_a_move(server, api, launch, tmp_path):
    project = shutil.copytree(ROOT / "examples/godot", tmp_path / "project")
    script = blocks("docs/tutorials/first-engine.md", "gdscript")[0]
    url = server.inside.http_url.replace("http", "ws")
    (project / "main.gd").write_text(script.replace("ws://127.0.0.1:8080", url))

    game = launch("--path", project, command="godot3-server", XDG_DATA_HOME=str(tmp_path))

    match_id = until(lambda: re.search(r"\b[0-9a-f]{20}\b", game.output))[0]
    assert api.get(match_id).seq == 4
