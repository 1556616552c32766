"""The three levels, and how one decision is thought through."""

import time
from dataclasses import dataclass
from functools import cache
from importlib.metadata import entry_points

from turnfold_ai.knowledge import Knowledge
from turnfold_ai.search import Search
from turnfold_engine import Rng, State
from turnfold_engine.game import AnyGame

# The search runs in slices this long, between which Python sees the clock and any signal.
SLICE_S = 0.001


@dataclass(frozen=True)
class Level:
    turn_ms: int
    """For a whole turn, however many decisions it has."""
    max_simulations: int
    """For one decision. It keeps the lower levels as weak on a fast machine as on a slow one."""


LEVELS = {
    "easy": Level(turn_ms=200, max_simulations=10),
    "medium": Level(turn_ms=600, max_simulations=300),
    "hard": Level(turn_ms=2000, max_simulations=10_000_000),
}


@cache
def knowledge_of(game_name: str) -> Knowledge:
    for entry in entry_points(group="turnfold.knowledge", name=game_name):
        knowledge: Knowledge = entry.load()()
        return knowledge
    return Knowledge()


def choose_action(game: AnyGame, state: State, level: Level, think_ms: float, rng: Rng) -> int:
    """Search from a position that was rebuilt from the observation of the seat to move."""
    started = time.monotonic()
    actions = state.legal_actions()
    if len(actions) == 1:
        return actions[0]
    search = Search(state, len(state.scores()), knowledge_of(game.name), rng)
    done, batch = 0, 1
    while True:
        search.run(batch)
        done += batch
        elapsed_s = time.monotonic() - started
        if done >= level.max_simulations or elapsed_s * 1000 >= think_ms:
            return search.best_action()
        batch = max(1, min(int(done * SLICE_S / elapsed_s), done, level.max_simulations - done))
