"""The upgrade of a release's store: beside its old servers, and killed at each step."""

import signal
import subprocess
import sys

import pytest
import redis as redis_py

from rig.releases import COMMITS, released_build
from tests.promises.data_folder import unpack_archive
from tests.promises.killed_migration import STEPS
from tests.promises.releases import every_release
from tests.support.acceptance import backup_of, restore
from tests.support.api import Api, rejected
from tests.support.players import backlog, follow, guest, read_until
from tests.support.processes import ROOT
from tests.support.servers import WORKER_TOKEN
from tests.support.waiting import until
from turnfold_common.errors import SetupError
from turnfold_local.data_folder import DataFolder
from turnfold_local.redis_process import running_redis
from turnfold_service.schema.migrations import OLD_SERVERS_CHANNEL

pytestmark = pytest.mark.slow

NEVER = 99


def essence_of(redis):
    """Return all that the store holds, without what differs from one migration to the next."""
    store_id, found = redis.hget("tf:meta", "id"), {}
    for key in redis.keys("*"):
        kind = redis.type(key)
        if key.endswith(b":mark"):
            found[key] = redis.hget(key, "store") == store_id
        elif key.endswith(b":times"):
            found[key] = set(redis.hkeys(key))
        elif kind == b"hash":
            found[key] = redis.hgetall(key) | {b"id": b""}
        elif kind == b"stream":
            found[key] = {repr(fields) for _, fields in redis.xrange(key)}
        elif kind == b"zset" and b":ready:" not in key:
            has_times = key.endswith((b":deadlines", b":activity"))
            found[key] = sorted(redis.zrange(key, 0, -1, withscores=has_times))
        elif kind == b"list":
            found[key] = redis.lrange(key, 0, -1)
        elif kind in (b"set", b"string"):
            found[key] = redis.smembers(key) if kind == b"set" else redis.get(key)
    return found


@every_release
def test_a_migration_that_is_killed_at_any_step_is_finished_by_the_next(
    release, redis, redis_process, tmp_path
):
    folder = DataFolder(unpack_archive(release / "data-folder.tar.gz", tmp_path)[0])
    with folder.locked() as lock, running_redis(folder.path, lock) as released:
        stored = backup_of(redis_py.Redis.from_url(released.url))
    command = [sys.executable, ROOT / "tests/promises/killed_migration.py", redis_process.url]
    pipe = subprocess.PIPE

    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True) as migrator:

        def migrate(fatal_step=NEVER, commands=0):
            print(fatal_step, commands, file=migrator.stdin, flush=True)
            return list(map(int, migrator.stdout.readline().split()))

        restore(redis, stored)
        *counts, status = migrate()
        expected = essence_of(redis)
        assert (status, len(counts), redis.hget("tf:meta", "format")) == (0, len(STEPS), b"2")

        for step, count in enumerate(counts):
            for commands in {1, max(count // 2, 1)}:
                restore(redis, stored)
                assert migrate(step, commands) == [-signal.SIGKILL], STEPS[step]

                assert migrate()[-1] == 0
                assert essence_of(redis) == expected, (STEPS[step], commands)


@pytest.fixture(params=COMMITS)
def old_server(request, launch, redis, redis_process, tmp_path):
    if (build := released_build(request.param, tmp_path)) is None:
        pytest.skip("this copy lacks the release's commit")
    program, *words = build.command
    words += ["serve", "--redis", redis_process.url, "--port", 0]
    return launch(
        *words, command=program, TURNFOLD_WORKER_TOKEN=WORKER_TOKEN, **build.variables
    ).ready()


def test_an_old_server_holds_the_upgrade_up_and_one_that_was_cut_off_cannot_append(
    old_server, start_server, redis
):
    def subscribers():
        return redis.pubsub_numsub(OLD_SERVERS_CHANNEL)[0][1]

    old = Api(old_server.address, WORKER_TOKEN)
    ended, running = old.create(), old.create()
    old.call("ResignMatch", ended.tokens[0], match_id=ended.id)
    view, token = old.turn(running)
    until(subscribers)

    with pytest.raises(SetupError, match=r"1 server of an older release .* Stop every old server"):
        start_server()

    old.move(view, token)
    view, token = old.turn(running)
    old_server.process.send_signal(signal.SIGSTOP)
    redis.client_kill_filter(_type="pubsub")
    new = start_server().api
    old_server.process.send_signal(signal.SIGCONT)
    for call in (old.create, lambda: old.move(view, token)):
        with rejected("UNAVAILABLE", "STORE_UNAVAILABLE"):
            call()
    assert new.move(view, token).seq == view.seq + 1
    assert read_until(follow(new), "ended")[-1].summary.match_id == ended.id


@pytest.mark.parametrize("old_server", [2], indirect=True)
def test_a_players_cursor_keeps_its_place_in_their_feed(old_server, start_server, redis):
    old = Api(old_server.address)
    seats = [{"player_id": (player := guest(old)).id}, {}]
    for _ in range(2):
        old.call("CreateMatch", player.token, game="oregon", seats=seats)
    first, *rest = backlog(old, player.token)[0]
    old_server.kill_all()
    until(lambda: not redis.pubsub_numsub(OLD_SERVERS_CHANNEL)[0][1])

    resumed, _ = backlog(start_server().api, player.token, first.cursor)

    assert [(one.kind, one.summary.match_id) for one in resumed] == [
        (one.kind, one.summary.match_id) for one in rest
    ]
    assert (len(rest), redis.keys("*:player:*:feed")) == (3, [])
