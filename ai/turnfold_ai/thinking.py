"""Runs a search within a budget."""

import gc
import math
import time
from dataclasses import dataclass
from functools import cache
from importlib.metadata import entry_points

from turnfold_ai.knowledge import Knowledge
from turnfold_ai.search.exact import ExactSearch
from turnfold_ai.search.hidden import HiddenSearch
from turnfold_ai.search.tree import Search, Verdict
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
def knowledge_of(game_name: str) -> Knowledge:
    for entry in entry_points(group="turnfold.knowledge", name=game_name):
        knowledge: Knowledge = entry.load()()
        return knowledge
    return Knowledge()


def has_secrets(state: State) -> bool:
    return type(state).redeal is not State.redeal


def best_action(state: State, knowledge: Knowledge, budget: Budget, rng: Rng) -> int:
    """`state` must come from the seat's observation, as it does in a worker and in the arena."""
    actions = state.legal_actions()
    return actions[0] if len(actions) == 1 else think(state, knowledge, budget, rng)[0].action


def think(
    state: State, knowledge: Knowledge, budget: Budget, rng: Rng, *, plain: bool = False
) -> list[Verdict]:
    """The moves tried, best first. A `plain` search proves nothing and never stops early."""
    started = time.perf_counter()
    # The tree holds no cycles, and a collection that walked it would miss the deadline.
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        if has_secrets(state):
            return _run(HiddenSearch(state, knowledge, rng), budget, started, plain)
        return _run(ExactSearch(state, knowledge, rng, not plain), budget, started, plain)
    finally:
        if was_collecting:
            gc.enable()


def _run(search: Search, budget: Budget, started: float, plain: bool) -> list[Verdict]:
    think_ms = budget.think_ms * SHARE_FOR_SEARCHING
    done, batch, checks = 0, 1, CHECKS_FOR_SETTLING // 2
    while True:
        search.run(batch)
        done += batch
        elapsed_ms = max((time.perf_counter() - started) * 1000, 1e-6)
        expected = min(budget.simulations, done * think_ms / elapsed_ms)
        if done >= expected or search.is_solved:
            return search.verdicts()
        # A lead can be out of reach only in the second half.
        next_check = math.ceil(expected * checks / CHECKS_FOR_SETTLING)
        if done >= next_check:
            if not plain and _lead(search) > expected - done:
                return search.verdicts()
            checks += 1
            next_check = math.ceil(expected * checks / CHECKS_FOR_SETTLING)
        # Stopping at each check makes a budget in simulations repeat exactly.
        batch = max(1, min(int(done * SLICE_MS / elapsed_ms), done, next_check - done))


def _lead(search: Search) -> float:
    best, *others = search.verdicts()
    return best.visits - max((verdict.visits for verdict in others), default=0.0)
