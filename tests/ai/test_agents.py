"""One agent, in the arena, at the terminal and online."""

import json
from dataclasses import replace

import pytest
from google.protobuf.json_format import MessageToDict

from tests.support.api import rejected
from tests.support.arena import play_game
from tests.support.matches import played_match
from tests.support.processes import turnfold
from tests.support.screen import Screen
from tests.support.servers import WORKER_TOKEN
from tests.support.waiting import until
from turnfold.v1.worker_service_pb2 import GetHistoryRequest
from turnfold_ai import analyze
from turnfold_ai.agents.history import Narrator, standing_events
from turnfold_ai.arena.contest import Contest
from turnfold_engine.match.events import Moved, Started
from turnfold_engine.views.event_view import event_view

AGENT = """
import json, os

def play(decision):
    told = [event.moved.move for event in decision.history[1:]]
    has_start = decision.history[0].HasField("started")
    with open(os.environ["NOTES"], "a") as notes:
        print(json.dumps([decision.seat, has_start, told]), file=notes)
    return decision.legal_moves[-1].upper()
"""
DECISIONS = []


def keeper(decision):
    DECISIONS.append(decision)
    return decision.legal_moves[0]


@pytest.fixture
def agent(tmp_path):
    (tmp_path / "agent.py").write_text(AGENT)
    return {"PYTHONPATH": str(tmp_path), "NOTES": str(tmp_path / "notes")}


def notes_in(folder):
    text = (folder / "notes").read_text() if (folder / "notes").exists() else ""
    return [json.loads(line) for line in text.splitlines()]


@pytest.mark.parametrize("name", ["oregon", "cinque-terre"])
def test_the_arenas_history_is_what_a_match_tells_that_seat(name):
    history = played_match(name, players=3, moves=40)
    actions = [a for m in history if isinstance(m.event, (Started, Moved)) for a in m.actions]

    def told(seat):
        events = map(event_view, [None, *history], history, [seat] * len(history))
        return list(map(MessageToDict, standing_events(events)))

    narrated = Narrator(history[0].game, 3, history[0].created.options, 1).history(actions)

    assert list(map(MessageToDict, narrated)) == told(1) != told(0)


def test_analyze_gives_visits_and_values_and_a_kept_decision_keeps_its_history():
    DECISIONS.clear()
    play_game(Contest("oregon", [f"{__name__}:keeper", "random"], 1, simulations=30), 0)
    first, later = DECISIONS[0], DECISIONS[3]

    rated = analyze(later, simulations=50)

    assert sum(one.visits for one in rated) == 50
    assert sum(one.visits for one in analyze(later)) == 30
    assert all(one.move in later.legal_moves and 0 <= one.value <= 1 for one in rated)
    assert len(later.history) > len(first.history) == 1
    with pytest.raises(ValueError, match="above 0"):
        analyze(replace(later), think_ms=0)


@pytest.mark.slow
def test_a_worker_plays_an_agent_and_gives_it_the_history(server, launch, agent, tmp_path):
    flags = ["--server", server.address, "--bot", "Mine=agent:play"]
    launch("worker", *flags, TURNFOLD_WORKER_TOKEN=WORKER_TOKEN, **agent)
    match = server.api.create("bot:mine", "bot:mine", game="overland-route")

    events = [update.event for update in server.api.watch(match.id)]

    moves = [event.moved.move for event in events if event.HasField("moved")]
    assert notes_in(tmp_path) == [[n % 2, True, moves[:n]] for n in range(len(moves))]


def test_a_worker_gets_no_history_of_a_persons_seat_or_of_a_past_job(api):
    match = api.create("easy", "person")
    view = api.claim().view

    def history(seat, seq):
        request = GetHistoryRequest(match_id=match.id, seat=seat, seq=seq)
        return api.worker_stub.GetHistory(
            request, metadata=[("authorization", f"Bearer {WORKER_TOKEN}")]
        )

    assert [event.WhichOneof("kind") for event in history(0, view.seq).events] == ["started"]
    with rejected("FAILED_PRECONDITION", "NOT_YOUR_TURN"):
        history(1, view.seq)
    with rejected("ABORTED", "STALE_SEQ"):
        history(0, view.seq - 1)


@pytest.mark.slow
def test_at_the_terminal_an_agent_takes_its_seat_again_when_the_match_is_resumed(
    server, agent, tmp_path
):
    flags = ["--server", server.address, "--data", tmp_path / "data"]
    first = Screen("play", "overland-route", "me", "agent:play", *flags, **agent)
    try:
        assert "agent:play (B): replace" in first.type("rotate d1")
    finally:
        first.close()
    (match,) = server.api.call("ListMatches").matches
    again = Screen("play", "--match", match.match_id, *flags, **agent)
    try:
        again.type("rotate d4")
    finally:
        again.close()

    assert [len(told) for _, _, told in until(lambda: notes_in(tmp_path))] == [1, 3]


@pytest.mark.slow
def test_an_agent_that_does_not_load_is_named_before_anything_starts(server, tmp_path):
    where = ["--server", server.address]

    playing = turnfold("play", "oregon", "me", "absent:play", *where, "--data", tmp_path)
    working = turnfold("worker", *where, "--bot", "a=absent:play", TURNFOLD_WORKER_TOKEN="any")

    assert all("No module named 'absent'" in done.stderr for done in (playing, working))
    assert not server.api.call("ListMatches").matches
