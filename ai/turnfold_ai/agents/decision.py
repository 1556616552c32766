"""All that an agent is given."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from google.protobuf import any_pb2

from turnfold.v1.event_pb2 import Event
from turnfold_ai.search.driver import Budget
from turnfold_ai.searcher import searcher_for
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
    _history: Callable[[], Sequence[Event]] = field(default=tuple, repr=False, compare=False)

    @cached_property
    def observation(self) -> Any:
        return unpack_observation(self.game, self._observation)

    @cached_property
    def history(self) -> Sequence[Event]:
        """The start and each move that stands, as this seat was told them. None has a time."""
        return self._history()

    @cached_property
    def state(self) -> State:
        """A position rebuilt from the observation, with the unseen cards dealt at random."""
        state: State = self.game.from_observation(self.observation)
        state.redeal(self.seat, self.rng)
        return state

    @cached_property
    def legal_moves(self) -> list[str]:
        return legal_moves(self.game, self.state)


class RatedMove(NamedTuple):
    move: str
    visits: int
    value: float
    """The seat's expected return, from 0 to 1. In a contest, it is the chance to win."""


def analyze(
    decision: Decision, *, think_ms: float | None = None, simulations: int | None = None
) -> list[RatedMove]:
    """The moves that `hard` tries, best first. The budget defaults to the decision's."""
    if any(limit is not None and not 0 < limit < math.inf for limit in (think_ms, simulations)):
        raise ValueError("think_ms and simulations must be above 0")
    is_given = think_ms or simulations
    budget = _budget(think_ms, simulations) if is_given else budget_of(decision)
    game, state = decision.game, decision.state
    return [
        RatedMove(game.action_text(state, stats.action), int(stats.visits), stats.chance_to_win)
        for stats in searcher_for(game).think(state, budget, decision.rng)
    ]


def budget_of(decision: Decision) -> Budget:
    return _budget(decision.think_ms, decision.simulations)


def _budget(think_ms: float | None, simulations: int | None) -> Budget:
    if think_ms is None and simulations is None:
        return Budget(think_ms=DEFAULT_THINK_MS)
    return Budget(think_ms or math.inf, simulations or math.inf)
