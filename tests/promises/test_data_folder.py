"""Today's server opens a data folder that a release wrote. Never regenerate one."""

import json
import sys
import time
from contextlib import ExitStack

import grpc
import pytest

from rig.example_games import example_games
from tests.promises.data_folder import (
    CREATE_REQUEST_ID,
    as_json,
    feed_after,
    listing,
    lists_of,
    unpack_archive,
)
from tests.promises.players_matches import KEPT_CHANCE, LABELS, claim_review
from tests.promises.releases import RELEASES
from tests.promises.server import NEVER_S, running_server
from tests.support.api import Created, bearing, reason_of, rejected
from tests.support.processes import ROOT, turnfold
from tests.support.waiting import until
from turnfold.v1.event_pb2 import CHOOSER_AI
from turnfold.v1.match_pb2 import MATCH_STATUS_OPEN, MATCH_STATUS_PLAYING
from turnfold.v1.match_service_pb2 import ReplaceGuestTokenRequest, ReviewMatchRequest

ARCHIVE = "data-folder.tar.gz"
LONG_FEED = (sys.executable, ROOT / "tests/promises/long_feed.py")


class Opened:
    """Today's server on a copy of a release's folder, with that release's own example games."""

    def __init__(self, stack, release, folder, *, archive_after_s=NEVER_S, **settings):
        data, self.answers = unpack_archive(release / ARCHIVE, folder)
        self.archive, self.variables = (
            folder / "archive",
            example_games(release / "examples", folder),
        )
        self.written_s = (folder / "answers.json").stat().st_mtime
        flags = ["--feed-keep-s", NEVER_S]
        if self.archive.exists():
            flags += ["--archive", self.archive, "--archive-after-s", archive_after_s]
        self.server = stack.enter_context(
            running_server(data, *flags, command=LONG_FEED, **settings, **self.variables)
        )
        self.api = self.server.api
        self.matches = {name: Created(**match) for name, match in self.answers["matches"].items()}

    def stored_view(self, name):
        return self.answers["views"][name][self.matches[name].invitation]

    def verdicts(self, *arguments):
        key = ["--key", self.answers["public_key"]]
        audited = turnfold("audit", *arguments, *key, "--json", "--processes", 1, **self.variables)
        assert audited.returncode == 0, audited.stdout + audited.stderr
        return [json.loads(line)["verdict"] for line in audited.stdout.splitlines()]


@pytest.fixture(scope="module")
def open_once(tmp_path_factory):
    """Tests that ask for the same release with the same settings share a server."""
    opened = {}

    def open_copy(release, **settings):
        if (key := (release, *settings.items())) not in opened:
            opened[key] = Opened(stack, release, tmp_path_factory.mktemp("opened"), **settings)
        return opened[key]

    with ExitStack() as stack:
        yield open_copy


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def release(request):
    return request.param


@pytest.fixture
def unchanged(open_once, release):
    """Shared by the tests that append nothing."""
    return open_once(release)


@pytest.fixture
def in_play(open_once, release):
    """With a worker, and an archiver that is never idle. No two tests play the same match."""
    return open_once(release, workers=1, archive_after_s=0)


since_release_2 = pytest.mark.parametrize("release", RELEASES[1:], ids=lambda folder: folder.name)


def cut_to(released, today):
    """Today's JSON, without the fields that have been added since."""
    if isinstance(released, dict) and isinstance(today, dict):
        return {key: cut_to(released[key], today[key]) for key in today if key in released}
    if isinstance(released, list) and isinstance(today, list) and len(released) == len(today):
        return list(map(cut_to, released, today))
    return today


def test_the_files_are_plain_commands_that_any_redis_reads(release, tmp_path):
    data, _ = unpack_archive(release / ARCHIVE, tmp_path)

    files = [file for file in data.glob("redis/appendonlydir/*") if file.suffix != ".manifest"]

    assert {file.read_bytes()[:1] for file in files} - {b""} == {b"*"}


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
            unchanged.api.export(unchanged.matches[name].id, unchanged.matches[name].invitation)
        )

    assert unchanged.verdicts(tmp_path) == ["sound"] * 2 * len(finished)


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


def test_a_worker_plays_each_stored_job(in_play):
    for name in ["resigned to the AI", *(one for one in in_play.matches if one.startswith("job "))]:
        stored = in_play.stored_view(name)

        watch = in_play.api.watch(stored["matchId"], after_seq=stored["seq"])
        moved = next(update.event.moved for update in watch if update.HasField("event"))

        assert (moved.seat, moved.by) == (stored["toMove"], CHOOSER_AI), name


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
    assert in_play.verdicts(record, "--receipt", receipt) == ["sound"]


@pytest.mark.slow
def test_an_idle_match_is_still_abandoned_in_time(release, tmp_path):
    with ExitStack() as stack:
        opened = Opened(stack, release, tmp_path, abandon_s=1)

        assert until(lambda: opened.api.get(opened.matches["open"].id).end_reason) == "abandoned"


@pytest.mark.slow
def test_a_backup_from_before_the_upgrade_restores_with_every_match_and_list(release, tmp_path):
    data, answers = unpack_archive(release / ARCHIVE, tmp_path)
    games, backup = example_games(release / "examples", tmp_path), tmp_path / "backup"
    archive = ["--archive", tmp_path / "archive"] * (tmp_path / "archive").exists()

    for words in (
        ("backup", backup, "--data", data, *archive),
        ("restore", backup, "--data", tmp_path / "new"),
    ):
        done = turnfold(*words, **games)
        assert done.returncode == 0, done.stderr

    with running_server(tmp_path / "new", **games) as server:
        assert set(listing(server)) == set(answers["listing"])
        for name, guest in answers.get("guests", {}).items():
            assert lists_of(server.api, guest["id"], guest["token"]) == answers["lists"][name]
        for token in answers.get("void_guest_tokens", {}).values():
            with rejected("UNAUTHENTICATED", "WRONG_TOKEN"):
                server.api.call("ListMatches", token, my_turn=True)


@since_release_2
def test_each_guest_has_the_same_lists(unchanged):
    for name, guest in unchanged.answers["guests"].items():
        today = lists_of(unchanged.api, guest["id"], guest["token"])

        assert today == unchanged.answers["lists"][name], name
        assert today["all"]


@since_release_2
def test_a_replaced_token_and_an_erased_guest_stay_out(unchanged):
    for why in ("replaced", "erased"):
        with rejected("UNAUTHENTICATED", "WRONG_TOKEN"):
            unchanged.api.call(
                "ListMatches", unchanged.answers["void_guest_tokens"][why], my_turn=True
            )


@since_release_2
def test_the_seat_tokens_that_guests_were_given_still_hold_their_seats(unchanged):
    match_id = unchanged.matches["found"].id

    tokens = unchanged.answers["players_seat_tokens"][match_id]

    assert [unchanged.api.get(match_id, token).my_seat for token in tokens] == [0, 1]


@since_release_2
def test_a_seat_token_that_a_guest_was_given_ends_when_they_sign_out(open_once, release):
    opened = open_once(release, workers=0)
    match = opened.matches["found"]
    ended, kept = opened.answers["players_seat_tokens"][match.id]

    opened.api.stub.ReplaceGuestToken(ReplaceGuestTokenRequest(token=match.tokens[0]))

    with rejected("UNAUTHENTICATED", "WRONG_TOKEN", "signed out"):
        opened.api.get(match.id, ended)
    assert opened.api.get(match.id, kept).my_seat == 1


@since_release_2
def test_the_backend_is_shown_its_labels(unchanged):
    page = unchanged.api.call("ListMatches", unchanged.server.backend_token, page_size=100)

    labelled = {match.match_id: dict(match.labels) for match in page.matches if match.labels}

    assert labelled == {unchanged.matches[name].id: LABELS for name in ("labelled", "archived")}


@since_release_2
def test_the_cursor_resumes_the_feed_where_it_was(unchanged):
    ended_since = unchanged.matches["clock running"].id

    today, _ = feed_after(unchanged.server, unchanged.answers["cursor"])

    released = unchanged.answers["feed_after_cursor"]
    assert sorted(one for one in today if one[::2] != [ended_since, "ended"]) == sorted(released)
    assert released


@since_release_2
def test_a_match_that_was_deleted_or_taken_out_stays_gone(unchanged):
    for match_id in unchanged.answers["gone"].values():
        with rejected("NOT_FOUND", "MATCH_NOT_FOUND"):
            unchanged.api.get(match_id)


@since_release_2
def test_an_archived_private_match_stays_private(unchanged):
    stranger = unchanged.answers["guests"]["Di"]["token"]

    for name in ("archived private", "archived private of guests"):
        with rejected("UNAUTHENTICATED", "TOKEN_REQUIRED"):
            unchanged.api.get(unchanged.matches[name].id)
        with pytest.raises(grpc.RpcError):
            unchanged.api.get(unchanged.matches[name].id, stranger)


@since_release_2
def test_the_jobs_of_a_review_still_wait(unchanged):
    job = until(lambda: claim_review(unchanged.api))

    assert job.view.match_id == unchanged.matches["reviewed"].id
    assert job.played_move in job.view.legal_moves


@since_release_2
def test_the_review_is_finished(in_play):
    match, begun = in_play.matches["reviewed"], in_play.answers["review"]

    review = in_play.api.stub.ReviewMatch(
        ReviewMatchRequest(match_id=match.id), **bearing(match.tokens[0])
    )

    first, *_ = decisions = [one for one in review if one.seq]
    assert (first.seq, len(decisions)) == (begun["seq"], begun["decisions"])
    # A decision is kept for 30 days from when it was last asked for.
    if time.time() - in_play.written_s < 29 * 24 * 3600:
        assert (first.best.move, first.best.chance_to_win) == (begun["best"], KEPT_CHANCE)


@since_release_2
def test_the_sealed_round_opens_with_the_bid_that_was_in(in_play):
    api, match = in_play.api, in_play.matches["sealed round"]
    lot = api.get(match.id, match.tokens[1])
    assert (lot.sealed_move, lot.movers) == ("bid 5", [0, 2])

    for token in match.tokens[::2]:
        after = api.move(api.get(match.id, token), token, "bid 2")

    assert [score > 0 for score in after.scores] == [False, True, False]


@since_release_2
@pytest.mark.parametrize("name", ["other components", "own components"])
def test_a_match_with_other_components_plays_to_a_sound_end_and_is_archived(in_play, name):
    match = in_play.matches[name]

    assert in_play.api.play(match).end_reason

    until((in_play.archive / f"{match.id}.jsonl").exists)
    assert in_play.api.call("AuditMatch", match_id=match.id).sound


@since_release_2
def test_the_invited_guest_takes_the_reserved_seat(in_play):
    match = in_play.matches["guest invited"]

    joined = in_play.api.join(match.id, match.tokens[1])

    assert (joined.seat, joined.view.status) == (1, MATCH_STATUS_PLAYING)


@since_release_2
def test_guests_get_the_rematch_of_an_archived_match(in_play):
    before = in_play.matches["archived"]

    offer = in_play.api.call("Rematch", before.tokens[0], match_id=before.id)
    joined = [in_play.api.join(offer.view.match_id, token) for token in before.tokens]

    assert [one.seat for one in joined] == [1, 0]
    assert joined[-1].view.status == MATCH_STATUS_PLAYING


@pytest.mark.slow
@since_release_2
def test_the_terminal_resumes_as_its_saved_guest(in_play):
    match = in_play.matches["terminal's guest"]

    played = turnfold(
        "play", "--match", match.id, "--data", in_play.server.data, typed="resign\nyes\nquit\n"
    )

    assert in_play.api.get(match.id).seats[0].forfeited, played.stdout + played.stderr


@pytest.mark.slow
@since_release_2
def test_the_model_that_it_trained_keeps_its_strength(release, tmp_path):
    played = turnfold(
        *("arena", "connect-four", release / "connect-four.npz", "random", "--games", 200),
        *("--simulations", 2, "--processes", 1, "--json"),
        **example_games(release / "examples", tmp_path),
    )

    assert played.returncode == 0, played.stderr
    # With so little search, release 2 won 96 games of 100 with its model, and 67 with none.
    assert json.loads(played.stdout)["players"][0]["win_rate"] > 0.85
