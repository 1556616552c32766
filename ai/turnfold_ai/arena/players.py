"""The arena's players. Each is a function from a Decision to a move's text."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from importlib import import_module
from typing import Any

from google.protobuf import any_pb2

from turnfold_ai.levels import LEVELS, Level
from turnfold_ai.search.driver import Budget, evaluator_for, think
from turnfold_ai.search.evaluator import Evaluator
from turnfold_engine import Rng, State
from turnfold_engine.rules.game import AnyGame
from turnfold_engine.views.match_view import legal_moves
from turnfold_engine.views.packing import unpack_observation

# For a player that searches and has no budget of its own.
DEFAULT_THINK_MS = 100


@dataclass(frozen=True)
class Decision:
    """One choice, and all that the seat may know when it makes it."""

    game: AnyGame
    seat: int
    rng: Rng
    """Use it for any randomness, so that a seeded run repeats."""
    think_ms: float | None
    simulations: int | None
    """The budgets that were asked for, if any. Nothing enforces them."""
    _observation: any_pb2.Any

    @cached_property
    def observation(self) -> Any:
        return unpack_observation(self.game, self._observation)

    @cached_property
    def state(self) -> State:
        """A position rebuilt from the observation, with the unseen cards dealt at random."""
        state: State = self.game.from_observation(self.observation)
        state.redeal(self.seat, self.rng)
        return state

    @cached_property
    def legal_moves(self) -> list[str]:
        return legal_moves(self.game, self.state)


Player = Callable[[Decision], str]


class BadPlayer(Exception):
    """A player cannot be loaded, raised, or made an illegal move."""


def budget_of(decision: Decision) -> Budget:
    if decision.think_ms is None and decision.simulations is None:
        return Budget(think_ms=DEFAULT_THINK_MS)
    return Budget(decision.think_ms or math.inf, decision.simulations or math.inf)


def _random(decision: Decision) -> int:
    return decision.state.random_action(decision.rng)


def _greedy(decision: Decision) -> int:
    return evaluator_for(decision.game.name).greedy_action(decision.state, decision.rng)


def _uct(decision: Decision) -> int:
    return think(decision.state, Evaluator(), budget_of(decision), decision.rng, plain=True)[
        0
    ].action


def _at_level(level: Level, decision: Decision) -> int:
    evaluator = evaluator_for(decision.game.name)
    budget = Budget(level.think_ms(decision.state, evaluator))
    if decision.think_ms or decision.simulations:
        budget = budget_of(decision)
    return level.choose(decision.state, evaluator, budget, decision.rng)


BUILT_IN: dict[str, Callable[[Decision], int]] = {
    "random": _random,
    "greedy": _greedy,
    "uct": _uct,
    **{name: partial(_at_level, level) for name, level in LEVELS.items()},
}
ALIASES = {
    "openspiel-mcts": "turnfold_ai.openspiel.bots:mcts",
    "openspiel-ismcts": "turnfold_ai.openspiel.bots:ismcts",
}


def load_player(name: str) -> Player:
    """A built-in player, or MODULE:NAME. A class gives a new instance for each game."""
    if choose := BUILT_IN.get(name):
        return lambda decision: decision.game.action_text(decision.state, choose(decision))
    module, colon, attribute = ALIASES.get(name, name).partition(":")
    if not colon:
        known = ", ".join([*BUILT_IN, *ALIASES])
        raise BadPlayer(f"there is no player {name!r}; give one of {known}, or MODULE:FUNCTION")
    try:
        found = getattr(import_module(module), attribute)
        player: Player = found() if isinstance(found, type) else found
    except Exception as error:
        if name in ALIASES and isinstance(error, ImportError):
            raise BadPlayer(f"{name} needs OpenSpiel: pip install open-spiel") from None
        raise BadPlayer(
            f"cannot load the player {name!r}: {type(error).__name__}: {error}"
        ) from None
    if not callable(player):
        raise BadPlayer(f"the player {name!r} is not a function")
    return player
