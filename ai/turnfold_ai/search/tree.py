"""What both searches share."""

from typing import Final, NamedTuple

from mypy_extensions import i64

from turnfold_ai.search.evaluator import Evaluator
from turnfold_engine.rules.rng import Rng
from turnfold_engine.rules.state import State

# UCB1's constant, for results from 0 to 1.
UCB_EXPLORATION: Final = 0.7
# Past this size a tree stops growing, and the search only refines its figures.
MAX_NODES: Final = 150_000


class MoveStats(NamedTuple):
    action: int
    visits: float
    chance_to_win: float


class Search:
    """Searches from one position, for the seat that is to move in it."""

    def __init__(self, state: State, evaluator: Evaluator, rng: Rng) -> None:
        self.state = state
        self.seat = state.to_move()
        self.seats: i64 = len(state.scores())
        self.evaluator = evaluator
        self.exploration = evaluator.exploration()
        self.rng = rng
        self.nodes: i64 = 1
        self.is_solved = False
        """The best move is proved, so more simulations change nothing."""

    def run(self, simulations: i64) -> None:
        for _ in range(simulations):
            if self.is_solved:
                return
            self.simulate()

    def simulate(self) -> None:
        raise NotImplementedError

    def move_stats(self) -> list[MoveStats]:
        """The moves that were tried, best first."""
        raise NotImplementedError
