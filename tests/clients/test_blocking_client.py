"""What Client must do although its calls are written as coroutines."""

import asyncio
import inspect
import pydoc
import signal
import subprocess
import sys
import threading
from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.clients import move, seated
from tests.support.http import fetch
from tests.support.processes import ROOT
from tests.support.waiting import until
from turnfold.v1.match_pb2 import MatchSummary, MatchView
from turnfold_client import Client
from turnfold_client.blocking import run
from turnfold_client.sync import PlayStream


@pytest.fixture
def client(server):
    with Client(server.address) as client:
        yield client


def test_it_works_inside_an_event_loop_and_a_watch_outlives_the_loop(client):
    async def begin_to_watch():
        match_id, _ = seated(client)
        watch = client.watch_match(match_id)
        return watch, next(watch)

    watch, first = asyncio.run(begin_to_watch())

    assert (first.seq, next(watch).seq) == (1, 2)


def test_threads_share_one_client(client):
    def play_a_little(_):
        match_id, tokens = seated(client)
        return [move(client, match_id, tokens) for _ in range(3)][-1].match_id

    with ThreadPoolExecutor(8) as pool:
        played = set(pool.map(play_a_little, range(16)))

    assert played == {match.match_id for match in client.list_matches()}
    assert len(played) == 16


def test_ctrl_c_interrupts_a_quiet_stream_which_then_goes_on(start_server, ctrl_c_raises):
    server = start_server(metrics_port=0)
    match = server.api.create()
    view, token = server.api.turn(match)

    def press_ctrl_c_once_it_waits():
        until(lambda: "turnfold_watchers 1" in fetch(f"{server.inside.metrics_url}/metrics")[1])
        # An interrupt that lands while grpcio is taking one of its locks leaves that held.
        main = threading.main_thread().ident
        until(lambda: sys._current_frames()[main].f_code is threading.Condition.wait.__code__)
        signal.pthread_kill(main, signal.SIGINT)

    with (
        Client(server.address) as client,
        client.play_match(match.id, token, after=view) as play,
        ThreadPoolExecutor(1) as pool,
    ):
        pool.submit(press_ctrl_c_once_it_waits)
        with pytest.raises(KeyboardInterrupt):
            next(play)
        play.submit_move(view, view.legal_moves[0])

        assert next(play).seq == view.seq + 1


INTERRUPTED_IN_A_LOCK = """
import sys, threading
from turnfold_client import Client

def interrupt_once_a_lock_is_taken(frame, event, result):
    if event == "return" and frame.f_code is threading.Condition.__enter__.__code__:
        raise KeyboardInterrupt

try:
    with Client(sys.argv[1]) as client:
        # gRPC's one thread gets stuck on the first stream's lock, and never ends the others.
        updates, *others = streams = [client.watch_match(sys.argv[2]) for _ in range(3)]
        for stream in streams:
            next(stream)
        sys.setprofile(interrupt_once_a_lock_is_taken)
        next(updates)
except KeyboardInterrupt:
    print("closed")
"""


@pytest.mark.slow
def test_ctrl_c_that_leaves_a_lock_of_grpcs_held_does_not_hang_the_close(server):
    command = [sys.executable, "-c", INTERRUPTED_IN_A_LOCK, server.address, server.api.create().id]

    assert subprocess.check_output(command, text=True, timeout=20) == "closed\n"


@pytest.mark.parametrize("name", ["list_matches", "watch_match", "watch_events"])
def test_a_wrong_argument_to_a_generator_raises_at_the_call(client, name):
    with pytest.raises(TypeError, match="misspelt"):
        getattr(client, name)("", misspelt=True)


def test_a_coroutine_function_for_a_token_is_rejected(client):
    async def token():
        return "never asked for"

    with pytest.raises(TypeError, match="only AsyncClient"):
        client.get_status(token)


def test_a_coroutine_that_suspends_is_an_error():
    with pytest.raises(RuntimeError, match="other than a blocking transport"):
        run(asyncio.sleep(0))


def test_signatures_and_help_describe_the_blocking_methods():
    def result(method):
        return inspect.signature(method).return_annotation

    text = pydoc.plain(pydoc.render_doc(Client))

    assert result(Client.get_match) is MatchView
    assert result(Client.list_matches) == Generator[MatchSummary, None, None]
    assert result(Client.play_match) is PlayStream
    assert Client.get_match.__qualname__ == "Client.get_match"
    assert "Take an open seat" in text
    assert "async" not in text.lower()


TYPED_PROGRAM = """
from collections.abc import AsyncGenerator, Generator
from typing import assert_type

from turnfold.v1.match_pb2 import MatchView
from turnfold.v1.match_service_pb2 import WatchMatchResponse as Update
from turnfold_client import AsyncClient, Client

def blocking(client: Client) -> None:
    view = assert_type(client.get_match(match_id="", at_seq=1), MatchView)
    assert_type(client.watch_match(""), Generator[Update, None, None])
    with client.play_match("", "") as play:
        assert_type(next(play), Update)
        play.submit_move(view, 1)  # type: ignore[arg-type]
    client.get_match("", "", 1)  # type: ignore
    client.get_match("", seq=1)  # type: ignore[call-arg]

async def with_asyncio(client: AsyncClient) -> None:
    assert_type(await client.get_match(""), MatchView)
    assert_type(client.watch_match(""), AsyncGenerator[Update, None])
    async with client.play_match("", "") as play:
        assert_type(await anext(play), Update)
"""


@pytest.mark.slow
def test_mypy_knows_the_exact_types_of_both_clients(tmp_path):
    """Strict mypy also fails on an ignore that hides no error."""
    (tmp_path / "program.py").write_text(TYPED_PROGRAM)
    command = [sys.executable, "-m", "mypy", "--cache-dir", tmp_path, tmp_path / "program.py"]

    checked = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)

    assert checked.returncode == 0, checked.stdout
