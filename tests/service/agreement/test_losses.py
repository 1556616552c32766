"""A store that comes back empty or older is not served until the operator accepts it."""

import shutil

import grpc
import pytest

from tests.support.acceptance import accept_store, backup_of, durability, restore
from tests.support.api import reason_of, rejected
from tests.support.forgery import KEY, PUBLIC_KEY
from tests.support.outages import NEVER_MS, attempt, is_serving, retried
from tests.support.players import backlog, follow, guest, read_until, request_id, seated
from tests.support.processes import turnfold
from tests.support.servers import OPERATOR_TOKEN, in_background
from tests.support.waiting import until
from turnfold.v1.match_service_pb2 import ReplaceGuestTokenRequest
from turnfold_common.errors import SetupError
from turnfold_service.agreement import agreement
from turnfold_service.archive import archiver
from turnfold_service.schema.keys import DIFFERENCES


@pytest.fixture(autouse=True)
def eager(monkeypatch):
    monkeypatch.setattr(agreement, "LOOK_EVERY_S", 0.05)
    monkeypatch.setattr(archiver, "SWEEP_EVERY_S", 0.02)


@pytest.fixture
def start_archiving(start_server, tmp_path):
    def start(folder="archive"):
        return start_server(archive=str(tmp_path / folder), archive_after_s=0, signing_key=KEY)

    return start


def resign(api, match, seat):
    return api.call("ResignMatch", match.tokens[seat], match_id=match.id).view


def archived(api, redis):
    resign(api, match := api.create(), 0)
    until(lambda: not redis.keys(f"*match:{match.id}"))
    return match


def test_a_loss_that_a_server_reports_late_need_not_be_accepted_twice(
    start_server, redis, redis_process, monkeypatch
):
    monkeypatch.setattr(agreement, "LOOK_EVERY_S", NEVER_MS / 1000)
    server = start_server()
    redis.flushall()
    assert "has been emptied" in durability(server)
    assert accept_store(redis_process.url) == ["store"]

    assert "holds another store" in durability(server)
    in_background(server.app._agreement._follow())

    assert accept_store(redis_process.url) == []


def test_servers_whose_store_is_emptied_acknowledge_nothing_until_they_are_told(
    start_server, redis, redis_process
):
    here, there = start_server(), start_server()
    replaced, erased = guest(here.api), guest(here.api)
    request = ReplaceGuestTokenRequest(token=replaced.token, request_id=request_id())
    here.api.stub.ReplaceGuestToken(request)
    here.api.call("ErasePlayer", OPERATOR_TOKEN, player_id=erased.id)

    redis.flushall()

    for server in (here, there):
        assert attempt(server.api.create) is None
        until(lambda server=server: not is_serving(server))
        assert "has been emptied" in durability(server)
        assert "turnfold accept-store" in durability(server)
    assert redis.keys("*match*") == []
    with pytest.raises(SetupError, match="has been emptied"):
        start_server()

    assert accept_store(redis_process.url) == ["store"]

    match = retried(here.api.create)
    assert retried(there.api.get, match.id).seq == start_server().api.get(match.id).seq == 2
    for server in (here, there):
        for player in (replaced, erased):
            with rejected("UNAUTHENTICATED", "WRONG_TOKEN"):
                server.api.call("ListMatches", player.token, my_turn=True)
    pair = guest(here.api), guest(there.api)
    assert there.api.get(seated(here.api, *pair), pair[1].token).my_seat == 1
    assert accept_store(redis_process.url) == []


def test_putting_the_data_back_needs_no_acceptance(server, redis):
    view, token = server.api.turn(server.api.create())
    redis.swapdb(0, 1)
    until(lambda: not is_serving(server))

    redis.swapdb(0, 1)

    assert retried(server.api.move, view, token).seq == 3
    until(lambda: not redis.exists(DIFFERENCES))


def test_a_backup_restored_under_a_server_stops_it_and_can_be_accepted_as_soon_as_status_says_so(
    start_server, redis, redis_process, monkeypatch
):
    monkeypatch.setattr(agreement, "LOOK_EVERY_S", 2)
    server = start_server()
    view, token = server.api.turn(server.api.create())
    backup = backup_of(redis)
    server.api.move(view, token)

    redis.client_kill_filter(_type="normal", skipme=True)
    restore(redis, backup)

    until(lambda: "older state" in durability(server))
    assert attempt(server.api.move, view, token, view.legal_moves[1]) is None
    assert accept_store(redis_process.url) == ["store"]
    assert retried(server.api.get, view.match_id).seq == 2


def test_the_archives_history_stands_after_a_backup_is_restored(
    start_archiving, redis, redis_process
):
    server = start_archiving()
    match = server.api.create()
    read_until(follow(server.api), "started")
    backup = backup_of(redis)
    signed = resign(server.api, match, 0)
    past_the_result = read_until(follow(server.api), "ended")[-1].cursor
    _, of_a_heartbeat = backlog(server.api)
    until(lambda: not redis.keys("*match:*"))
    server.stop()

    restore(redis, backup)

    with pytest.raises(SetupError, match=r"the store is older.*turnfold accept-store"):
        start_archiving()
    assert accept_store(redis_process.url) == ["store"]
    api = start_archiving().api
    assert api.get(match.id).hash == signed.hash
    with rejected("FAILED_PRECONDITION", "MATCH_OVER"):
        resign(api, match, 1)
    assert read_until(follow(api), "ended")[-1].summary.winners == [1]
    for cursor in (past_the_result, of_a_heartbeat):
        with rejected("DATA_LOSS", "HISTORY_LOST"):
            backlog(api, cursor=cursor)


def test_a_fresh_server_tells_an_emptied_store_by_its_archive(
    start_archiving, redis, redis_process
):
    match = archived((server := start_archiving()).api, redis)
    server.stop()

    redis.flushall()

    with pytest.raises(SetupError, match="belongs to another store"):
        start_archiving()
    assert accept_store(redis_process.url) == ["store"]
    api = start_archiving().api
    assert api.get(match.id).winners == [1]
    assert [key.public_key for key in api.call("ListKeys").keys] == [PUBLIC_KEY]


@pytest.mark.slow
def test_a_fresh_server_tells_an_emptied_store_by_its_data_folder(launch, tmp_path):
    data = tmp_path / "data"
    serve = "serve", "--data", data, "--port", 0
    (first := launch(*serve).ready()).process.terminate()
    first.process.wait()

    shutil.rmtree(data / "redis")

    refused = turnfold(*serve)
    assert (refused.returncode, refused.stderr.count("turnfold accept-store")) == (1, 1)
    assert "Accepted (store): the matches of" in turnfold("accept-store", "--data", data).stdout
    launch(*serve).ready()


def test_a_server_with_another_archive_does_not_start(
    start_archiving, redis, redis_process, tmp_path
):
    match = archived((first := start_archiving()).api, redis)

    with pytest.raises(SetupError, match=r"archive is in .*archive, and .*other is another"):
        start_archiving("other")

    assert not (tmp_path / "other").exists()
    assert accept_store(redis_process.url) == ["archive"]
    until(lambda: not is_serving(first))
    with rejected("DATA_LOSS", "DAMAGED_LOG", "has lost the record"):
        start_archiving("other").api.get(match.id)


def test_an_archive_that_was_removed_is_not_made_again(start_archiving, redis, tmp_path):
    archived((first := start_archiving()).api, redis)
    first.stop()

    shutil.rmtree(tmp_path / "archive")

    with pytest.raises(SetupError, match="is not there now"):
        start_archiving()
    assert not (tmp_path / "archive").exists()


def test_an_archive_that_was_moved_whole_is_the_same_one(start_archiving, redis, tmp_path):
    match = archived((first := start_archiving()).api, redis)
    first.stop()

    (tmp_path / "archive").rename(tmp_path / "moved")

    assert start_archiving("moved").api.get(match.id).winners == [1]


def test_a_missing_record_is_a_loss_and_can_be_deleted(start_archiving, redis, tmp_path):
    match = archived(start_archiving().api, redis)
    record = tmp_path / f"archive/{match.id}.jsonl"
    assert record.stat().st_mode & 0o077 == record.parent.stat().st_mode & 0o077 == 0

    record.unlink()

    api = start_archiving().api
    with pytest.raises(grpc.RpcError) as caught:
        api.get(match.id)
    assert (caught.value.code().name, reason_of(caught.value)) == ("DATA_LOSS", "DAMAGED_LOG")
    api.call("DeleteMatch", OPERATOR_TOKEN, match_id=match.id)
    assert not api.call("ListMatches").matches
