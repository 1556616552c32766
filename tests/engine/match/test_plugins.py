"""Compiled code checks types at run time. A plug-in in plain Python must not feel it."""

from traceback import extract_tb

import numpy as np
import pytest

from tests.support.matches import after_move, played_match, started_match
from turnfold_engine import CHANCE, OVER, Effect, Game, State
from turnfold_engine.records.audit import audit
from turnfold_engine.records.record import record_lines
from turnfold_engine.rules.errors import GameFault, MoveRejected
from turnfold_engine.rules.registry import Registry
from turnfold_engine.views.event_view import event_view
from turnfold_engine.views.match_view import match_view


class Picks(State):
    """One draw, then two picks by seat 0, then one by seat 1."""

    def __init__(self):
        self.picks = []

    def to_move(self):
        return np.array([CHANCE, 0, 0, 1, OVER])[len(self.picks)]

    def legal_actions(self):
        return tuple(np.arange(3))

    def apply(self, action):
        self.picks.append(action)
        return self

    def scores(self):
        return (len(self.picks), 0)

    def winners(self):
        return (0,)


class LooselyTyped(Game):
    name, title, min_players, max_players = "picks", "Picks", 2, 2

    def start(self, players, options):
        return Picks()

    def action_text(self, state, action):
        return f"pick {action}"

    def observe(self, state, viewer):
        return {"picks": tuple(map(int, state.picks))}

    def from_observation(self, observation, /):
        raise NotImplementedError

    def effects(self, state, action, viewer):
        yield Effect("earns 1", np.int64(0), np.int64(1))

    def reveals(self, state, action):
        return 0


class Broken(LooselyTyped):
    def observe(self, state, viewer):
        raise KeyError("a hidden card")


def test_a_game_may_give_tuples_generators_and_numpy_integers():
    games = Registry([LooselyTyped()])
    history = played_match("picks", games=games)
    started, picked = history[2:4]

    view = match_view(picked, 0)
    (effect,) = event_view(started, picked, 0).effects

    assert view.legal_moves == ["pick 0", "pick 1", "pick 2"]
    assert (view.scores, view.can_undo) == ([2, 0], True)
    assert (effect.seat, effect.points) == (0, 1)
    assert audit(games, b"".join(record_lines(history))).verdict == "sound"


def test_a_fault_keeps_its_cause_for_the_log_and_tells_the_caller_only_the_type():
    match = started_match("picks", games=Registry([Broken()]))[-1]

    with pytest.raises(GameFault, match=r"^the game 'picks' raised KeyError$") as caught:
        match_view(match, 0)

    assert isinstance(caught.value.__cause__, KeyError)
    assert extract_tb(caught.value.__cause__.__traceback__)[-1].name == "observe"


def test_an_illegal_move_is_no_fault():
    match = started_match("picks", games=Registry([LooselyTyped()]))[-1]

    with pytest.raises(MoveRejected, match="'pick 3' is not a legal move"):
        after_move(match, "pick 3")
