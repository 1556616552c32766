"""What both searches share: the root's statistics, and the choice of a leaf evaluator."""

import math
from typing import Final, NamedTuple

from librt.vecs import vec
from mypy_extensions import i64

from turnfold_ai.search.config import SearchConfig, has_hidden_information
from turnfold_ai.search.halving import SequentialHalving
from turnfold_ai.search.leaf_evaluator import LeafEvaluator, MastEvaluator, RandomEvaluator
from turnfold_ai.search.model_evaluators import AfterstateEvaluator, PolicyEvaluator
from turnfold_ai.search.numbers import filled
from turnfold_ai.search.playout import meets_a_draw
from turnfold_engine.rules.rng import Rng
from turnfold_engine.rules.state import State

# This is UCB1's constant for results from 0 to 1.
UCB_EXPLORATION: Final = 0.7
HISTORY_EXPLORATION: Final = 0.45
HISTORY_VISITS: Final = 4.0
# Past this size a tree stops growing, and the search only refines its figures.
MAX_NODES: Final = 150_000
NO_ACTION: Final = -1


class MoveStats(NamedTuple):
    """What a search found out about one of the root's moves."""

    action: int
    visits: float
    chance_to_win: float
    value: float
    probability: float = 0.0
    """The seat should play the move this often."""


class Search:
    """Searches from one position, for the seat that is to move in it."""

    def __init__(
        self, state: State, config: SearchConfig, rng: Rng, is_plain: bool, priors: list[float]
    ) -> None:
        """Any `priors` stand in for the leaf evaluator's at the root."""
        self.state = state
        self.seat = state.to_move()
        self.rng = rng
        self.leaves = _leaf_evaluator(state, config, rng, is_plain)
        self.history = self.leaves.history
        model = config.model
        self.exploration = model.exploration if model else config.evaluator.exploration()
        self.nodes: i64 = 1
        self.is_solved = False
        """The best move is proved, so more simulations change nothing."""
        self._done = 0.0
        # The seat knows its own choices, so they are the same in every deal.
        self.actions = state.legal_actions()
        self.priors = (
            vec[float](priors) if priors else self.leaves.priors(state, self.actions, vec[float]())
        )
        self.first_action: i64 = NO_ACTION
        """This is the root move of the latest simulation."""
        self.only_action: i64 = NO_ACTION
        """If it is set, every simulation begins with it."""
        self._index_of = {action: index for index, action in enumerate(self.actions)}
        self._visits = filled(len(self.actions), 0.0)
        self._values = filled(len(self.actions), 0.0)
        self._returns = filled(len(self.actions), 0.0)
        self.halving: SequentialHalving | None = None
        # A rival's tree would learn the halving's fixed order, and so answer a hidden move.
        may_halve = not is_plain and config.game_with_hidden_moves is None
        if may_halve and (has_hidden_information(state) or meets_a_draw(state, rng)):
            has_policy = config.model is not None and config.model.observes
            self.halving = SequentialHalving(
                self.priors, self._visits, self._values, rng, has_policy
            )

    def lead(self) -> float:
        """Return how many simulations could pass without changing the answer."""
        if self.halving is not None:
            return 0.0
        tried = self.move_stats()
        return tried[0].visits - max([stats.visits for stats in tried[1:]] + [0.0])

    def run(self, simulations: i64, expected: float) -> None:
        """Run some simulations. `expected` is how many the whole search will get."""
        halving = self.halving
        for _ in range(simulations):
            if self.is_solved:
                return
            self.first_action = self.only_action
            if halving is not None and self.only_action == NO_ACTION:
                self.first_action = self.actions[
                    halving.next(self.leaves.chance_rng, self._done / expected)
                ]
            self._done += 1.0
            values = self.simulate()
            if self.history is not None:
                self.history.learn(values)
            index = self._index_of[self.first_action]
            self._visits[index] += 1.0
            self._values[index] += values[self.seat]
            self._returns[index] += self.leaves.own_return

    def simulate(self) -> vec[float]:
        """Run one simulation, and return each seat's value.

        It begins with `first_action` if that is set, and otherwise chooses and sets it.
        """
        raise NotImplementedError

    def move_stats(self) -> list[MoveStats]:
        """Return the moves that were tried, best first."""
        if self.halving is not None:
            self.halving.rank()
            return self._stats_of(self.halving.order)
        tried = self._stats_of(list(range(len(self.actions))))
        return sorted(tried, key=lambda stats: (-stats.visits, -stats.value))

    def _stats_of(self, indices: list[int]) -> list[MoveStats]:
        tried = []
        for index in indices:
            if (visits := self._visits[index]) > 0.0:
                chance, value = self._returns[index] / visits, self._values[index] / visits
                tried.append(MoveStats(self.actions[index], visits, chance, value))
        return tried


def _leaf_evaluator(state: State, config: SearchConfig, rng: Rng, is_plain: bool) -> LeafEvaluator:
    if is_plain:
        return RandomEvaluator(state, config, rng, rng)
    if (model := config.model) is not None:
        if model.observes:
            return PolicyEvaluator(state, config, model, rng)
        return AfterstateEvaluator(state, config, model, rng)
    if config.has_estimate:
        return LeafEvaluator(state, config, rng, Rng(0))
    return MastEvaluator(state, config, rng, Rng(0))


def with_history(wins: float, visits: float, guess: float, scale: float) -> float:
    """Return a UCB score, in which the history's guess counts as a move's first few visits."""
    mean = (wins + HISTORY_VISITS * guess) / (visits + HISTORY_VISITS)
    return mean + scale / math.sqrt(visits + 1.0)


def history_scale(parent_visits: float) -> float:
    return HISTORY_EXPLORATION * math.sqrt(math.log(parent_visits + 1.0))
