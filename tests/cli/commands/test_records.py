"""audit, keys, archive, import and rebuild, as real commands."""

import gzip
import json
import re
import subprocess
import sys

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from tests.support.api import Api, refused
from tests.support.forgery import KEY, PUBLIC_KEY, events_of, sealed
from tests.support.matches import played_match
from tests.support.processes import ROOT, environment, turnfold
from tests.support.servers import OPERATOR_TOKEN
from turnfold_client import Client
from turnfold_engine.records.record import record_lines


@pytest.fixture
def store(redis, redis_process):
    return ["--redis", redis_process.url]


@pytest.fixture
def key_file(tmp_path):
    formats = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8
    (tmp_path / "key.pem").write_bytes(KEY.private_bytes(*formats, serialization.NoEncryption()))
    return tmp_path / "key.pem"


def finished(api, number=0):
    match = api.create(game="overland-route")
    api.play(match, seed=number)
    return match


def reports(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_a_match_is_proved_by_its_record_the_published_key_and_a_receipt(launch, tmp_path):
    up = launch("up", "--port", 0, "--data", tmp_path / "data").ready()
    with Client(up.address) as client:
        match_id = client.create_match("overland-route", ["open", "easy"]).view.match_id
        token = client.join_match(match_id, "Ada").seat_token
        for update in client.watch_match(match_id, token):
            if update.view.legal_moves:
                client.submit_move(update.view, update.view.legal_moves[-1], token)
        (tmp_path / "receipt.json").write_text(client.latest_receipt(match_id))
        (tmp_path / "match.jsonl").write_text(client.export_match(match_id))
    (tmp_path / "keys").write_text(turnfold("keys", "--server", up.address).stdout)
    up.kill_all()

    proved = turnfold(
        "audit", "match.jsonl", "--key", "keys", "--receipt", "receipt.json", cwd=tmp_path
    )
    keyless = turnfold("audit", tmp_path / "match.jsonl")

    assert (proved.returncode, keyless.returncode) == (0, 0)
    for said in (
        "SOUND",
        "entropy from seat 0",
        "by the AI easy",
        "the trusted key",
        "1 in agreement",
    ):
        assert said in proved.stdout
    assert json.loads((tmp_path / "receipt.json").read_text())["receipt"]["seq"] == update.seq
    assert "Warning" not in proved.stdout
    assert "no trusted key was given" in keyless.stdout
    private_key = (tmp_path / "data/signing-key.pem").read_bytes()
    raw_key = serialization.load_pem_private_key(private_key, None).private_bytes_raw()
    stored = b"".join(file.read_bytes() for file in (tmp_path / "data/redis").rglob("*.aof"))
    assert match_id.encode() in stored
    assert not any(form in stored for form in (raw_key, raw_key.hex().encode(), private_key))


def test_old_records_verify_after_the_key_is_rotated(launch, tmp_path):
    data = ["--data", tmp_path / "data"]
    up = launch("serve", "--port", 0, *data).ready()
    match = finished(Api(up.address))
    assert turnfold("export", match.id, *data, "-o", tmp_path / "old.jsonl").returncode == 0
    up.kill_all()

    (tmp_path / "data/signing-key.pem").unlink()
    assert turnfold("export", match.id, *data, "-o", tmp_path / "new.jsonl").returncode == 0

    new, old = json.loads(turnfold("keys", *data, "--json").stdout)["keys"]
    assert (new["current"], old["current"]) == (True, False)
    both = turnfold("audit", tmp_path, "--key", tmp_path / "data/public-keys.txt", "--json")
    assert [found["signed_by"] for found in reports(both)] == [new["public_key"], old["public_key"]]
    assert both.returncode == 0


def test_export_finds_a_token_that_serves(replica, api, tmp_path):
    public, running = finished(api), api.create()
    flags = ["--server", replica.address, "--data", tmp_path]

    stale = turnfold("export", public.id, *flags, TURNFOLD_OPERATOR_TOKEN="another service's")
    early = turnfold("export", running.id, *flags, "-o", tmp_path / "early")
    by_operator = turnfold("export", running.id, *flags, TURNFOLD_OPERATOR_TOKEN=OPERATOR_TOKEN)

    assert stale.stdout == api.export(public.id)
    assert "only the operator" in early.stderr
    assert not (tmp_path / "early").exists()
    assert '"seed"' in by_operator.stdout.splitlines()[-1]


def test_get_match_gives_any_earlier_view_with_a_receipt_from_any_replica(start_replica):
    one, other = (start_replica(signing_key=KEY).api for _ in "ab")
    match = one.create()
    one.play(match, moves=6)

    for update in one.watch(match.id, match.tokens[0], with_receipt=True):
        reply = other.get_raw(match.id, match.tokens[0], at_seq=update.seq, with_receipt=True)
        assert (reply.view, reply.receipt) == (update.view, update.receipt)
        assert (reply.receipt.hash, reply.receipt.public_key) == (update.view.hash, PUBLIC_KEY)
        if update.seq == 8:
            break
    for at_seq in (0, 9):
        with refused("INVALID_ARGUMENT", "MALFORMED_REQUEST", "from 1 to 8"):
            other.get_raw(match.id, at_seq=at_seq)


def test_exit_codes_and_a_folder_on_several_processes(tmp_path):
    events = events_of("overland-route")
    record = b"".join(sealed(events))
    for n in range(70):
        (tmp_path / f"{n}.JSONL.gz").write_bytes(gzip.compress(record))

    def audited(*paths):
        done = turnfold("audit", *paths, "--key", f" {PUBLIC_KEY.upper()} ", "--processes", 2)
        return done.returncode, done.stdout.splitlines()[0].removeprefix(f"{tmp_path}/")

    assert audited(tmp_path) == (0, "70 records: 70 sound")
    (tmp_path / "a").write_bytes(b"".join(sealed(events[:9], events[-1]["seed"])))
    (tmp_path / "b").write_text("{\n")
    status, said = audited(tmp_path / "a")
    assert (status, said[:13]) == (1, "a: UNFINISHED")
    status, said = audited(tmp_path / "b", tmp_path / "a")
    assert (status, said[:41]) == (2, "b: UNREADABLE. Line 1, not a line of JSON")


def test_a_forged_receipt_or_one_for_another_match_is_refused(start_replica, tmp_path):
    replica, stranger = start_replica(signing_key=KEY), Ed25519PrivateKey.generate()
    with Client(replica.address) as client:
        match_id = client.create_match("oregon", ["open", "open"]).view.match_id
        client.join_match(match_id)
        receipt = client.latest_receipt(match_id)

    def audited(text):
        (tmp_path / "receipt.json").write_text(text)
        record = ROOT / "tests/records/oregon-2.jsonl"
        done = turnfold("audit", record, "--receipt", tmp_path / "receipt.json")
        return done.returncode, done.stderr

    assert audited(receipt) == (
        1,
        f"turnfold: the receipt is for match {match_id}, which no record here is of\n",
    )
    (tmp_path / "record").write_bytes(b"".join(sealed(events_of("oregon"), key=stranger)))
    trusting_another = [
        "--key",
        stranger.public_key().public_bytes_raw().hex(),
        "--receipt",
        tmp_path,
    ]
    in_a_folder = turnfold("audit", tmp_path / "record", *trusting_another)
    assert (in_a_folder.returncode, "none of the receipts" in in_a_folder.stdout) == (0, True)
    status, said = audited(receipt.replace('"seq": 2', '"seq": 1'))
    assert (status, "does not fit its signature" in said) == (2, True)


def test_names_in_a_record_have_no_power_over_the_terminal(tmp_path):
    events = events_of("overland-route")
    events[1]["name"] = "Eve\x1b[2J\nx: SOUND"
    (tmp_path / "record").write_bytes(b"".join(sealed(events)))

    for command in ("audit", "replay"):
        said = turnfold(command, tmp_path / "record").stdout
        assert "Eve" in said
        assert "\x1b" not in said
        assert "\nx: SOUND" not in said


def test_the_store_is_audited_with_its_fallback_moves_and_its_damage(api, redis, store):
    sound, damaged, running = finished(api), finished(api), api.create("easy", "person")
    for _ in range(3):
        api.give_back(api.claim(), failed=True)
    api.claim()
    redis.xdel(*redis.keys(f"*{damaged.id}"), "3-0")

    done = turnfold("audit", *store, "--json")

    found = {report["source"]: report for report in reports(done)}
    assert done.returncode == 1
    assert [found[m.id]["verdict"] for m in (sound, damaged, running)] == [
        "sound",
        "unsound",
        "unfinished",
    ]
    assert found[damaged.id]["event"] == 3
    assert found[running.id]["seats"][0]["fallback_events"] == [3]


def test_archive_moves_only_finished_matches_and_import_brings_them_back(
    api, redis, store, key_file, tmp_path
):
    done, running, folder = [finished(api, n) for n in range(3)], api.create(), tmp_path / "a/b"
    stored = {key: redis.xrange(key) for key in redis.keys("*match*")}
    archive = ["archive", folder, *store, "--signing-key", key_file, "--json"]
    assert reports(turnfold(*archive))[0]["too_recent"] == 3

    counts = reports(turnfold(*archive, "--min-age-s", 0))

    assert counts == [{"archived": 3, "too_recent": 0, "unfinished": 1, "failed": 0}]
    assert sorted(file.stem for file in folder.iterdir()) == sorted(match.id for match in done)
    assert turnfold("audit", folder, "--key", PUBLIC_KEY).returncode == 0
    assert api.get(running.id).seq == 2
    with refused("NOT_FOUND", "MATCH_NOT_FOUND"):
        api.get(done[0].id)

    assert (
        reports(turnfold("import", folder, *store, "--key", PUBLIC_KEY, "--json"))[0]["imported"]
        == 3
    )
    assert {key: redis.xrange(key) for key in redis.keys("*match*")} == stored
    assert api.get(done[0].id, done[0].tokens[1]).my_seat == 1
    assert reports(turnfold("import", folder, *store, "--key", PUBLIC_KEY, "--json")) == [
        {"imported": 0, "present": 3, "failed": 0}
    ]


# Kills the archiver just before its nth call that writes, syncs, renames or deletes.
KILLER = """
import os, sys
from turnfold_cli.main import main
from turnfold_service.store.inventory import Inventory
left = int(sys.argv.pop(1))
def mortal(function):
    def call(*arguments, **settings):
        global left
        if (left := left - 1) < 0:
            os.kill(os.getpid(), 9)
        return function(*arguments, **settings)
    return call
os.fsync, os.replace, Inventory.delete = map(mortal, (os.fsync, os.replace, Inventory.delete))
main()
"""


def test_an_archive_killed_at_any_point_loses_nothing(api, redis, store, tmp_path):
    kills = 0
    while True:
        match, folder = finished(api), tmp_path / str(kills)
        record = api.export(match.id)
        archive = ["archive", str(folder), *store, "--min-age-s", "0"]
        run = subprocess.run(
            [sys.executable, "-c", KILLER, str(kills), *archive], env=environment()
        )
        if run.returncode == 0:
            break
        kills += 1
        assert api.export(match.id) == record

        assert turnfold(*archive).returncode == 0
        assert [file.read_text() for file in folder.glob("*.jsonl")] == [record]
        assert redis.keys("*match*") == []
    assert kills == 5


def test_archive_keeps_a_damaged_match_and_overwrites_no_file(api, redis, store, tmp_path):
    sound, damaged = finished(api), finished(api)
    redis.xdel(*redis.keys(f"*{damaged.id}"), "3-0")
    (tmp_path / f"{sound.id}.jsonl").write_text("somebody's notes")

    done = turnfold("archive", tmp_path, *store, "--min-age-s", 0)

    assert done.returncode == 1
    assert f"match {damaged.id} is damaged" in done.stderr
    assert [key.decode()[-20:] for key in redis.keys("*match*")] == [damaged.id]
    assert (tmp_path / f"{sound.id}.jsonl").read_text() == "somebody's notes"
    assert turnfold("audit", *tmp_path.glob(f"{sound.id}-*.jsonl")).returncode == 0


def test_import_resumes_a_match_extends_it_and_never_replaces_one(api, store, tmp_path):
    history = played_match(moves=3)
    rival = played_match(moves=3, entropy=b"another")

    def imported(lines):
        (tmp_path / "record").write_bytes(b"".join(lines))
        return turnfold("import", tmp_path / "record", *store, "--unverified")

    assert imported(record_lines(history[:4])).returncode == 0
    assert api.claim().view.hash == history[3].hash.hex()
    assert imported(record_lines(history)).returncode == 0
    assert "another history" in imported(record_lines(rival)).stderr
    assert "UNSOUND" in imported(list(record_lines(history))[:-1]).stderr
    assert api.export(history[0].id, OPERATOR_TOKEN).encode() == b"".join(record_lines(history))


def test_import_takes_no_unsigned_record_unasked_as_the_service_would_sign_it(redis, store):
    record = ROOT / "tests/records/overland-route-2.jsonl"

    assert "--unverified" in turnfold("import", record, *store).stderr
    assert "expected a signature" in turnfold("import", record, *store, "--key", PUBLIC_KEY).stderr
    assert redis.keys("*match*") == []


def test_archive_with_a_key_is_not_content_with_an_unsigned_copy(
    api, redis, store, key_file, tmp_path
):
    match, unreadable = finished(api), api.create()
    (tmp_path / f"{match.id}.jsonl").write_text(api.export(match.id))
    redis.xadd(*redis.keys(f"*{unreadable.id}"), {"hash": "x", "event": "junk"}, id="3-0")

    done = turnfold("archive", tmp_path, *store, "--min-age-s", 0, "--signing-key", key_file)

    assert turnfold("audit", *tmp_path.glob(f"{match.id}-*"), "--key", PUBLIC_KEY).returncode == 0
    assert (done.returncode, f"match {unreadable.id}: its last event" in done.stderr) == (1, True)


def test_rebuild_restores_the_jobs_from_the_streams_alone(api, redis, store):
    waiting = {api.create("easy", "person").id for _ in range(5)}
    finished(api)
    jobs = {key: set(redis.zrange(key, 0, -1)) for key in redis.keys("*jobs*")}
    redis.delete(*jobs, "tf:meta")
    redis.zadd("tf:{p0}:jobs:people:oregon:1:hard", {f"{'0' * 20}:7": 1})
    assert api.claim() is None

    counts = reports(turnfold("rebuild", *store, "--json"))

    assert counts == [{"matches": 6, "jobs_restored": 5, "jobs_removed": 1, "failed": 0}]
    assert {key: set(redis.zrange(key, 0, -1)) for key in redis.keys("*jobs*")} == jobs
    assert {api.claim().view.match_id for _ in waiting} == waiting


def test_the_table_keeps_a_receipt_that_the_service_later_contradicts(
    start_replica, redis, tmp_path
):
    replica = start_replica(signing_key=KEY)
    flags = ["--server", replica.address, "--data", tmp_path]
    said = turnfold("play", "overland-route", "Ada", "Bo", *flags, typed="rotate d1\nquit\n").stdout
    match_id = re.search(r"match (\w+)", said)[1]
    receipt = (tmp_path / f"receipts/{match_id}.json").read_text()
    assert json.loads(receipt)["receipt"]["seq"] == 5

    redis.xdel(*redis.keys("*match*"), "5-0")
    resumed = turnfold("play", "--match", match_id, *flags, typed="quit\n")

    assert "lost or changed moves" in resumed.stdout
    assert [file.read_text() for file in tmp_path.glob(f"receipts/{match_id}-*")] == [receipt]
