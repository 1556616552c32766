"""The TypeScript client as a user gets it: packed, and installed in a project of their own."""

import os
import re
import subprocess

import pytest

from tests.support.processes import ROOT

pytestmark = pytest.mark.slow

TOOLS = ROOT / "node_modules/.bin"


def run(*command, cwd, **variables):
    done = subprocess.run(
        command, cwd=cwd, env=os.environ | variables, capture_output=True, text=True, timeout=120
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    (folder / "package.json").write_text('{"type": "module"}')
    run("npm", "pack", "--workspace", "turnfold-client", "--pack-destination", folder, cwd=ROOT)
    (packed,) = folder.glob("*.tgz")
    run("npm", "install", "--prefer-offline", "--no-audit", packed, cwd=folder)
    return folder


def test_the_clients_own_tests_pass(project, start_server):
    url = start_server(http_port=0, heartbeat_ms=50).inside.http_url
    source = ROOT / "clients/typescript/test/client.test.ts"
    flags = ["--bundle", "--format=esm", "--platform=node", "--packages=external"]
    run(TOOLS / "esbuild", source, *flags, "--outfile=client.test.js", cwd=project)

    report = run("node", "--test-reporter=tap", "client.test.js", cwd=project, SERVICE_URL=url)

    assert int(re.search(r"^# pass (\d+)", report, re.M)[1]) > 10


def test_the_manuals_example_is_well_typed_and_plays_a_match(project, start_server, start_worker):
    server = start_server(http_port=0)
    start_worker(server.address)
    manual = (ROOT / "docs/typescript-client.md").read_text()
    example = "".join(re.findall(r"^```ts\n(.*?)^```", manual, re.M | re.S))
    (project / "bot.ts").write_text(
        example.replace("http://127.0.0.1:8080", server.inside.http_url)
    )

    run(TOOLS / "tsc", "--strict", "--module", "nodenext", "bot.ts", cwd=project)
    said = run("node", "bot.js", cwd=project)

    assert server.api.is_finished(said.split()[1])
    assert '"@type": "type.googleapis.com/turnfold.v1.OregonView"' in said
