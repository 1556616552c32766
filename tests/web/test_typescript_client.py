"""The TypeScript client as a user gets it: packed, and installed in a project of their own."""

import json
import os
import re
import subprocess

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from tests.support.identity_provider import IdentityProvider
from tests.support.processes import ROOT, turnfold
from tests.support.servers import BACKEND_TOKEN, OPERATOR_TOKEN
from turnfold_service.transport import websocket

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


def count_passing(project, name, **variables):
    source = ROOT / f"clients/typescript/test/{name}.test.ts"
    flags = ["--bundle", "--format=esm", "--platform=node", "--packages=external"]
    run(TOOLS / "esbuild", source, *flags, f"--outfile={name}.test.js", cwd=project)
    report = run("node", "--test-reporter=tap", f"{name}.test.js", cwd=project, **variables)
    return int(re.search(r"^# pass (\d+)", report, re.M)[1])


@pytest.mark.parametrize("has_socket", [True, False], ids=["socket", "socket refused"])
def test_the_clients_own_tests_pass(project, start_server, monkeypatch, has_socket):
    if not has_socket:
        monkeypatch.setattr(websocket, "PATH", b"/nowhere")
    url = start_server(http_port=0, heartbeat_ms=50).inside.http_url

    assert count_passing(project, "client", SERVICE_URL=url) > 8


def test_its_tests_of_the_socket_pass(project, start_server):
    url = start_server(http_port=0).inside.http_url

    assert count_passing(project, "socket", SERVICE_URL=url) > 10


def test_its_tests_of_players_pass_and_its_receipt_is_one_that_audit_reads(
    project, start_server, tmp_path
):
    provider, api_key = IdentityProvider(tmp_path), "api-key-for-tests"
    server = start_server(
        http_port=0,
        heartbeat_ms=50,
        guests=True,
        api_key=api_key,
        signing_key=Ed25519PrivateKey.generate(),
        **provider.settings,
    )

    passed = count_passing(
        project,
        "players",
        SERVICE_URL=server.inside.http_url,
        API_KEY=api_key,
        BACKEND_TOKEN=BACKEND_TOKEN,
        OPERATOR_TOKEN=OPERATOR_TOKEN,
        JWT_KEY=provider.pem,
        JWT_CLAIMS=json.dumps(provider.claims),
    )
    flags = ["--receipt", "receipt.json", "--key", "key.txt", "--json"]
    audited = turnfold("audit", "match.jsonl", *flags, cwd=project)

    assert passed > 7
    assert (audited.returncode, json.loads(audited.stdout)["receipts"]) == (0, 1)


def test_the_manuals_example_is_well_typed_and_plays_a_match(project, start_server, start_worker):
    server = start_server(http_port=0)
    start_worker(server.address)
    manual = (ROOT / "docs/reference/typescript-client.md").read_text()
    example = "".join(re.findall(r"^```ts\n(.*?)^```", manual, re.M | re.S))
    (project / "bot.ts").write_text(
        example.replace("http://127.0.0.1:8080", server.inside.http_url)
    )

    run(TOOLS / "tsc", "--strict", "--module", "nodenext", "bot.ts", cwd=project)
    said = run("node", "bot.js", cwd=project)

    assert server.api.is_finished(said.split()[1])
    assert '"@type": "type.googleapis.com/turnfold.v1.OregonView"' in said
