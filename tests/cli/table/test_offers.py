"""Banks, offers, coming back, signals and rulings, on a real pseudo-terminal."""

import json
import signal

import pytest

from tests.cli.table.test_endings import match_id_on, shows
from tests.support.processes import turnfold
from tests.support.servers import OPERATOR_TOKEN
from turnfold.v1.match_pb2 import Clock

pytestmark = pytest.mark.slow


@pytest.fixture
def play(open_screen, server):
    return lambda *words: open_screen("play", *words, "--server", server.address)


def test_two_keyboards_signal_pause_take_back_and_agree_to_a_draw(play):
    clock = "--bank-s", 600, "--increment-s", 5
    host = play("overland-route", "Ada", "open", *clock, "--offers", "Draw, takeback,pause")
    guest = play("--match", match_id_on(host), "--join", "Bo")
    shows(host, r"\[\d+:\d\d \| B 10:00] Ada \(\w\)>$")
    shows(guest, "Each person has 10:00 in all, and gains 0:05 a turn")

    host.type("say")
    host.type("luck")
    shows(guest, "says: Good luck!")
    guest.process.send_signal(signal.SIGINT)
    shows(guest, "Number, or Enter for 1>$")
    guest.send("pause\r")
    shows(host, "asks for a pause")
    assert "The match is paused, for at most 10:00" in host.type("accept")
    shows(guest, r"\[paused for [\d:]+.*Type resume to end the pause>$")
    guest.send("resume\r")
    shows(host, r"ends the pause[\s\S]*Ada \(\w\)>$")

    host.send("rotate c2\r")
    shows(guest, r"Bo \(B\)>$")
    shows(host, r"> rotate c2[\s\S]*Waiting for Bo")
    host.process.send_signal(signal.SIGINT)
    shows(host, "Number, or Enter for 1>$")
    host.send("take back\r")
    shows(guest, r"asks to take back their last move[\s\S]*Bo \(B\)>$")
    guest.send("accept\r")
    shows(host, r"The last move is taken back[\s\S]*Ada \(\w\)>$")
    host.send("offer draw\r")
    shows(guest, r"Accept the draw\? Type yes or no>$")
    guest.send("yes\r")

    for screen in (host, guest):
        shows(screen, "It is a draw")


def test_a_person_takes_their_seat_back_from_the_ai(play, api):
    match = api.create(clock=Clock(turn_s=1, hand_to_ai=True))
    screen = play("--match", match.id, "--token", match.tokens[0])
    shows(screen, "Press Enter to take it back>$")

    screen.send("\r")

    shows(screen, "is back, and takes over from the AI")


def test_the_operator_rules_and_the_audit_and_the_replay_show_it(server, api, tmp_path):
    match = api.create(clock=Clock(bank_s=60))
    api.play(match, moves=1)
    where = {"TURNFOLD_SERVER": server.address, "TURNFOLD_OPERATOR_TOKEN": OPERATOR_TOKEN}

    assert "needs a --reason" in turnfold("rule", match.id, **where).stderr
    assert turnfold("add-time", match.id, 1, 90, **where).returncode == 0
    ruled = turnfold(
        "rule", match.id, "--forfeit", 0, "--reason", "[red]Cheated", "--json", **where
    )

    assert json.loads(ruled.stdout)["winners"] == [1]
    (record := tmp_path / "match.jsonl").write_text(api.export(match.id))
    audited = turnfold("audit", record, "--unverified").stdout
    assert "by the operator: 90 s for seat 1" in audited
    assert "by the operator: a forfeit by seat 0, because '[red]Cheated'" in audited
    replayed = " ".join(turnfold("replay", record).stdout.split())
    assert 'forfeit: "[red]Cheated"' in replayed
    assert "left on the clock" in replayed
