"""What answers a player's ticket: finding their matches, replaying one, and erasing them."""

import json
import re
from datetime import UTC, datetime, timedelta, timezone

import pytest

from tests.support.forgery import sealed
from tests.support.processes import ROOT, turnfold
from tests.support.servers import BACKEND_TOKEN, OPERATOR_TOKEN
from tests.support.waiting import until
from turnfold.v1.match_pb2 import Seat
from turnfold_common import parsers

RECORD = ROOT / "tests/records/every-event-of-format-two.jsonl"


def operate(server, *arguments, token=OPERATOR_TOKEN):
    return turnfold(*arguments, "--server", server.address, TURNFOLD_OPERATOR_TOKEN=token)


def create(api, player_id, name="Zoë", **fields):
    seats = [Seat(player_id=player_id, name=name), Seat()]
    return api.call("CreateMatch", BACKEND_TOKEN, game="oregon", seats=seats, **fields)


def found(server, *flags):
    return json.loads(operate(server, "matches", "--json", *flags).stdout)


@pytest.mark.parametrize(
    "text",
    [
        "2027-01-15T08:00:00Z",
        " 2027-01-15 08:00\r\n",
        "2027-01-15t08:00z",
        "2027-01-15 08:00:00 UTC",
        "2027-01-15T10:00+02:00",
    ],
)
def test_a_time_is_utc_unless_it_says_otherwise(text):
    assert parsers.time_ms(text) == 1_800_000_000_000


def test_a_date_begins_at_midnight_and_an_ambiguous_one_is_rejected():
    assert parsers.time_ms("2027-01-15") == 1_800_000_000_000 - 8 * 3_600_000
    assert parsers.time_ms("0001-01-01") == 0
    for text in ("01/02/2027", "2027-02-30", "yesterday", "", "1800000000"):
        with pytest.raises(ValueError, match="not an ISO date"):
            parsers.time_ms(text)


@pytest.mark.slow
def test_all_of_a_players_matches_are_found_and_since_narrows_them(server, api):
    made = [create(api, "Auth0|Ab", labels={"n": str(n)}).view.match_id for n in range(103)]
    create(api, "auth0|ab")
    until(lambda: len(found(server, "--player-id", "Auth0|Ab")["matches"]) == 103)

    every = found(server, "--player-id", " Auth0|Ab ")
    middle_ms = every["matches"][50]["created_ms"]
    middle = datetime.fromtimestamp(0, UTC) + timedelta(milliseconds=middle_ms)
    in_india = middle.astimezone(timezone(timedelta(hours=5.5))).isoformat()
    recent = found(server, "--player-id", "Auth0|Ab", "--since", in_india)
    few = found(server, "--player-id", "Auth0|Ab", "--limit", 2)

    assert {m["match_id"]: m["labels"] for m in every["matches"]} == {
        match_id: {"n": str(n)} for n, match_id in enumerate(made)
    }
    assert recent["matches"] == [m for m in every["matches"] if m["created_ms"] >= middle_ms]
    assert (every["has_more"], few["has_more"], len(few["matches"])) == (False, True, 2)
    assert found(server, "--since", "2999-01-01")["matches"] == []


@pytest.mark.slow
def test_an_archived_match_is_found_replayed_and_then_cleared(start_server, tmp_path):
    archive, record = tmp_path / "archive", tmp_path / "match.jsonl"
    server = start_server(archive=str(archive), archive_after_s=0)
    created = create(server.api, "p-1", "[b]Zoë", private=True)
    match_id = created.view.match_id
    server.api.call("ResignMatch", created.seat_tokens[1], match_id=match_id)
    until(lambda: list(archive.rglob(f"{match_id}*")))

    listed = operate(server, "matches", "--player-id", "p-1", "--since", "2020-01-01").stdout
    assert "Wrote 4 events" in operate(server, "export", match_id, "-o", record).stderr
    erased = operate(server, "erase", "p-1")
    again = operate(server, "erase", "p-1", "--json")

    assert re.search(rf"{match_id} .* finished \(resigned\), private +\[b]Zoë 0 \(won\)", listed)
    assert "[b]Zoë (R) wins" in turnfold("replay", record, COLUMNS="200").stdout
    assert (erased.returncode, erased.stdout) == (0, "Player 'p-1' is erased from 1 match.\n")
    assert json.loads(again.stdout) == {"player_id": "p-1", "erased": True, "matches": 0}
    assert found(server, "--player-id", "p-1")["matches"] == []
    assert "Zo" not in operate(server, "export", match_id).stdout


@pytest.mark.slow
@pytest.mark.parametrize(
    ("words", "token", "status", "saying"),
    [
        (["matches", "--player-id", "p-1"], "", 1, "TURNFOLD_OPERATOR_TOKEN"),
        (["matches", "--player-id", "p-1"], "stale", 1, "token"),
        (["matches", "--player-id", " "], OPERATOR_TOKEN, 2, "cannot be blank"),
        (["matches", "--since", "01/02/2027"], OPERATOR_TOKEN, 2, "not an ISO date"),
        (["erase", "p-1"], "", 1, "TURNFOLD_OPERATOR_TOKEN"),
        (["erase", "p-1"], BACKEND_TOKEN, 1, "operator"),
        (["erase", ""], OPERATOR_TOKEN, 2, "cannot be blank"),
        (["erase", "p\x1b[2J"], OPERATOR_TOKEN, 1, "a player's ID is"),
    ],
)
def test_bad_input_gets_a_clear_error(server, words, token, status, saying):
    create(server.api, "p-1")

    done = operate(server, *words, token=token)

    assert (done.returncode, done.stdout, saying in done.stderr) == (status, "", True), done.stderr
    assert not re.search("Traceback|\x1b", done.stderr)


@pytest.mark.slow
def test_replay_shows_times_and_the_names_that_a_record_discloses(tmp_path):
    lines = RECORD.read_bytes().splitlines(keepends=True)
    (tmp_path / "nameless").write_bytes(b"".join([*lines[:-2], lines[-1]]))

    told = turnfold("replay", RECORD, TZ="Asia/Tokyo").stdout
    summary = json.loads(turnfold("replay", RECORD, "--json").stdout)
    nameless = turnfold("replay", tmp_path / "nameless").stdout

    assert told.startswith("2027-01-15, times in UTC\n   1  08:00:00  Oregon")
    assert "   3  08:00:00  Leaver (B) sits down." in told
    assert "Zoë (R) wins." in told
    assert summary["seats"][0]["name"] == "Zoë"
    assert "   5  08:00:00  Player 1 (R) sits down." in nameless


@pytest.mark.slow
def test_replay_gives_each_new_date(tmp_path):
    events = [json.loads(line)["event"] for line in RECORD.read_bytes().splitlines()[:-2]]
    for event in events[-2:]:
        event["time_ms"] += 16 * 3_600_000 + 61_000
    (tmp_path / "record").write_bytes(b"".join(sealed(events)))

    told = turnfold("replay", tmp_path / "record").stdout

    assert "\n2027-01-16, times in UTC\n   8  00:01:01  Player 2 (B) resigns." in told
    assert told.count("times in UTC") == 2


@pytest.mark.slow
def test_the_audit_names_the_players_and_the_entropy_that_does_not_count():
    said = turnfold("audit", RECORD).stdout

    assert "seat 0     'Zoë' (player 'player-1'), moves" in said
    assert "seat 1     'Player 2', moves" in said
    assert "protected by entropy from seat 0\n" in said
    assert "not counted in events 3, 6: the backend's, or a leaver's" in said
