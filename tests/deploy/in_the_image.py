"""Runs the image that `make image` has built. Its containers share this machine's loopback."""

import json
import subprocess

import psutil
import pytest

from rig.store import Store
from tests.support.http import fetch
from tests.support.servers import OPERATOR_TOKEN, WORKER_TOKEN
from tests.support.waiting import until
from turnfold_client import Client

IMAGE, USER = "localhost/turnfold:0.1.0", 10001


def buildah(*words):
    return subprocess.check_output(["buildah", *words], text=True).strip()


@pytest.fixture
def container():
    yield (name := buildah("from", "--pull-never", IMAGE))
    buildah("rm", name)


def test_the_image_plays_and_archives_a_signed_match_as_its_own_user(container, launch, tmp_path):
    config = json.loads(buildah("inspect", "--type", "image", IMAGE))["OCIv1"]["config"]
    secrets = f"TURNFOLD_WORKER_TOKEN={WORKER_TOKEN}", f"TURNFOLD_OPERATOR_TOKEN={OPERATOR_TOKEN}"
    run = "run", *(f"--env={secret}" for secret in secrets), container, "--"
    turnfold = *run, *config["Entrypoint"]
    assert buildah(*run, "python", "-V").startswith("Python 3.14.")
    buildah(*turnfold, "keys", "--generate", "signing-key.pem")

    with Store(tmp_path) as store:
        flags = ["--redis", store.url, "--signing-key", "signing-key.pem", "--json"]
        flags += ["--port", 0, "--http-port", 0, "--archive", "/srv/archive/records"]
        server = launch(
            *turnfold, "serve", *flags, "--archive-after-s", 0, command="buildah"
        ).ready()
        worker = launch(*turnfold, "worker", "--server", server.address, command="buildah").ready()
        with Client(server.address) as client:
            match_id = client.create_match("oregon", ["open", "hard"]).view.match_id
            with client.play_match(match_id, client.join_match(match_id).seat_token) as play:
                for update in play:
                    if update.view.legal_moves:
                        play.submit_move(update.view, update.view.legal_moves[0])
            (key,) = client.list_keys()
        until(lambda: not store.nodes[0].ask("KEYS", "*:match:*"))

        audited = buildah(
            *turnfold, "audit", "/srv/archive/records", "--key", key.public_key, "--json"
        )
        assert [json.loads(audited)[field] for field in ("verdict", "winners")] == ["sound", [1]]
        assert "1 matches" in buildah(*turnfold, "backup", "backup", "--redis", store.url)
        assert fetch(json.loads(server.output.splitlines()[0])["http"] + "/console")[0] == 200
        inside = [
            process
            for process in (*server.children(), *worker.children())
            if "buildah" not in psutil.Process(process.pid).cmdline()[0]
        ]
        assert (len(inside), {process.uids().real for process in inside}) == (3, {USER})
        assert "INTERPRETED" not in server.output + worker.output
