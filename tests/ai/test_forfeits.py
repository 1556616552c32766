"""An agent that fails loses its game, and the run goes on."""

import json

import pytest

from tests.support.processes import is_gone, turnfold
from tests.support.waiting import until

pytestmark = pytest.mark.slow

# As seat 0, each fails in its own way at its second decision.
AGENTS = """
import os, resource, signal, sys, threading

def failing(how):
    class Agent:
        decisions = 0

        def __call__(self, decision):
            self.decisions += 1
            if decision.seat == 0 and self.decisions == 2:
                return how()
            return decision.legal_moves[0]

    return Agent

def crash():
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    os.kill(os.getpid(), signal.SIGSEGV)

def hang():
    print("thinking", flush=True)
    threading.Event().wait()

raises, cheats = failing(lambda: 1 / 0), failing(lambda: "win")
exits, dies = failing(lambda: sys.exit(3)), failing(lambda: os._exit(7))
crashes, hangs = failing(crash), failing(hang)

def sometimes(decision):
    return "win" if decision.rng.below(80) == 0 else decision.legal_moves[0]
"""


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "frail.py").write_text(AGENTS)
    return tmp_path


def test_each_kind_of_failure_loses_one_game_and_is_named(folder):
    causes = {
        "frail:raises": "it raised ZeroDivisionError('division by zero') at line",
        "frail:cheats": "it chose 'win': ",
        "frail:exits": "it raised SystemExit(3)",
        "frail:crashes": "its process died of signal 11",
    }
    flags = ["--games", 4, "--processes", 1, "--save", "games", "--json"]

    report = json.loads(turnfold("arena", "oregon", *causes, *flags, cwd=folder).stdout)

    assert [(one["player"], one["games"]) for one in report["forfeits"]] == [(n, 1) for n in causes]
    assert all(causes[one["player"]] in next(iter(one["causes"])) for one in report["forfeits"])
    saved = [json.loads(line) for line in (folder / "games").read_text().splitlines()]
    assert [game["winners"] for game in saved] == [[1, 2, 3]] * 4
    assert [sum(seat == 0 for seat, _ in game["actions"]) > 0 for game in saved] == [True] * 4


def test_the_other_games_and_the_standings_outlive_a_process(folder):
    flags = ["--games", 2, "--processes", 2]

    played = turnfold("arena", "oregon", "frail:dies", "greedy", *flags, cwd=folder)

    assert played.returncode == 0, played.stderr
    assert "greedy        100.0%" in played.stdout
    assert "frail:dies forfeited 1 of the 2 games:\n  in 1, its process exited with status 7" in (
        played.stdout
    )


def test_an_agent_that_hangs_loses_that_game_and_plays_the_next(folder):
    flags = ["--games", 2, "--processes", 1, "--forfeit-after-s", 3, "--json"]

    played = turnfold("arena", "oregon", "frail:hangs", "random", *flags, cwd=folder)

    (forfeits,) = json.loads(played.stdout.removeprefix("thinking\n"))["forfeits"]
    assert (forfeits["player"], forfeits["causes"]) == (
        "frail:hangs",
        {"it made no move in 3 s": 1},
    )


def test_an_agent_that_dies_as_it_loads_is_an_error_before_any_game(folder):
    (folder / "doomed.py").write_text("import os\nos._exit(5)\n")

    failed = turnfold("arena", "oregon", "doomed:play", "random", "--processes", 1, cwd=folder)

    assert (failed.returncode, failed.stdout) == (1, "")
    assert "cannot load the player 'doomed:play': its process exited with status 5" in failed.stderr


def test_a_playtest_leaves_forfeits_out_of_its_figures(folder):
    flags = ["--player", "frail:sometimes", "--games", 8, "--simulations", 1, "--processes", 1]

    tested = turnfold("playtest", "oregon", *flags, "--json", cwd=folder)

    (found,) = json.loads(tested.stdout)["variants"]
    (forfeits,) = found["notes"]["forfeits"]
    assert 0 < found["games"] == 8 - forfeits["games"] < 8
    assert "forfeit" not in [ending["name"] for ending in found["endings"]]
    assert "frail:sometimes forfeited" in (folder / "oregon-playtest.html").read_text()


def test_an_agents_process_ends_with_a_killed_arena(launch, folder):
    words = ["oregon", "frail:hangs", "random", "--processes", 1]
    arena = launch("arena", *words, PYTHONPATH=str(folder))
    until(lambda: "thinking" in arena.output)
    (child,) = arena.children()

    arena.process.kill()

    until(lambda: is_gone(child))
