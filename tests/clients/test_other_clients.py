"""Clients that share no code with ours: buf curl, curl, @grpc/grpc-js, Go and raw bytes."""

import json
import os
import re
import shutil
import subprocess

import pytest

from tests.support.processes import ROOT, environment
from tests.support.socket import Socket, socket_url

pytestmark = pytest.mark.slow

BUF = ROOT / "node_modules/.bin/buf"


@pytest.fixture
def server(start_server, start_worker):
    server = start_server(http_port=0)
    start_worker(server.address)
    return server


def buf_curl(server, method, *flags):
    url = f"http://{server.address}/turnfold.v1.MatchService/{method}"
    return [BUF, "curl", "--protocol", "grpc", "--http2-prior-knowledge", *flags, url]


def messages(output):
    """buf prints each with its closing brace alone on a line."""
    lines = []
    for line in output:
        lines.append(line)
        if line.rstrip() == "}":
            yield json.loads("".join(lines))
            lines = []


def test_buf_curl_plays_a_whole_match_through_reflection_alone(server, api, tmp_path):
    asked = json.dumps({"game": "oregon", "seats": [{}, {"ai": "easy"}]})
    output = subprocess.check_output(buf_curl(server, "CreateMatch", "-d", asked), cwd=tmp_path)
    created = json.loads(output)
    match_id, header = (
        created["view"]["matchId"],
        f"authorization: Bearer {created['seatTokens'][0]}",
    )
    command, pipe = buf_curl(server, "PlayMatch", "-H", header, "-d", "@-"), subprocess.PIPE

    with subprocess.Popen(command, cwd=tmp_path, stdin=pipe, stdout=pipe, text=True) as buf:
        print(json.dumps({"watch": {"matchId": match_id}}), file=buf.stdin, flush=True)
        for message in messages(buf.stdout):
            assert "reason" not in message.get("outcome", {})
            view = message.get("update", {}).get("view", {})
            if "legalMoves" in view:
                move = {"move": view["legalMoves"][0], "expectedSeq": view["seq"]}
                print(json.dumps({"move": move}), file=buf.stdin, flush=True)
            if "endReason" in view:
                break

    assert view["state"]["@type"].endswith("/turnfold.v1.OregonView")
    assert len(view["state"]["players"]) == 2
    assert view["scores"] == list(api.audit(match_id).scores)


def test_every_snippet_of_the_page_on_clients_runs(server, api, tmp_path):
    snippets = re.findall(
        r"^```sh\n(.*?)^```", (ROOT / "docs/guides/clients.md").read_text(), re.M | re.S
    )
    variables = {"TURNFOLD_SERVER": server.address, "TURNFOLD_URL": server.inside.http_url}
    variables |= {"OUT": str(tmp_path), "no_proxy": "127.0.0.1"}

    curl, grpc_js, reflection, _ = (
        subprocess.check_output(
            ["bash", "-euo", "pipefail", "-c", snippet],
            cwd=ROOT,
            env=os.environ | variables,
            text=True,
        )
        for snippet in snippets
    )

    assert json.loads(curl)["seq"] == 3
    played = api.audit(re.fullmatch(r"Match (\w+) ended with the scores \S+\n", grpc_js)[1])
    assert (played.verdict, played.deal_protected) == ("sound", True)
    assert len(json.loads(reflection)["prices"]) == 8
    assert "MatchService" in (tmp_path / "turnfold/v1/match_service_pb.js").read_text()


def test_the_pages_bytes_are_what_the_socket_takes_and_gives(start_server):
    example = re.search(
        r"^```text\n(.*?)^```", (ROOT / "docs/guides/socket.md").read_text(), re.M | re.S
    )
    frames = [
        b"".join(
            text.encode() or bytes.fromhex(byte)
            for text, byte in re.findall(r'"(.*?)"|(\w\w)', message)
        )
        for message in re.split(r"^(?:send|get)", re.sub("#.*", "", example[1]), flags=re.M)[1:]
    ]

    with Socket(socket_url(start_server(http_port=0))) as socket:
        for sent, expected in zip(frames[::2], frames[1::2], strict=True):
            socket.ws.send(sent)
            assert socket.ws.recv(timeout=30) == expected
    assert len(frames) == 4


@pytest.mark.skipif(not shutil.which("protoc-gen-go-grpc"), reason="needs Go and its generators")
def test_the_go_example_is_generated_built_and_plays_a_whole_match(server, api):
    command = [
        "make",
        "--silent",
        "go-example",
        f"ARGS=-server {server.address} -game cinque-terre",
    ]

    said = subprocess.check_output(command, cwd=ROOT, env=environment(MAKEFLAGS=""), text=True)

    match_id, scores = re.fullmatch(r"Match (\w+) ended with the scores \[(.*)]\n", said).groups()
    played = api.audit(match_id)
    assert (played.verdict, played.deal_protected) == ("sound", True)
    assert list(map(int, scores.split())) == list(played.scores)
