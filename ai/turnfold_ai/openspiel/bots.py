"""OpenSpiel's bots as arena players, with random playouts and our own UCB constant."""

import math
import time
from functools import cache
from typing import Any

import pyspiel
from numpy.random import RandomState
from open_spiel.python.algorithms.ismcts import ISMCTSBot
from open_spiel.python.algorithms.mcts import RandomRolloutEvaluator

from turnfold_ai.agents.decision import Decision, budget_of
from turnfold_ai.openspiel.adapter import SpielState, register
from turnfold_ai.openspiel.position import Position
from turnfold_ai.search.tree import UCB_EXPLORATION

MAX_MEMORY_MB = 1_000
NO_LIMIT = 2**31 - 1


def mcts(decision: Decision) -> str:
    """The C++ MCTSBot. With hidden information, it searches one determinization."""
    state, seed, budget = _state(decision), decision.rng.below(2**30), budget_of(decision)
    bot = pyspiel.MCTSBot(
        state.get_game(),
        pyspiel.RandomRolloutEvaluator(1, seed),
        uct_c=UCB_EXPLORATION,
        max_simulations=int(min(budget.simulations, NO_LIMIT)),
        max_memory_mb=MAX_MEMORY_MB,
        solve=True,
        seed=seed,
        verbose=False,
        max_wall_clock_time=-1 if math.isinf(budget.think_ms) else budget.think_ms / 1000,
    )
    # Not step(), which releases the GIL and so crashes on any game written in Python.
    root = bot.mcts_search(state)
    return _text(decision, root.best_child().action if root.children else None)


def ismcts(decision: Decision) -> str:
    """The Python ISMCTSBot, as the C++ one cannot resample a Python game."""
    state, seed, budget = _state(decision), decision.rng.below(2**30), budget_of(decision)
    bot = ISMCTSBot(
        state.get_game(),
        RandomRolloutEvaluator(1, RandomState(seed)),
        uct_c=UCB_EXPLORATION,
        max_simulations=1,
        random_state=RandomState(seed),
        use_observation_string=True,
    )
    # Its own loop has no clock, and rejects a game of perfect information.
    root, done = bot.create_new_node(state), 0
    deadline = time.perf_counter() + budget.think_ms / 1000
    while done < budget.simulations and time.perf_counter() < deadline:
        bot.run_simulation(state.resample_from_infostate(decision.seat, bot.random_number))
        done += 1
    tried = root.child_info
    best = max(tried, key=lambda a: (tried[a].visits, tried[a].return_sum), default=None)
    return _text(decision, best)


def _text(decision: Decision, action: int | None) -> str:
    """A search that had time for one simulation has tried no move."""
    chosen = decision.state.random_action(decision.rng) if action is None else action
    return decision.game.action_text(decision.state, chosen)


def _state(decision: Decision) -> SpielState:
    game = _loaded(decision.game.name, len(decision.state.scores()))
    return SpielState(game, Position(game.rules, game.players, game.options, decision.state))


@cache
def _loaded(name: str, players: int) -> Any:
    return pyspiel.load_game(register(name), {"players": players})
