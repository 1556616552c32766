"""Today's server opens a data folder that a release wrote. Never regenerate one."""

import json
from contextlib import ExitStack

import grpc
import pytest

from tests.promises.data_folder import CREATE_REQUEST_ID, as_json, listing, unpack_archive
from tests.promises.releases import RELEASES, every_release
from tests.promises.server import running_server
from tests.support.api import Created, reason_of, rejected
from tests.support.processes import turnfold
from tests.support.waiting import until
from turnfold.v1.event_pb2 import CHOOSER_AI
from turnfold.v1.match_pb2 import MATCH_STATUS_OPEN, MATCH_STATUS_PLAYING

ARCHIVE = "data-folder.tar.gz"


class Opened:
    def __init__(self, server, answers):
        self.server, self.api, self.answers = server, server.api, answers
        self.matches = {name: Created(**match) for name, match in answers["matches"].items()}

    def stored_view(self, name):
        return self.answers["views"][name][self.matches[name].invitation]


def open_copy(stack, release, folder, **settings):
    data, answers = unpack_archive(release / ARCHIVE, folder)
    return Opened(stack.enter_context(running_server(data, **settings)), answers)


@pytest.fixture(scope="module", params=RELEASES, ids=lambda folder: folder.name)
def unchanged(request, tmp_path_factory):
    """Shared by the tests that append nothing."""
    with ExitStack() as stack:
        yield open_copy(stack, request.param, tmp_path_factory.mktemp("unchanged"))


@pytest.fixture(scope="module", params=RELEASES, ids=lambda folder: folder.name)
def in_play(request, tmp_path_factory):
    """With a worker. No two tests play the same match."""
    with ExitStack() as stack:
        yield open_copy(stack, request.param, tmp_path_factory.mktemp("in-play"), workers=1)


def cut_to(released, today):
    """Today's JSON, without the fields that have been added since."""
    if isinstance(released, dict) and isinstance(today, dict):
        return {key: cut_to(released[key], today[key]) for key in today if key in released}
    if isinstance(released, list) and isinstance(today, list) and len(released) == len(today):
        return list(map(cut_to, released, today))
    return today


@every_release
def test_the_files_are_plain_commands_that_any_redis_reads(release, tmp_path):
    data, _ = unpack_archive(release / ARCHIVE, tmp_path)

    files = [file for file in data.glob("redis/appendonlydir/*") if file.suffix != ".manifest"]

    assert {file.read_bytes()[:1] for file in files} == {b"*"}


@pytest.mark.slow
def test_every_match_is_listed_as_it_was(unchanged):
    released, today = dict(unchanged.answers["listing"]), listing(unchanged.server)
    assert set(today) == set(released)

    del released[unchanged.matches["clock running"].id]

    assert cut_to(released, today) == released


def test_each_old_token_gets_the_same_view_and_hash(unchanged):
    for name, views in unchanged.answers["views"].items():
        for token, released in views.items():
            at_seq = released["seq"] if name == "clock running" else None

            today = unchanged.api.get_raw(released["matchId"], token, at_seq=at_seq).view

            assert cut_to(released, as_json(today)) == released, name


def test_a_void_token_stays_void_and_a_private_match_private(unchanged):
    with rejected("UNAUTHENTICATED", "WRONG_TOKEN"):
        unchanged.api.get(unchanged.matches["token reissued"].id, unchanged.answers["void_token"])
    with rejected("UNAUTHENTICATED", "TOKEN_REQUIRED"):
        unchanged.api.get(unchanged.matches["private open"].id)


def test_a_repeated_move_is_recognised(unchanged):
    repeated = unchanged.api.call("SubmitMove", **unchanged.answers["last_move"]).view

    assert repeated.hash == unchanged.stored_view("undo available")["hash"]
    assert unchanged.api.get(repeated.match_id).hash == repeated.hash


def test_a_repeated_create_is_recognised(unchanged):
    try:
        outcome = unchanged.api.create("person", "open", request_id=CREATE_REQUEST_ID)
    except grpc.RpcError as error:
        outcome = reason_of(error)

    # The first while the folder is under ten minutes old, and the second ever after.
    assert outcome in (unchanged.matches["open"], "REQUEST_EXPIRED")


def test_the_dead_lettered_job_is_still_reported(unchanged):
    released = unchanged.answers["dead_letters"]

    today = as_json(unchanged.api.call("GetStatus", unchanged.server.operator_token))["failedJobs"]

    assert cut_to(released, today) == released
    assert [job["matchId"] for job in today] == [unchanged.matches["fallback move"].id]


def test_each_export_has_the_same_events(unchanged):
    for name, record in unchanged.answers["records"].items():
        events = record.splitlines()[:-1]

        today = unchanged.api.export(unchanged.matches[name].id, unchanged.server.operator_token)

        assert today.splitlines()[: len(events)] == events != [], name


@pytest.mark.slow
def test_old_and_new_exports_audit_as_sound_under_the_old_key(unchanged, tmp_path):
    finished = [name for name in unchanged.matches if unchanged.stored_view(name)["endReason"]]
    for name in finished:
        (tmp_path / f"{name} then.jsonl").write_text(unchanged.answers["records"][name])
        (tmp_path / f"{name} now.jsonl").write_text(
            unchanged.api.export(unchanged.matches[name].id)
        )

    assert verdicts(tmp_path, "--key", unchanged.answers["public_key"]) == ["sound"] * 2 * len(
        finished
    )


def verdicts(*arguments):
    audited = turnfold("audit", *arguments, "--json", "--processes", 1)
    assert audited.returncode == 0, audited.stdout + audited.stderr
    return [json.loads(line)["verdict"] for line in audited.stdout.splitlines()]


def test_a_clock_that_ran_out_while_the_server_was_down_ends_its_match(unchanged):
    match = unchanged.matches["clock running"]
    assert int(unchanged.stored_view("clock running")["deadlineMs"]) > 0

    assert until(lambda: unchanged.api.get(match.id).end_reason) == "timeout"


@pytest.mark.slow
@pytest.mark.parametrize("name", ["open", "private open"])
def test_an_open_match_is_joined_and_starts(in_play, name):
    match = in_play.matches[name]

    assert in_play.api.join(match.id, match.invitation).view.status == MATCH_STATUS_PLAYING


def test_the_offered_rematch_is_accepted_with_the_token_of_the_match_before(in_play):
    before, rematch = in_play.matches["finished oregon"], in_play.matches["rematch offered"]
    assert in_play.api.get_raw(before.id).rematch_id == rematch.id
    assert in_play.api.get(rematch.id).status == MATCH_STATUS_OPEN

    joined = in_play.api.join(rematch.id, before.tokens[1])

    assert (joined.seat, joined.view.status) == (0, MATCH_STATUS_PLAYING)


def test_the_last_move_is_undone(in_play):
    move = in_play.answers["last_move"]
    match_id, token = move["match_id"], move["token"]
    seq = in_play.stored_view("undo available")["seq"]

    undone = in_play.api.call("UndoMove", token, match_id=match_id, expected_seq=seq).view

    assert (
        undone.state == in_play.api.get_raw(match_id, token, at_seq=move["expected_seq"]).view.state
    )


@pytest.mark.parametrize("name", ["job waiting", "job leased", "resigned to the AI"])
def test_a_worker_plays_the_stored_job(in_play, name):
    stored = in_play.stored_view(name)

    watch = in_play.api.watch(stored["matchId"], after_seq=stored["seq"])
    moved = next(update.event.moved for update in watch if update.HasField("event"))

    assert (moved.seat, moved.by) == (stored["toMove"], CHOOSER_AI)


def test_an_unfinished_match_plays_to_a_sound_end(in_play):
    match = in_play.matches["token reissued"]

    assert in_play.api.play(match).end_reason
    assert in_play.api.call("AuditMatch", match_id=match.id).sound


@pytest.mark.slow
def test_the_terminal_resumes_its_saved_seats_and_its_receipt_holds(in_play, tmp_path):
    match, data = in_play.matches["seat saved"], in_play.server.data
    receipt = tmp_path / "receipt.json"
    receipt.write_bytes((data / f"receipts/{match.id}.json").read_bytes())
    move = in_play.api.turn(match)[0].legal_moves[0]

    played = turnfold("play", "--match", match.id, "--data", data, typed=f"{move}\nquit\n")

    stored_seq = in_play.stored_view("seat saved")["seq"]
    assert in_play.api.get(match.id).seq > stored_seq, played.stdout + played.stderr
    in_play.api.play(match)
    record = tmp_path / "match.jsonl"
    record.write_text(in_play.api.export(match.id))
    assert verdicts(record, "--receipt", receipt, "--key", in_play.answers["public_key"]) == [
        "sound"
    ]


@pytest.mark.slow
@every_release
def test_an_idle_match_is_still_abandoned_in_time(release, tmp_path):
    with ExitStack() as stack:
        opened = open_copy(stack, release, tmp_path, abandon_s=1)

        assert until(lambda: opened.api.get(opened.matches["open"].id).end_reason) == "abandoned"
