"""A game's priors and value estimate. The base class plays random playouts, and suits any game."""

from typing import Final

from librt.vecs import vec
from mypy_extensions import i64, mypyc_attr

from turnfold_ai.search.playout import make_draws, play_randomly, win_shares
from turnfold_engine.rules.rng import Rng
from turnfold_engine.rules.state import OVER, State

# Keeps the greedy player quick in a game whose turns are long.
GREEDY_ACTIONS_AHEAD: Final = 8
WIN_POINTS: Final = 1_000_000


@mypyc_attr(allow_interpreted_subclasses=True)
class Evaluator:
    def priors(self, state: State, actions: list[int]) -> vec[float]:
        """How promising each action looks, as positive weights. Empty for no opinion."""
        return vec[float]()

    def exploration(self) -> float:
        """How far the priors can outweigh the results: PUCT's constant."""
        return 1.0

    def estimate(self, state: State, seats: i64, rng: Rng) -> vec[float]:
        """Each seat's expected share of the win. It may play on in `state`."""
        play_randomly(state, rng)
        return win_shares(state, seats)

    def share_of_turn(self, state: State) -> float:
        """The part of a turn's time that this decision gets.

        People see how long it takes, so it may depend only on what all of them know.
        """
        return 1.0

    def greedy_action(self, state: State, rng: Rng) -> i64:
        """The baseline player: the best score by the end of the turn that gives no win away."""
        return _greedy(state, rng, GREEDY_ACTIONS_AHEAD)

    def beginner_action(self, state: State, rng: Rng) -> i64:
        """How `easy` plays: with a purpose, but overlooking things as a new player does."""
        return self.greedy_action(state, rng)


def _greedy(state: State, rng: Rng, actions_ahead: i64) -> i64:
    seat = state.to_move()
    best: i64 = 0
    best_points, ties = 0, i64(0)
    for action in state.legal_actions():
        after = state.clone()
        after.apply(action)
        make_draws(after, rng)
        for _ in range(actions_ahead):
            if after.to_move() != seat:
                break
            after.apply(_greedy(after, rng, 0))
            make_draws(after, rng)
        points = after.scores()[seat]
        if after.to_move() == OVER and after.winners():
            points += WIN_POINTS if seat in after.winners() else -WIN_POINTS
        elif actions_ahead > 0 and after.to_move() != seat and _can_win_at_once(after):
            points -= WIN_POINTS // 2
        if ties == 0 or points >= best_points:
            ties = ties + 1 if points == best_points else 1
            if rng.below(ties) == 0:
                best, best_points = action, points
    return best


def _can_win_at_once(state: State) -> bool:
    for action in state.legal_actions():
        after = state.clone()
        after.apply(action)
        if after.to_move() == OVER and after.winners() == [state.to_move()]:
            return True
    return False
