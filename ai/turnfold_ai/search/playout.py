"""Plays positions to their end, and says what an ending is worth."""

from typing import Final

from librt.vecs import vec
from mypy_extensions import i64

from turnfold_engine.rules.rng import Rng
from turnfold_engine.rules.state import CHANCE, OVER, State

# A compiled loop does not notice Ctrl-C, so none may depend on a game to end it.
MAX_ACTIONS: Final = 20_000


def win_shares(state: State, seats: i64) -> vec[float]:
    """A win shared by k seats is worth 1/k to each. A game with no winner is shared by all."""
    winners = state.winners()
    if not winners:
        return vec[float]([1.0 / int(seats)] * seats)
    shares = vec[float]([0.0] * seats)
    for seat in winners:
        shares[seat] = 1.0 / len(winners)
    return shares


def make_draws(state: State, rng: Rng) -> None:
    for _ in range(MAX_ACTIONS):
        if state.to_move() != CHANCE:
            return
        state.apply(state.random_action(rng))


def play_randomly(state: State, rng: Rng) -> i64:
    """Play to the end, and return the number of actions, draws included."""
    actions: i64 = 0
    while actions < MAX_ACTIONS and state.to_move() != OVER:
        state.apply(state.random_action(rng))
        actions += 1
    return actions


def play_from_lists(state: State, rng: Rng) -> i64:
    """As `play_randomly`, but listing every legal action at every step."""
    actions: i64 = 0
    while actions < MAX_ACTIONS and state.to_move() != OVER:
        legal = state.legal_actions()
        state.apply(legal[rng.below(len(legal))])
        actions += 1
    return actions
