"""The terminal table, on a real pseudo-terminal."""

import re

import psutil
import pytest

from tests.support.api import Api
from tests.support.matches import played_match
from tests.support.processes import is_gone, turnfold
from tests.support.screen import play_any_move
from tests.support.waiting import until
from turnfold_cli.table.completion import first_difference, moves_matching, next_words
from turnfold_engine.records.record import record_lines

MOVES = [
    "farmer c1 wagon wagon",
    "farmer c10 wagon campfire",
    "farmer c10 wagon joker",
    "build church c10 wagon",
]


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("c1", [0]),
        ("c10", [1, 2, 3]),
        ("c10 f", [1, 2]),
        ("ch c10", [3]),
        ("wa wa", [0]),
        ("c", [1, 3]),
    ],
)
def test_a_few_words_in_any_order_find_the_moves(typed, expected):
    assert moves_matching(MOVES, typed.split()) == [MOVES[n] for n in sorted(expected)]


def test_questions_and_completion_go_word_by_word():
    assert first_difference(MOVES[1:3]) == (3, ["campfire", "joker"])
    assert next_words(MOVES, "") == ["farmer", "build"]
    assert next_words(MOVES, "farmer") == ["c1", "c10"]


@pytest.mark.slow
def test_a_whole_game_against_the_ai_starts_and_ends_what_it_needs(open_screen):
    screen = open_screen("play", "Oregon", "Ada", "EASY")
    text = screen.prompt()
    started = psutil.Process(screen.process.pid).children(recursive=True)
    assert "Place your start tile" in text

    while "Type rematch" not in text:
        text = play_any_move(screen)
    screen.type("")

    assert re.search(r"Final score: Ada \(R\) \d+, Easy AI \(B\) \d+", text)
    assert re.search(rb"earns \d+ from the", screen.raw)
    assert screen.process.returncode == 0
    assert len(started) == 3
    until(lambda: all(map(is_gone, started)))


@pytest.mark.slow
def test_a_killed_table_offers_to_resume_at_the_last_accepted_move(open_screen):
    screen = open_screen("play", "oregon", "Ada", "easy")
    for _ in range(2):
        before = play_any_move(screen)
    service = psutil.Process(screen.process.pid).children(recursive=True)
    screen.process.kill()
    until(lambda: all(map(is_gone, service)))

    again = open_screen("play", "oregon")

    assert "Resume at event" in again.prompt()
    after = again.type("")
    assert after.splitlines()[-7:] == before.splitlines()[-7:]
    assert "The match is saved" in again.type("quit")


@pytest.mark.slow
def test_it_joins_a_running_up_and_starts_its_own_when_that_one_stops(
    open_screen, launch, tmp_path
):
    up = launch("up", "--data", tmp_path / "data", "--port", 0).ready()
    screen = open_screen("play", "oregon", "easy")
    match_id = re.search(r"match (\w+)", screen.prompt())[1]
    assert Api(up.address).get(match_id).seats[1].ai == "easy"
    assert not psutil.Process(screen.process.pid).children()

    up.process.terminate()
    up.process.wait()

    assert "Starting it again" in play_any_move(screen)
    assert "Type a space" in play_any_move(screen)


@pytest.mark.slow
def test_completion_rules_and_errors(open_screen, server):
    screen = open_screen("play", "oregon", "bot:absent", "--server", server.address)
    screen.prompt()

    screen.send("st\t\t")
    until(lambda: re.search(r"> start [a-z-]+$", screen.text))
    screen.send("b3\r")

    until(lambda: "b3 is water" in screen.text)
    assert "all 14 farmers" in screen.type("RULES")
    assert "farmer SPACE COLUMN-CARD ROW-CARD" in screen.type("help")


@pytest.mark.slow
def test_hints_are_given_in_a_match_that_allows_them(open_screen, server, start_worker):
    start_worker(server.address).ready()
    play = ["play", "overland-route", "--new", "--server", server.address]

    assert "start one with --hints" in open_screen(*play).reply_to("hint")
    assert re.search(
        r"\d+%  (flip|rotate|replace) ", open_screen(*play, "--hints").reply_to("hint")
    )


@pytest.mark.slow
def test_people_at_one_keyboard_never_see_each_others_hand(open_screen, server):
    screen = open_screen("play", "oregon", "Ada", "Bo", "--server", server.address)
    assert "Hand:" not in screen.prompt()
    assert "Hand:" in screen.type("")

    assert "hand over to Bo (B)" in play_any_move(screen)
    assert screen.type("") == "Bo (B), press Enter when only you can see the screen>"

    text = screen.type("")
    assert "Ada (R): start" in text
    assert text.count("Hand:") == 1
    assert re.search(r"Ada \(R\) draws the [a-z-]+ start tile", text)


@pytest.mark.slow
def test_the_printed_command_takes_the_open_seat_even_from_the_same_folder(open_screen, server):
    host = open_screen("play", "overland-route", "open", "Ada", "--server", server.address)
    command = until(lambda: host.text and re.search(rb"turnfold (play --match .*)\r", host.raw))

    guest = open_screen(*command[1].decode().split(), "Bo")

    assert "Ada (B) sits down" in guest.prompt()
    guest.send("rotate d1\r")
    assert "Bo (R): rotate d1" in host.prompt()


@pytest.mark.slow
def test_a_letter_that_may_mean_a_command_plays_nothing_unasked(open_screen, server):
    screen = open_screen("play", "cinque-terre", "bot:absent", "--server", server.address)

    assert "start middle\nEnter plays it" in screen.reply_to("m")


@pytest.mark.slow
def test_without_colour_or_a_terminal_it_is_readable_and_names_stay_text(server, tmp_path):
    name = "[red]:pig: <b>%s"
    flags = ["--server", server.address, "--data", tmp_path]

    played = turnfold("play", "oregon", name, "bot:absent", *flags, typed="\ufeff Rules \r\n")

    assert played.returncode == 0
    assert "\x1b" not in played.stdout
    assert f"{name} (R) sits down" in played.stdout
    assert "all 14 farmers" in played.stdout
    assert re.search(r"wagon +1 .*\n +2 .*~", played.stdout)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "status", "saying"),
    [
        (["play", "chess"], 1, "there is no game 'chess'; the games are"),
        (["play", "oregon", *"abcde"], 1, "2 to 4 players, not 5"),
        (["play", "oregon", "a\x1bb"], 1, "control characters"),
        (
            ["play", "oregon", "hrad"],
            1,
            "; for a person, write Hrad",
        ),
        (["play", "oregon", "Level 11"], 1, "there is no level 'Level 11'; the levels are easy"),
        (["play", "oregon", "greedy"], 1, "the levels are"),
        (["play", "oregon", "--options", "speed"], 2, "NAME=VALUE"),
        (["export", "0" * 20], 1, "there is no match"),
        (["replay", "absent.jsonl"], 2, "cannot read absent.jsonl"),
        (["up", "--port", "http"], 2, "not a whole number"),
    ],
)
def test_bad_input_gets_a_clear_error(server, tmp_path, redis, arguments, status, saying):
    failed = turnfold(*arguments, TURNFOLD_SERVER=server.address, TURNFOLD_DATA=str(tmp_path))

    assert (failed.returncode, saying in failed.stderr) == (status, True), failed.stderr
    assert "Traceback" not in failed.stderr
    assert [key for key in redis.keys("tf:{[pf]*") if not key.endswith(b":mark")] == []


@pytest.mark.slow
def test_replay_steps_jumps_and_shows_any_seats_view(open_screen, tmp_path):
    history, record = played_match(), tmp_path / "match.jsonl"
    record.write_bytes(b"".join(record_lines(history)))
    screen = open_screen("replay", record)

    assert "Zoë (R) sits down" in screen.reply_to("")
    assert history[19].event.move in screen.reply_to("20")
    assert screen.reply_to("b").count("Hand:") == 2
    assert screen.reply_to("seat 1").count("Hand:") == 1
    assert "Final score" in screen.reply_to("end")
