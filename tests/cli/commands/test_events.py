"""`turnfold events`, as a real command."""

import json
import os
import signal
import subprocess
from itertools import islice

import grpc
import pytest

from tests.support.api import Api
from tests.support.processes import TURNFOLD, environment, turnfold
from tests.support.servers import BACKEND_TOKEN
from tests.support.waiting import until
from tests.support.webhooks import SECRET, SILENCE
from turnfold.v1.match_pb2 import Seat

pytestmark = pytest.mark.slow


@pytest.fixture
def cursor(tmp_path):
    return tmp_path / "cursor"


@pytest.fixture
def events(launch, cursor, tmp_path):
    def start(server, *flags, run=launch, **variables):
        usual = {"TURNFOLD_BACKEND_TOKEN": BACKEND_TOKEN, "TURNFOLD_WEBHOOK_SECRET": SECRET}
        target = ["--server", server.address, "--data", tmp_path, "--cursor-file", cursor]
        return run("events", *target, *flags, **usual | variables)

    return start


def printed(running):
    lines = running.output.split("\n")[:-1]
    return [json.loads(line) for line in lines if line.startswith("{")]


def told(found):
    return [(event["summary"]["match_id"], event["kind"]) for event in found]


def saved(cursor):
    return cursor.read_text().strip() if cursor.exists() else ""


def test_it_prints_the_feed_and_resumes_after_a_kill(server, api, events, cursor):
    seats = [Seat(player_id="p-1", name="Zoë"), Seat(player_id="p-2")]
    fields = {"game": "oregon", "seats": seats, "labels": {"rated": "yes"}}
    first = api.call("CreateMatch", BACKEND_TOKEN, **fields).view.match_id
    running = events(server)
    until(lambda: len(printed(running)) == 2)
    created, started = printed(running)
    until(lambda: saved(cursor) not in ("", created["cursor"]))
    running.kill_all()

    second = api.create("open", "open").id
    resumed = events(server)

    assert told(until(lambda: printed(resumed))) == [(second, "created")]
    assert told([created, started]) == [(first, "created"), (first, "started")]
    summary = started["summary"]
    assert started["id"] == f"{first}-2-started-{api.get(first, BACKEND_TOKEN).hash}"
    assert (summary["status"], summary["to_move"]) == ("playing", 0)
    assert (summary["labels"], summary["seats"][0]["player_id"]) == ({"rated": "yes"}, "p-1")


def test_heartbeats_move_the_cursor_and_print_nothing(start_server, events, cursor):
    running = events(start_server(heartbeat_ms=50))

    first = until(lambda: saved(cursor))
    until(lambda: saved(cursor) != first)

    assert printed(running) == []


def test_an_event_that_could_not_be_printed_is_not_passed(server, api, events):
    match = api.create("open", "open")
    reading, writing = os.pipe()
    os.close(reading)

    def into_a_closed_pipe(*words, **variables):
        with os.fdopen(writing, "wb") as pipe:
            command = [TURNFOLD, *map(str, words)]
            return subprocess.run(command, env=environment(**variables), stdout=pipe, timeout=60)

    assert events(server, run=into_a_closed_pipe).returncode == 141
    resumed = events(server)
    assert told(until(lambda: printed(resumed))) == [(match.id, "created")]


def test_webhooks_keep_their_order_through_failures_and_a_kill(server, api, events, receiver):
    receiver.answers, receiver.usual = [204], 503
    match = api.create()
    match_hash = api.get(match.id).hash
    api.call("ResignMatch", match.tokens[0], match_id=match.id)
    running = events(server, "--webhook", receiver.url)
    until(lambda: "it answered 503; attempt 3" in running.output)
    running.kill_all()

    receiver.usual = 204
    resumed = events(server, "--webhook", receiver.url)
    until(lambda: len(receiver.acknowledged) == 3)

    assert [event["kind"] for event in receiver.acknowledged] == ["created", "started", "ended"]
    rejected = {post.id for post in receiver.posts if post.answer == 503}
    assert rejected == {f"{match.id}-2-started-{match_hash}"}
    assert printed(running) == printed(resumed) == []


def test_a_receiver_with_the_previous_secret_takes_a_part_of_some_kinds(
    server, api, events, receiver, cursor
):
    matches = [api.create() for _ in range(8)]
    for match in matches:
        api.call("ResignMatch", match.tokens[0], match_id=match.id)
    secrets = {"TURNFOLD_WEBHOOK_SECRET": "whsec_" + "bmV3bmV3" * 4}
    secrets["TURNFOLD_WEBHOOK_SECRET_PREVIOUS"] = SECRET

    for part in (0, 1):
        own = "--part", part, "--parts", 2, "--cursor-file", f"{cursor}-{part}"
        events(server, "--webhook", receiver.url, "--kinds", "ended", *own, **secrets)

    until(lambda: len(receiver.acknowledged) >= len(matches))
    assert sorted(told(receiver.acknowledged)) == sorted((one.id, "ended") for one in matches)


def test_ctrl_c_does_not_wait_for_a_silent_receiver(server, api, events, receiver):
    receiver.usual = SILENCE
    api.create()
    running = events(server, "--webhook", receiver.url)
    until(lambda: receiver.posts)

    running.process.send_signal(signal.SIGINT)

    assert running.process.wait(30) == 130
    assert "Traceback" not in running.output


def test_it_follows_the_data_folders_service_through_a_restart(launch, tmp_path):
    data = ["--data", tmp_path / "data"]
    serving = launch("serve", *data, "--port", 0).ready()
    first, running = Api(serving.address).create("open", "open"), launch("events", *data)
    until(lambda: printed(running))

    serving.kill_all()
    until(lambda: "no service is running" in running.output)
    second = Api(launch("serve", *data, "--port", 0).ready().address).create("open", "open")
    until(lambda: (second.id, "created") in told(printed(running)))

    assert set(told(printed(running))) == {(first.id, "created"), (second.id, "created")}
    assert running.output.count("following the feed") == 2


def has_expired(server, place):
    stream = server.api.call("WatchEvents", BACKEND_TOKEN, cursor=place)
    try:
        next(stream)
    except grpc.RpcError:
        return True
    stream.cancel()
    return False


def test_no_event_expires_behind_one_that_is_rejected(start_server, events, receiver, cursor):
    server = start_server(feed_keep_s=2, heartbeat_ms=100)
    receiver.usual = 500
    running = events(server, "--webhook", receiver.url)
    until(lambda: saved(cursor))
    matches = [server.api.create("open", "open").id for _ in range(3)]
    stream = server.api.call("WatchEvents", BACKEND_TOKEN)
    after_all = list(islice((one for one in stream if one.HasField("summary")), 3))[-1].cursor
    stream.cancel()

    until(lambda: has_expired(server, after_all))
    running.kill_all()
    receiver.usual = 204
    events(server, "--webhook", receiver.url)

    until(lambda: len(receiver.acknowledged) == 3)
    assert sorted(told(receiver.acknowledged)) == [(one, "created") for one in sorted(matches)]


def test_an_expired_cursor_is_an_error_with_a_remedy(start_server, events, cursor):
    server = start_server(feed_keep_s=1)
    old = next(server.api.call("WatchEvents", BACKEND_TOKEN)).cursor
    cursor.write_text(old)

    until(lambda: has_expired(server, old))
    done = events(server, run=turnfold)

    assert (done.returncode, done.stdout, saved(cursor)) == (1, "", old)
    assert "expired (OUT_OF_RANGE)" in done.stderr
    assert f"delete {cursor}" in done.stderr


def test_a_lost_event_is_an_error_with_a_remedy(server, api, redis, events, cursor):
    api.create("open", "open")
    stream = api.call("WatchEvents", BACKEND_TOKEN)
    cursor.write_text(next(message.cursor for message in stream if message.HasField("summary")))
    stream.cancel()
    for key in redis.scan_iter("*feed*", _type="stream"):
        redis.xtrim(key, 0, approximate=False)

    done = events(server, run=turnfold)

    assert (done.returncode, "(DATA_LOSS)" in done.stderr) == (1, True)
    assert f"delete {cursor}" in done.stderr


def test_a_cursor_that_damage_put_in_the_future_hides_no_events(server, api, events, cursor):
    good = next(api.call("WatchEvents", BACKEND_TOKEN)).cursor
    # The first digits name the feed, and a time follows.
    cursor.write_text(f"{good[:12]}1{good[13:]}")

    done = events(server, run=turnfold)

    assert (done.returncode, "the cursor is damaged" in done.stderr) == (1, True)


@pytest.mark.parametrize("content", [b"", b"\0\xff" * 40, b"0123abcd"])
def test_a_damaged_cursor_file_is_named_and_left_alone(server, events, cursor, content):
    cursor.write_bytes(content)

    done = events(server, run=turnfold)

    assert (done.returncode, cursor.read_bytes()) == (1, content)
    assert f"the cursor file {cursor} is damaged" in done.stderr
    assert f"delete {cursor}" in done.stderr


def test_one_command_owns_a_cursor_file_and_clears_its_drafts(server, events, cursor):
    left_by_a_kill, anothers = (cursor.with_name(f".{n}.12.part") for n in ("cursor", "cursor.2"))
    left_by_a_kill.touch()
    anothers.touch()
    events(server)
    until(lambda: saved(cursor))

    second = events(server, run=turnfold)

    assert (second.returncode, "another `turnfold events`" in second.stderr) == (1, True)
    assert (left_by_a_kill.exists(), anothers.exists()) == (False, True)


@pytest.mark.parametrize(
    ("flags", "variables", "status", "saying"),
    [
        ([], {"TURNFOLD_BACKEND_TOKEN": ""}, 1, "set TURNFOLD_BACKEND_TOKEN"),
        ([], {"TURNFOLD_BACKEND_TOKEN": "stale"}, 1, "the token is rejected"),
        (["--cursor-file", "absent/cursor"], {}, 1, "cannot keep a cursor in absent/cursor"),
        (["--cursor-file", "."], {}, 1, "not a regular file"),
        (["--webhook", "hooks"], {}, 2, "not an HTTP URL"),
        (["--webhook", "{}"], {"TURNFOLD_WEBHOOK_SECRET": ""}, 1, "needs TURNFOLD_WEBHOOK_SECRET"),
        (["--webhook", "{}", "--webhook-secret-file", "absent"], {}, 1, "cannot read absent"),
    ],
)
def test_bad_input_gets_a_clear_error(server, events, receiver, flags, variables, status, saying):
    done = events(server, *(f.format(receiver.url) for f in flags), run=turnfold, **variables)

    assert (done.returncode, saying in done.stderr) == (status, True), done.stderr
    assert "Traceback" not in done.stderr


def test_it_starts_no_service_and_posts_nothing_without_a_cursor_file(tmp_path, receiver):
    alone = turnfold("events", "--data", tmp_path / "data")
    forgetful = turnfold("events", "--data", tmp_path / "data", "--webhook", receiver.url)

    assert (alone.returncode, "no service is running" in alone.stderr) == (1, True)
    assert (forgetful.returncode, "needs --cursor-file" in forgetful.stderr) == (2, True)
    assert not (tmp_path / "data").exists()
