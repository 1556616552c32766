"""The checks of what a game opts in to: its returns, its list of moves and its evaluator."""

import math
from collections.abc import Iterable, Mapping
from functools import cache

from turnfold_ai.conformance.snapshots import require
from turnfold_ai.search.evaluator import Evaluator
from turnfold_engine import OVER, Rng, State, WithMoveList, WithReturns
from turnfold_engine.rules.game import AnyGame


def check_hooks(
    game: AnyGame, evaluator: Evaluator, state: State, options: Mapping[str, str], rng: Rng
) -> None:
    seat, players = state.to_move(), len(state.scores())
    if seat == OVER and isinstance(game, WithReturns):
        _check_returns(game.returns(state), players, "result", "returns")
    if seat < 0:
        return
    actions = state.legal_actions()
    if isinstance(game, WithMoveList):
        listed = _listed(game, players, tuple(options.items()))
        for text in (game.action_text(state, action) for action in actions):
            require(text in listed, "notation", f"every_move leaves out {text!r}")
    if (given := evaluator.priors(state, actions)) is not None:
        priors = list(given)
        are_sound = len(priors) == len(actions) and all(0 < prior < math.inf for prior in priors)
        require(are_sound, "evaluator", "priors must give a positive number for each action")
    if (estimate := evaluator.estimate(state.clone(), rng)) is not None:
        _check_returns(estimate, players, "evaluator", "estimate")
    for choose in (evaluator.playout_action, evaluator.greedy_action, evaluator.beginner_action):
        is_legal = choose(state, rng) in (None, *actions)
        require(is_legal, "evaluator", f"{choose.__name__} gave an illegal action")
    viewer, dealt_again = rng.below(players), state.clone()
    dealt_again.redeal(viewer, rng)
    real, other = (list(evaluator.features(one, viewer) or ()) for one in (state, dealt_again))
    require(real == other, "leaks", f"the features of seat {viewer} depend on what it cannot see")


def _check_returns(given: Iterable[float], players: int, check: str, hook: str) -> None:
    returns = list(given)
    are_sound = len(returns) == players and all(0 <= one <= 1 for one in returns)
    require(are_sound, check, f"{hook} gave {returns}, and not one from 0 to 1 for each seat")


@cache
def _listed(game: WithMoveList, players: int, options: tuple[tuple[str, str], ...]) -> set[str]:
    return set(game.every_move(players, dict(options)))
