"""What a game's author can tell the search. docs/guides/ai.md has an example."""

import math
from collections.abc import Iterable

from mypy_extensions import mypyc_attr

from turnfold_engine.rules.rng import Rng
from turnfold_engine.rules.state import State


@mypyc_attr(allow_interpreted_subclasses=True)
class Evaluator:
    """Override any of these. None means no opinion, and the search then does without.

    In a state that it is given, what the searching seat cannot see has been dealt at random.
    """

    def priors(self, state: State, actions: list[int]) -> Iterable[float] | None:
        """How promising each action looks, as positive weights."""
        return None

    def estimate(self, state: State, rng: Rng) -> Iterable[float] | None:
        """Each seat's expected return, from 0 to 1. It may play on in `state`.

        No draw is due. After None, the playout goes one move further and asks again.
        """
        return None

    def playout_action(self, state: State, rng: Rng) -> int | None:
        """The move of a playout. It should be quick, and a little random."""
        return None

    def features(self, state: State, seat: int) -> Iterable[float] | None:
        """What `turnfold train` learns from, in place of the observation: numbers near 1.

        There must always be as many, and they may depend only on what the seat knows. They are
        asked for just after a move, so a draw may be due.
        """
        return None

    def earlier_feature_counts(self) -> Iterable[int]:
        """How many features there once were, if those still come first. Their models still play."""
        return ()

    def exploration(self) -> float:
        """How far the priors can outweigh the results: PUCT's constant."""
        return 1.0

    def share_of_turn(self, state: State) -> float | None:
        """The part of a turn's time that this decision gets. By default all get the same.

        People see how long it takes, so it may depend only on what all of them know.
        """
        return None

    def useful_turn_ms(self) -> float:
        """`hard` searches a turn for no longer than this. People wait as long all the same."""
        return math.inf

    def ladder_simulations(self) -> int | None:
        """The simulations of `level-9` for a whole turn. Each level below has a fixed part."""
        return None

    def greedy_action(self, state: State, rng: Rng) -> int | None:
        """The baseline player, and the lapses of `medium`."""
        return None

    def beginner_action(self, state: State, rng: Rng) -> int | None:
        """How `easy` plays: with a purpose, but overlooking things as a new player does."""
        return None
