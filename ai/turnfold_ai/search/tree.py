"""What both searches share: the first moves, and the rule that picks among a node's."""

import math
from typing import Final, NamedTuple

from librt.vecs import vec
from mypy_extensions import i64

from turnfold_ai.search.guide import Guide, has_hidden_information
from turnfold_ai.search.judge import Judge
from turnfold_ai.search.numbers import filled, spread
from turnfold_ai.search.playout import meets_a_draw
from turnfold_ai.search.race import Race
from turnfold_engine.rules.rng import Rng
from turnfold_engine.rules.state import State

# UCB1's constant, for results from 0 to 1.
UCB_EXPLORATION: Final = 0.7
HISTORY_EXPLORATION: Final = 0.45
HISTORY_VISITS: Final = 4.0
# Past this size a tree stops growing, and the search only refines its figures.
MAX_NODES: Final = 150_000
NO_ACTION: Final = -1


class MoveStats(NamedTuple):
    action: int
    visits: float
    chance_to_win: float
    worth: float


class Search:
    """Searches from one position, for the seat that is to move in it."""

    def __init__(self, state: State, guide: Guide, rng: Rng, is_plain: bool) -> None:
        self.state = state
        self.seat = state.to_move()
        self.rng = rng
        self.judge = Judge(state, guide, rng, is_plain)
        self.history = self.judge.history
        model = guide.model
        self.exploration = model.exploration if model else guide.evaluator.exploration()
        self.nodes: i64 = 1
        self.is_solved = False
        """The best move is proved, so more simulations change nothing."""
        self._done = 0.0
        # The seat knows its own choices, so they are the same in every deal.
        self.actions = state.legal_actions()
        self.priors = self.judge.priors(state, self.actions, vec[float]())
        self.first_action: i64 = NO_ACTION
        """Of the latest simulation."""
        self.only_action: i64 = NO_ACTION
        """If it is set, every simulation begins with it."""
        self._index_of = {action: index for index, action in enumerate(self.actions)}
        self._visits = filled(len(self.actions), 0.0)
        self._worths = filled(len(self.actions), 0.0)
        self._chances = filled(len(self.actions), 0.0)
        self.race: Race | None = None
        # A rival's tree would learn a race's fixed order, and so answer a sealed move after all.
        may_race = not is_plain and guide.sealer is None
        if may_race and (has_hidden_information(state) or meets_a_draw(state, rng)):
            self.race = Race(self.priors, self._visits, self._worths, rng)

    def spread_priors(self, share: float) -> None:
        """Before the first simulation, share this much of the first moves' priors out evenly."""
        spread(self.priors, share)

    def run(self, simulations: i64, expected: float) -> None:
        """`expected` is how many the whole search will get."""
        race = self.race
        for _ in range(simulations):
            if self.is_solved:
                return
            self.first_action = self.only_action
            if race is not None and self.only_action == NO_ACTION:
                self.first_action = self.actions[race.next(self.judge.luck, self._done / expected)]
            self._done += 1.0
            worths = self.simulate()
            if self.history is not None:
                self.history.learn(worths)
            index = self._index_of[self.first_action]
            self._visits[index] += 1.0
            self._worths[index] += worths[self.seat]
            self._chances[index] += self.judge.chance

    def simulate(self) -> vec[float]:
        """Begins with `first_action`, or else chooses and sets it. Gives each seat's worth."""
        raise NotImplementedError

    def move_stats(self) -> list[MoveStats]:
        """The moves that were tried, best first."""
        if self.race is not None:
            self.race.rank()
            return self._stats_of(self.race.order)
        tried = self._stats_of(list(range(len(self.actions))))
        return sorted(tried, key=lambda stats: (-stats.visits, -stats.worth))

    def _stats_of(self, indices: list[int]) -> list[MoveStats]:
        tried = []
        for index in indices:
            if (visits := self._visits[index]) > 0.0:
                chance, worth = self._chances[index] / visits, self._worths[index] / visits
                tried.append(MoveStats(self.actions[index], visits, chance, worth))
        return tried


def with_history(wins: float, visits: float, guess: float, scale: float) -> float:
    """UCB, in which a guess from the history counts as a move's first few visits."""
    mean = (wins + HISTORY_VISITS * guess) / (visits + HISTORY_VISITS)
    return mean + scale / math.sqrt(visits + 1.0)


def history_scale(parent_visits: float) -> float:
    return HISTORY_EXPLORATION * math.sqrt(math.log(parent_visits + 1.0))
