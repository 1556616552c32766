"""Picks the search for a game, and runs it within a budget."""

import gc
import math
import time
from dataclasses import dataclass
from functools import cache
from importlib.metadata import entry_points

from turnfold_ai.search.evaluator import Evaluator
from turnfold_ai.search.ismcts import Ismcts
from turnfold_ai.search.mcts_solver import MctsSolver
from turnfold_ai.search.tree import MoveStats, Search
from turnfold_engine import Rng, State

# The search runs in slices this long, between which Python sees the clock and any signal.
SLICE_MS = 0.5
# Freeing the tree takes the rest.
SHARE_FOR_SEARCHING = 0.97
CHECKS_FOR_SETTLING = 20


@dataclass(frozen=True)
class Budget:
    """For one decision. Whichever runs out first ends the search."""

    think_ms: float = math.inf
    simulations: float = math.inf


@cache
def evaluator_for(game_name: str) -> Evaluator:
    for entry in entry_points(group="turnfold.evaluators", name=game_name):
        evaluator: Evaluator = entry.load()()
        return evaluator
    return Evaluator()


def has_hidden_information(state: State) -> bool:
    return type(state).redeal is not State.redeal


def best_action(state: State, evaluator: Evaluator, budget: Budget, rng: Rng) -> int:
    """`state` must come from the seat's observation, as it does in a worker and in the arena."""
    actions = state.legal_actions()
    return actions[0] if len(actions) == 1 else think(state, evaluator, budget, rng)[0].action


def think(
    state: State, evaluator: Evaluator, budget: Budget, rng: Rng, *, plain: bool = False
) -> list[MoveStats]:
    """The moves tried, best first. A `plain` search proves nothing and never stops early."""
    started = time.perf_counter()
    # The tree holds no cycles, and a collection that walked it would miss the deadline.
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        if has_hidden_information(state):
            return _run(Ismcts(state, evaluator, rng), budget, started, plain)
        return _run(MctsSolver(state, evaluator, rng, not plain), budget, started, plain)
    finally:
        if was_collecting:
            gc.enable()


def _run(search: Search, budget: Budget, started: float, plain: bool) -> list[MoveStats]:
    think_ms = budget.think_ms * SHARE_FOR_SEARCHING
    done, batch, checks = 0, 1, CHECKS_FOR_SETTLING // 2
    while True:
        search.run(batch)
        done += batch
        elapsed_ms = max((time.perf_counter() - started) * 1000, 1e-6)
        expected = min(budget.simulations, done * think_ms / elapsed_ms)
        if done >= expected or search.is_solved:
            return search.move_stats()
        # A lead can be out of reach only in the second half.
        next_check = math.ceil(expected * checks / CHECKS_FOR_SETTLING)
        if done >= next_check:
            if not plain and _lead(search) > expected - done:
                return search.move_stats()
            checks += 1
            next_check = math.ceil(expected * checks / CHECKS_FOR_SETTLING)
        # Stopping at each check makes a budget in simulations repeat exactly.
        batch = max(1, min(int(done * SLICE_MS / elapsed_ms), done, next_check - done))


def _lead(search: Search) -> float:
    best, *others = search.move_stats()
    return best.visits - max((stats.visits for stats in others), default=0.0)
