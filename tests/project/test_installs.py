"""Turnfold installed outside the checkout, in each way that a user might."""

import json
import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import (
    ProtoReflectionDescriptorDatabase,
)

from tests.support.api import Api
from tests.support.http import fetch, post_json
from tests.support.matches import played_match
from tests.support.processes import ROOT, environment, turnfold
from tests.support.screen import Screen, play_any_move
from tests.support.waiting import until
from turnfold_engine.records.record import record_lines

UV = Path(sys.executable).with_name("uv")
# With the same sources and the same mypyc as `make install`, a build copies what that compiled.
SHARING_THE_BUILD = {
    "TURNFOLD_BUILD_CACHE": os.environ.get("TURNFOLD_BUILD_CACHE", str(ROOT / "build/native")),
    "UV_BUILD_CONSTRAINT": str(ROOT / "requirements.lock"),
}
pytestmark = [pytest.mark.slow, pytest.mark.timeout(600)]


def run(*command, cwd=None, **variables):
    variables = environment(**SHARING_THE_BUILD | variables)
    done = subprocess.run(command, cwd=cwd, env=variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture
def source(tmp_path):
    """A copy of the working tree, without what git ignores."""
    listed = run("git", "ls-files", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for name in listed.splitlines():
        if (ROOT / name).is_file():
            (tmp_path / "source" / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, tmp_path / "source" / name)
    return tmp_path / "source"


def install(folder, *arguments, **variables):
    run(UV, "venv", "--python", sys.executable, folder / "venv")
    run(UV, "pip", "install", "--python", folder / "venv", *arguments, cwd=folder, **variables)
    return folder / "venv/bin"


def git_url(source):
    author = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    for command in (["init"], ["add", "."], [*author, "commit", "--no-gpg-sign", "-m", "Copy"]):
        run("git", *command, cwd=source)
    return f"git+{source.as_uri()}"


def assert_plays_compiled(programs, data):
    screen = Screen("play", "oregon", "easy", "--data", data, command=programs / "turnfold")
    try:
        assert "Easy AI (B): start" in play_any_move(screen)
        assert b"INTERPRETED" not in screen.raw
    finally:
        screen.close()


def test_a_wheel_with_the_lowest_allowed_versions_plays_and_serves(source, tmp_path, launch):
    run(UV, "build", "--out-dir", tmp_path, source)
    (wheel,) = tmp_path.glob("*.whl")
    lowest = ["--resolution", "lowest-direct", "--requirements", source / "pyproject.toml"]
    programs = install(tmp_path, *lowest, wheel)
    shutil.rmtree(source)

    assert_plays_compiled(programs, tmp_path / "data")

    up = launch("up", "--port", 0, "--data", tmp_path / "other", command=programs / "turnfold")
    api = Api(up.ready().address)
    assert api.play(api.create()).winners
    table = until(lambda: re.search(r"http://\S+", up.output))[0]
    assert "table.js" in fetch(table)[1]
    assert fetch(f"{table}/table.js")[0] == 200
    assert len(post_json(f"{table}/turnfold.v1.MatchService/ListGames", {})[1]["games"]) == 3
    health = health_pb2_grpc.HealthStub(api.channel).Check(health_pb2.HealthCheckRequest())
    assert health.status == health.SERVING
    assert (
        "turnfold.v1.MatchService" in ProtoReflectionDescriptorDatabase(api.channel).get_services()
    )


def test_a_git_url_plays(source, tmp_path):
    assert_plays_compiled(install(tmp_path, git_url(source)), tmp_path / "data")


def test_a_build_is_not_shared_once_a_compiled_source_has_changed(source):
    with (source / "engine/turnfold_engine/rules/bits.py").open("a") as bits:
        bits.write("def unfinished(")

    with pytest.raises(AssertionError, match=r"bits.py:\d+: error"):
        run(UV, "build", "--wheel", source)


def test_without_a_compiler_it_says_so_and_gives_the_same_results(source, tmp_path):
    programs = install(tmp_path, source, CC=str(tmp_path / "no-compiler"))
    script = (
        "import json; from tests.support.matches import played_match;"
        "from turnfold_engine.records.record import record_lines;"
        "print(json.dumps(b''.join(record_lines(played_match(players=4))).decode()))"
    )

    record = json.loads(run(programs / "python", "-c", script, cwd=source))
    signature = run(programs / "python", "-m", "bench.signature", cwd=source)

    worker = {"command": programs / "turnfold", "TURNFOLD_WORKER_TOKEN": "any"}
    assert "INTERPRETED" in turnfold("worker", "--games", "absent", **worker).stderr
    assert record.encode() == b"".join(record_lines(played_match(players=4)))
    assert signature == (ROOT / "bench/signature.txt").read_text()


CLIENT_PROGRAM = """
import importlib.metadata, sys
from turnfold.v1.oregon_pb2 import OregonView
from turnfold_client import Client

with Client(sys.argv[1]) as client:
    assert client.create_match("oregon", ["easy", "easy"]).view.state.Unpack(OregonView())
print(*(package.name.replace("_", "-") for package in importlib.metadata.distributions()))
"""


def assert_is_the_client_alone(programs, server):
    packages = run(programs / "python", "-I", "-c", CLIENT_PROGRAM, server.address).split()
    needed = {"grpcio", "typing-extensions", "protobuf", "googleapis-common-protos"}
    assert set(packages) - needed == {"turnfold-client"}
    (site,) = programs.parent.glob("lib/*/site-packages")
    assert {file.parent.name for file in site.glob("turnfold*/py.typed")} == {
        "turnfold",
        "turnfold_client",
    }


# pip is slow, and builds its clone of a git URL as it does a path.
@pytest.mark.parametrize(
    ("installer", "origin"), [("uv", "path"), ("uv", "git URL"), ("pip", "git URL")]
)
def test_the_python_client_installs_alone_with_no_compiler(
    source, tmp_path, server, installer, origin
):
    wanted = source / "clients/python"
    if origin == "git URL":
        wanted = f"{git_url(source)}#subdirectory=clients/python"
    no_compiler = {"CC": str(tmp_path / "no-compiler")}

    if installer == "uv":
        install(tmp_path, wanted, **no_compiler)
    else:
        run(UV, "venv", "--python", sys.executable, tmp_path / "venv")
        pip = [sys.executable, "-m", "pip", "--python", tmp_path / "venv"]
        run(*pip, "install", "--no-compile", wanted, **no_compiler)
    shutil.rmtree(source)

    assert_is_the_client_alone(tmp_path / "venv/bin", server)


def test_the_python_clients_source_archive_needs_no_repository(source, tmp_path, server):
    run(UV, "build", "--sdist", "--out-dir", tmp_path, source / "clients/python")
    shutil.rmtree(source)

    assert_is_the_client_alone(install(tmp_path, *tmp_path.glob("*.tar.gz")), server)


def test_the_python_client_has_the_whole_packages_version_and_bounds():
    whole, client = (
        tomllib.loads((ROOT / folder / "pyproject.toml").read_text())["project"]
        for folder in (".", "clients/python")
    )

    assert client["version"] == whole["version"]
    assert client["requires-python"] == whole["requires-python"]
    assert set(client["dependencies"]) < set(whole["dependencies"])
    # The name on a registry may be a stranger's.
    assert not [name for name in whole["dependencies"] if name.startswith("turnfold")]


def test_the_typescript_client_packs_with_none_of_the_repositorys_tools(source):
    folder = source / "clients/typescript"

    run("npm", "install", "--prefer-offline", cwd=folder)
    (packed,) = json.loads(run("npm", "pack", "--json", "--silent", cwd=folder))

    assert {"dist/index.js", "dist/index.d.ts"} < {file["path"] for file in packed["files"]}
    assert {tool.name for tool in source.glob("**/node_modules/.bin/*")} <= {"tsc", "tsserver"}
