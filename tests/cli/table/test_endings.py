"""Undo, clocks, and the ways to leave a match, on a real pseudo-terminal."""

import re
import signal

import pytest

from tests.support.processes import IGNORING_SIGINT, turnfold
from tests.support.servers import OPERATOR_TOKEN
from tests.support.waiting import until
from turnfold.v1.match_pb2 import Clock
from turnfold_cli.table.clock import in_figures
from turnfold_client import Client


@pytest.fixture
def play(open_screen, server):
    return lambda *words: open_screen("play", *words, "--server", server.address)


def shows(screen, pattern):
    return until(lambda: re.search(pattern, screen.text))


def match_id_on(screen):
    return until(lambda: screen.text and re.search(rb"match ([0-9a-f]{20})", screen.raw))[
        1
    ].decode()


def drive_a_cart(api, match):
    """Cinque Terre's first move that draws nothing. Returns the view after it, and its token."""
    api.play(match, moves=2)
    view, token = api.turn(match)
    return api.move(view, token, "move 1"), token


@pytest.mark.slow
def test_the_clock_counts_down_and_undo_takes_back_a_move_or_says_why_not(play, api):
    match = api.create(game="cinque-terre", clock=Clock(turn_s=600))
    view, token = drive_a_cart(api, match)
    screen = play("--match", match.id, "--token", token)

    first = shows(screen, r"\[(10:00|9:\d\d)] .*>$")[1]
    shows(screen, rf"\[(?!{first})9:\d\d] .*>$")
    assert "takes back a move" in screen.type("UNDO")
    assert "Only a move of this turn" in screen.reply_to("undo")
    assert api.get(match.id).seq == view.seq + 1


@pytest.mark.slow
def test_resigning_reaches_an_opponent_at_the_prompt_and_both_take_the_rematch(play, api):
    host = play("overland-route", "Ada", "open")
    guest = play("--match", match_id_on(host), "--join", "Bo")
    host.prompt()
    shows(guest, r"Waiting for Ada")

    guest.process.send_signal(signal.SIGINT)
    assert "Bo (B) resigns." in guest.type("resign")

    shows(host, r"Bo \(B\) \d+ \(forfeited\)\. Ada \(R\) wins\.\nType rematch")
    host.send("rematch\r")
    shows(host, r"Waiting for Bo \(R\) to accept the rematch")
    assert guest.type("Rematch").endswith("Bo (R)>")
    assert "resigns" not in guest.reply_to("resign") + guest.reply_to("no")
    guest.type("resign")
    assert "Ada (B) wins" in guest.type("yes")


@pytest.mark.slow
def test_ctrl_c_while_waiting_offers_to_cancel(play, api):
    screen = play("oregon", "Ada", "open")
    match_id = match_id_on(screen)
    shows(screen, "press Ctrl-C")

    screen.process.send_signal(signal.SIGINT)

    assert "The match is over (cancelled).\n\nNobody wins." in screen.type("cancel")
    assert (screen.process.wait(30), api.get(match_id).end_reason) == (0, "cancelled")


@pytest.mark.slow
def test_ctrl_c_works_even_if_the_parent_ignored_it(open_screen, server):
    words = ["play", "oregon", "Ada", "open", "--server", server.address]
    screen = open_screen(*IGNORING_SIGINT, *words, command="sh")
    shows(screen, "press Ctrl-C")

    screen.process.send_signal(signal.SIGINT)

    assert "Cancel the match" in screen.prompt()


@pytest.mark.slow
def test_a_seat_runs_out_of_time_and_the_ai_that_takes_over_has_no_worker(play):
    screen = play("oregon", "Ada", "easy", "--turn-s", 1, "--hand-to-ai")

    shows(screen, r"Ada \(R\) runs out of time\. The AI plays the seat on\.")
    shows(screen, r"No worker that plays \w+ is connected")


@pytest.mark.parametrize(
    ("seconds", "shown"), [(0, "0:00"), (61, "1:01"), (3600, "1:00:00"), (180_000, "2d 2h")]
)
def test_time_in_figures(seconds, shown):
    assert in_figures(seconds) == shown


@pytest.mark.slow
def test_a_reissued_token_replaces_the_saved_one(play, server):
    first = play("oregon", "Ada", "bot:absent")
    match_id = match_id_on(first)
    first.type("quit")
    with Client(server.address) as client:
        token = client.reissue_token(match_id, 0, OPERATOR_TOKEN)

    assert "Ada (R) gets a new token" in play("--match", match_id, "--token", token).type("quit")
    assert play("--match", match_id).prompt().endswith("Ada (R)>")


@pytest.mark.slow
def test_replay_tells_of_an_undo_and_of_a_match_that_never_started(server, tmp_path):
    api = server.api
    match, waiting = api.create(game="cinque-terre"), api.create("person", "open")
    with Client(server.address) as client:
        client.undo_move(*drive_a_cart(api, match))
        client.cancel_match(waiting.id, waiting.tokens[0])
    told = []
    for match_id in (match.id, waiting.id):
        (tmp_path / match_id).write_text(api.export(match_id, OPERATOR_TOKEN))
        told.append(turnfold("replay", tmp_path / match_id).stdout)

    assert "takes back a move" in told[0]
    assert told[1].endswith("The match is over (cancelled).\n\nNobody wins.\n")


@pytest.mark.slow
def test_replay_tells_of_a_seat_that_left_and_of_an_abort(server, tmp_path):
    match, record = server.api.create("person", "person", "person"), tmp_path / "match.jsonl"
    with Client(server.address) as client:
        ai = client.resign_match(match.id, match.tokens[0]).seats[0].ai
        server.api.answer(server.api.claim(ai))
        client.abort_match(match.id, OPERATOR_TOKEN)
        record.write_text(client.export_match(match.id))

    told = turnfold("replay", record, COLUMNS="200").stdout

    assert "(R) resigns. The AI plays the seat on, and it ranks last." in told
    assert re.search(r"\(R\): start .* \(chosen by the AI\)", told)
    assert "The operator calls the match off." in told
    assert re.search(
        r"\(R\) \d+ \(forfeited\) \(the AI made 1 of the moves\), .* Nobody wins\.", told
    )
