"""`turnfold backup` and `turnfold restore`."""

import gzip
import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from rig.cluster import Cluster
from tests.support.acceptance import accept_store, durability
from tests.support.api import Api, rejected
from tests.support.forgery import KEY, PUBLIC_KEY
from tests.support.manual import blocks
from tests.support.outages import retried
from tests.support.players import (
    backlog,
    follow,
    guest,
    kind_of,
    listed,
    play_turn,
    resign,
    seated,
)
from tests.support.processes import turnfold
from tests.support.servers import BACKEND_TOKEN, OPERATOR_TOKEN, in_background
from tests.support.waiting import until
from turnfold.v1.match_pb2 import Clock
from turnfold.v1.match_service_pb2 import ReplaceGuestTokenRequest
from turnfold_common.errors import SetupError
from turnfold_service.agreement import agreement
from turnfold_service.archive import archiver
from turnfold_service.auth import revocations
from turnfold_service.auth.key_files import make_signing_key
from turnfold_service.backup import file
from turnfold_service.schema.keys import PULSE


@pytest.fixture(autouse=True)
def eager(monkeypatch):
    monkeypatch.setattr(agreement, "LOOK_EVERY_S", 0.05)
    monkeypatch.setattr(archiver, "SWEEP_EVERY_S", 0.02)
    monkeypatch.setattr(revocations, "LEASE_S", 0.05)


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "backups/today"


@pytest.fixture
def other_url(redis_process):
    return f"{redis_process.url}?db=1"


def run(*words, status=0):
    done = turnfold(*words)
    assert done.returncode == status, done.stdout + done.stderr
    return done


def all_matches(api, token=BACKEND_TOKEN, **fields):
    page = api.call("ListMatches", token, page_size=100, **fields)
    if not (later := page.next_page_token):
        return list(page.matches)
    return [*page.matches, *all_matches(api, token, **fields | {"page_token": later})]


def test_all_that_users_can_see_comes_back_in_other_partitions(
    start_server, store, folder, other_url, tmp_path
):
    key = make_signing_key(tmp_path / "key.pem")
    api = (server := start_server(signing_key=key)).api
    ada, bo, erased, signed_out = (guest(api) for _ in range(4))
    running = seated(api, ada, bo, names=["Ada", "Bo"], labels={"rated": "yes"})
    play_turn(api, running, (ada, bo))
    resign(api, taken_out := seated(api, ada, bo, names=["Leaver", "Bo"]), ada)
    run(
        "archive",
        tmp_path / "files",
        *store,
        "--min-age-s",
        0,
        "--signing-key",
        tmp_path / "key.pem",
    )
    resign(api, over := seated(api, ada, erased, names=["Ada", "Gone"]), ada)
    api.call("ErasePlayer", OPERATOR_TOKEN, player_id=erased.id, note={"name": "On call"})
    new_token = api.stub.ReplaceGuestToken(ReplaceGuestTokenRequest(token=signed_out.token)).token
    api.call("DeleteMatch", OPERATOR_TOKEN, match_id=(deleted := api.create().id))
    waiting = api.call("FindMatch", bo.token, game="oregon").view.match_id
    api.join(waiting, bo.token)
    ais_turn = api.create("easy", "person")
    in_background(server.app.projector.project_all())
    feed, cursor = backlog(api)

    assert "4 matches backed up" in run("backup", folder, *store).stdout
    run("restore", folder, "--redis", other_url, "--partitions", 64)
    copy = start_server(other_url, signing_key=key).api

    assert all_matches(copy) == all_matches(api)
    for player in (ada, bo):
        for which in ({"my_turn": True}, {"player_id": player.id}):
            assert listed(copy, player.token, **which) == listed(api, player.token, **which)
    assert copy.get(running, bo.token) == api.get(running, bo.token)
    assert copy.export(over, BACKEND_TOKEN) == api.export(over, BACKEND_TOKEN)
    assert copy.call("ListActs", OPERATOR_TOKEN) == api.call("ListActs", OPERATOR_TOKEN)
    assert [one.summary for one in backlog(copy)[0][: len(feed)]] == [one.summary for one in feed]
    assert copy.claim().view.match_id == ais_turn.id
    for token in (erased.token, signed_out.token):
        with rejected("UNAUTHENTICATED", "WRONG_TOKEN"):
            listed(copy, token, my_turn=True)
    for match_id in (taken_out, deleted):
        with rejected("NOT_FOUND", "MATCH_NOT_FOUND"):
            copy.get(match_id, BACKEND_TOKEN)
    assert copy.call("FindMatch", new_token, game="oregon").view.match_id == waiting
    resign(copy, running, bo)
    ended = (one for one in follow(copy, cursor=cursor) if kind_of(one) == "ended")
    assert next(one for one in ended if one.summary.match_id == running).summary.labels == {
        "rated": "yes"
    }
    assert copy.call("ErasePlayer", OPERATOR_TOKEN, player_id=ada.id).matches == 3


def test_the_time_between_a_backup_and_its_restore_counts_against_nobody(
    start_server, store, redis, folder, other_url
):
    server = start_server()
    match = server.api.create(clock=Clock(turn_s=60))
    before = server.api.get(match.id).deadline_ms
    server.stop()
    stopped_ms = int(redis.get(PULSE))
    run("backup", folder, *store)
    until(lambda: 1000 * redis.time()[0] > stopped_ms + 3_000)

    run("restore", folder, "--redis", other_url)

    assert start_server(other_url).api.get(match.id).deadline_ms >= before + 2_500


def test_the_manuals_redis_user_may_serve_back_up_and_restore(
    start_server, redis, redis_process, folder
):
    (acl,) = [one for one in blocks("docs/guides/storage.md", "text") if "SETUSER" in one]
    redis.execute_command(*acl.split())
    url = redis_process.url.replace("//", "//turnfold:PASSWORD@")
    api = start_server(url).api
    pair = guest(api), guest(api)
    play_turn(api, match_id := seated(api, *pair), pair)
    assert kind_of(next(iter(follow(api, pair[0].token)))) == "created"
    api.call("AbortMatch", OPERATOR_TOKEN, match_id=match_id)
    api.call("GetStatus", OPERATOR_TOKEN)

    run("backup", folder, "--redis", url)
    run("restore", folder, "--redis", f"{url}?db=1")

    assert all_matches(start_server(f"{url}?db=1").api) == all_matches(api)
    denied = {one["object"] for one in redis.acl_log(100)}
    redis.acl_deluser("turnfold")
    assert denied <= {"config|get"}


@pytest.mark.slow
def test_a_backup_under_load_and_archiving_has_sound_records_and_lists_that_agree(
    start_server, store, folder, other_url, tmp_path
):
    server = start_server(signing_key=KEY, archive=str(tmp_path / "archive"), archive_after_s=0)
    api = server.api
    players, is_over, begun = [guest(api) for _ in range(4)], threading.Event(), []

    def keep_playing(pair):
        while not is_over.is_set():
            begun.append(match_id := seated(api, *pair, labels={"by": pair[0].id}))
            for _ in range(len(begun) % 4):
                play_turn(api, match_id, pair)
            resign(api, match_id, pair[0])

    with ThreadPoolExecutor() as threads:
        playing = [threads.submit(keep_playing, players[n : n + 2]) for n in range(3)]
        until(lambda: len(begun) > 80)
        earlier = set(begun)
        try:
            run("backup", folder, *store)
        finally:
            is_over.set()
    assert [one.result() for one in playing] == [None] * 3
    server.stop()
    (tmp_path / "archive").rename(tmp_path / "out-of-reach")
    run("restore", folder, "--redis", other_url)

    audited = turnfold("audit", "--redis", other_url, "--key", PUBLIC_KEY, "--json").stdout
    verdicts = {one["match_id"]: one["verdict"] for one in map(json.loads, audited.splitlines())}
    copy = start_server(other_url, signing_key=KEY).api
    matches = all_matches(copy)
    assert verdicts == {
        one.match_id: "sound" if one.end_reason else "unfinished" for one in matches
    }
    assert earlier <= set(verdicts)
    assert all(one.labels == {"by": one.seats[0].player_id} for one in matches)
    for player in players:
        own = [one for one in matches if player.id in [seat.player_id for seat in one.seats]]
        assert all_matches(copy, player_id=player.id) == own
    fed = {one.summary.match_id: one.summary for one in backlog(copy)[0]}
    assert {one.match_id for one in fed.values() if one.end_reason} == {
        one.match_id for one in matches if one.end_reason
    }


@pytest.mark.slow
def test_a_running_data_folder_moves_to_a_cluster_with_its_players_and_keys(
    launch, folder, tmp_path
):
    data = tmp_path / "data"
    api = Api(launch("serve", "--data", data, "--port", 0).ready().address)
    ada, backend = guest(api), (data / "backend-token").read_text().strip()
    seats = [{"player_id": ada.id, "name": "Ada"}, {}]
    view = api.call("CreateMatch", backend, game="oregon", seats=seats, labels={"cup": "1"}).view
    resign(api, view.match_id, ada)

    run("backup", folder, "--data", data)

    assert {one.stat().st_mode & 0o077 for one in (folder, *folder.iterdir())} == {0}
    assert "is in use" in run("restore", folder, "--data", data, status=1).stderr
    run("restore", folder, "--data", tmp_path / "new")
    record = api.export(view.match_id, backend)
    assert run("export", view.match_id, "--data", tmp_path / "new").stdout == record
    with Cluster(tmp_path) as cluster:
        key = folder / "signing-key.pem"
        assert f"--signing-key {key}" in run("restore", folder, "--redis", cluster.url).stdout
        flags = "--redis", cluster.url, "--port", 0, "--signing-key", key
        token = (folder / "backend-token").read_text()
        moved = Api(launch("serve", *flags, TURNFOLD_BACKEND_TOKEN=token).ready().address)
        assert listed(moved, ada.token, player_id=ada.id) == [view.match_id]
        assert listed(moved, backend, label="cup=1") == [view.match_id]
        assert moved.export(view.match_id, backend) == record
        assert "1 matches" in run("backup", tmp_path / "again", "--redis", cluster.url).stdout


def test_servers_and_an_archive_that_knew_the_old_store_go_on_once_that_is_accepted(
    start_server, store, redis, redis_process, folder, tmp_path
):
    server = start_server(signing_key=KEY, archive=str(tmp_path / "archive"), archive_after_s=0)
    api, pair = server.api, (guest(server.api), guest(server.api))
    first, second = seated(api, *pair), seated(api, *pair)
    resign(api, first, pair[0])
    until(lambda: not redis.keys(f"*match:{first}"))
    run("backup", folder, *store, "--without-archive")
    resign(api, second, pair[1])
    until(lambda: not redis.keys(f"*match:{second}"))
    assert "has matches" in run("restore", folder, *store, status=1).stderr

    redis.flushall()
    run("restore", folder, *store)

    until(lambda: "accept-store" in durability(server))
    assert accept_store(redis_process.url) == ["store"]
    assert [list(retried(api.get, one, pair[0].token).winners) for one in (first, second)] == [
        [1],
        [0],
    ]


def test_a_rehearsal_leaves_the_live_archive_alone_and_a_new_archive_gets_the_records(
    start_server, store, redis, folder, other_url, tmp_path
):
    live, new = tmp_path / "archive", tmp_path / "new"
    api = start_server(signing_key=KEY, archive=str(live), archive_after_s=0).api
    resign(api, match_id := seated(api, ada := guest(api), guest(api)), ada)
    until(lambda: not redis.keys("*:match:*"))
    files = {one: one.read_bytes() for one in live.iterdir()}
    run("backup", folder, *store)

    turnfold("restore", folder, "--data", tmp_path / "rehearsal", TURNFOLD_ARCHIVE=str(live))
    run("restore", folder, "--redis", other_url, "--archive", new)

    assert {one: one.read_bytes() for one in live.iterdir()} == files
    assert "sound" in run("audit", "--data", tmp_path / "rehearsal").stdout.lower()
    assert (new / f"{match_id}.jsonl").read_bytes() == files[live / f"{match_id}.jsonl"]
    assert (
        start_server(other_url, signing_key=KEY, archive=str(new))
        .api.get(match_id, ada.token)
        .winners
    )
    live.rename(tmp_path / "out-of-reach")
    assert "--without-archive" in run("backup", tmp_path / "second", *store, status=1).stderr
    assert [one.name for one in tmp_path.glob("*second*")] == []


@pytest.mark.parametrize("harm", ["cut", "flipped", "no trailer", "newer", "empty"])
def test_a_damaged_backup_is_refused_before_anything_is_written(
    api, store, redis, folder, other_url, harm
):
    api.play(api.create(), moves=20)
    run("backup", folder, *store)
    whole = (path := folder / "store.gz").read_bytes()
    plain = gzip.decompress(whole)
    path.write_bytes(
        {
            "cut": whole[:-100],
            "flipped": whole[:900] + bytes([whole[900] ^ 1]) + whole[901:],
            "no trailer": gzip.compress(plain[: plain.rindex(b"Trailer") - 11]),
            "newer": gzip.compress(
                plain.replace(b"format\x01", bytes([*b"format", file.FORMAT + 1]))
            ),
            "empty": b"",
        }[harm]
    )

    refused = run("restore", folder, "--redis", other_url, status=1)

    assert ("newer release" if harm == "newer" else "damaged") in refused.stderr
    assert "db1" not in redis.info("keyspace")


def test_a_match_that_is_damaged_in_the_store_is_named_and_the_rest_is_kept(
    server, store, redis, folder, other_url
):
    damaged, sound = server.api.create(), server.api.create()
    (stream,) = redis.keys(f"*match:{damaged.id}")
    redis.xadd(stream, {"hash": b"x" * 32, "event": "{}"}, id="3-0")

    assert f"match {damaged.id}: event 3" in run("backup", folder, *store, status=1).stderr
    assert damaged.id in run("restore", folder, "--redis", other_url, status=1).stderr

    assert sound.id in turnfold("audit", "--redis", other_url, "--json").stdout
    assert "exists" in run("backup", folder, *store, status=1).stderr


def test_a_restore_that_was_cut_short_serves_nobody_and_can_be_run_again(
    start_server, store, redis, folder
):
    server = start_server()
    matches = [server.api.create(), *(server.api.create("open", "open") for _ in range(200))]
    server.stop()
    run("backup", folder, *store)
    redis.flushall()
    redis.config_set("maxmemory", redis.info("memory")["used_memory"] + 300_000)

    assert "Redis is full" in run("restore", folder, *store, status=1).stderr
    redis.config_set("maxmemory", 0)
    with pytest.raises(SetupError, match="restore into this Redis has not finished"):
        start_server()
    run("restore", folder, *store)

    assert len(all_matches(start_server().api)) == len(matches)
