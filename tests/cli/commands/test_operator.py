"""The operator's commands."""

import json
import re

import pytest

from tests.support.api import Api, rejected
from tests.support.outages import NEVER_MS
from tests.support.processes import turnfold
from tests.support.servers import BACKEND_TOKEN, OPERATOR_TOKEN
from turnfold.v1.match_pb2 import Seat
from turnfold_service.jobs import registry

pytestmark = pytest.mark.slow


@pytest.fixture
def operate(server, tmp_path):
    def run(*arguments, token=f" {OPERATOR_TOKEN}\r\n"):
        flags = ["--server", server.address, "--data", tmp_path]
        return turnfold(*arguments, *flags, TURNFOLD_OPERATOR_TOKEN=token)

    return run


def test_status_shows_workers_queues_and_dead_lettered_jobs(api, operate, monkeypatch):
    monkeypatch.setattr(registry, "GONE_AFTER_MS", NEVER_MS)
    api.create("bot:absent", "person")
    failing = api.create("easy", "person")
    for _ in range(3):
        api.give_back(api.claim(), failed=True)
    api.claim()

    said, data = operate("status").stdout, json.loads(operate("status", "--json").stdout)

    assert "Unfinished matches: 2" in said
    assert re.search(r" s +easy in oregon:1\n", said)
    assert re.search(r"oregon:1 +bot:absent +people +1 +0 +\d+\.\d s +0\n", said)
    assert "no worker plays bot:absent in oregon" in said
    assert re.search(rf"{failing.id} +2 +oregon +easy", said)
    (queue,) = data["queues"]
    assert (queue["waiting"], queue["leased"], queue["oldest_ms"] > 0) == (1, 0, True)
    assert [job["match_id"] for job in data["failed_jobs"]] == [failing.id]


def test_matches_are_listed_filtered_and_private_only_to_the_operator(api, operate):
    private = api.create(private=True)
    waiting = api.create(Seat(name="[b]大 %s"), "open", game="cinque-terre")

    said = operate("matches", "--game", "Cinque Terre", "--status", "OPEN").stdout
    newest = json.loads(operate("matches", "--json", "--status", "playing").stdout)
    public = operate("matches", token="").stdout

    assert re.fullmatch(
        rf"MATCH.*\n{waiting.id}  cinque-terre .* open +\[b]大 %s, \(open\)\n", said
    )
    assert [(m["match_id"], m["status"]) for m in newest["matches"]] == [(private.id, "playing")]
    assert (waiting.id in public, private.id in public) == (True, False)


def test_a_label_finds_its_match(api, operate):
    api.create()
    seats, labels = [Seat(), Seat()], {"cup": "Zoë's"}
    view = api.call("CreateMatch", BACKEND_TOKEN, game="oregon", seats=seats, labels=labels).view

    found = json.loads(operate("matches", "--label", " CUP=zoë's ", "--json").stdout)

    assert [one["match_id"] for one in found["matches"]] == [view.match_id]


def test_a_choice_of_rules_is_listed_and_logged_with_its_text_as_text(operate):
    chosen = operate("rules", "Oregon", 1, "--by", "On call", "--reason", "[b]spring %s")
    lacking = operate("rules", "oregon", 2)

    assert re.search(r"\noregon +1 +yes +", chosen.stdout)
    assert (lacking.returncode, "version 2" in lacking.stderr) == (1, True)
    assert "give a VERSION" in operate("rules", "oregon").stderr
    _, act = operate("acts").stdout.splitlines()
    assert re.fullmatch(r".* On call +SetDefaultRules .*oregon.* \[b]spring %s", act)


@pytest.mark.parametrize("command", ["matches", "export", "status", "abort", "delete"])
def test_a_wrong_operator_token_is_an_error_even_where_none_is_needed(api, operate, command):
    match = api.create()
    api.call("ResignMatch", match.tokens[0], match_id=match.id)

    done = operate(command, *[match.id] * (command not in ("matches", "status")), token="stale")

    assert (done.returncode, done.stdout) == (1, "")
    assert "not the service's operator token" in done.stderr


def test_a_token_for_no_match_is_an_error(operate):
    assert "--token goes with --match" in operate("play", "oregon", "--token", "abc").stderr


def test_the_data_folders_token_reissues_aborts_and_deletes(launch, tmp_path):
    data = ["--data", tmp_path / "data"]
    api = Api(launch("serve", *data, "--port", 0).ready().address)
    match = api.create()

    token = turnfold("reissue", f" {match.id.upper()}", 1, *data).stdout.strip()
    assert api.get(match.id, token).my_seat == 1
    with rejected("UNAUTHENTICATED", "WRONG_TOKEN"):
        api.get(match.id, match.tokens[1])

    assert "is aborted" in turnfold("abort", match.id, *data).stdout
    assert api.get(match.id).end_reason == "aborted"

    assert json.loads(turnfold("delete", match.id, "--json", *data).stdout)["deleted"]
    with rejected("NOT_FOUND", "MATCH_NOT_FOUND"):
        api.get(match.id)


def test_a_missing_token_or_service_is_named(api, operate, tmp_path):
    without_token = operate("delete", api.create().id, token="")
    without_service = turnfold("status", "--data", tmp_path)

    assert (without_token.returncode, without_service.returncode) == (1, 1)
    assert "set TURNFOLD_OPERATOR_TOKEN" in without_token.stderr
    assert f"no service is running on {tmp_path}" in without_service.stderr
