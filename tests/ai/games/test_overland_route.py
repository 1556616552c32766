"""The search's evaluator of The Overland Route, against trying every move."""

from collections import Counter

from tests.engine.games.overland_route.positions import (
    BLACK,
    OVERLAND_ROUTE,
    overland_route,
    undealt,
)
from turnfold_ai.games.overland_route.evaluator import (
    NEGLIGIBLE,
    OverlandRouteEvaluator,
)
from turnfold_ai.games.overland_route.threats import NONE, Table
from turnfold_ai.search.driver import Budget
from turnfold_ai.search.playout import make_draws
from turnfold_ai.searcher import searcher_for
from turnfold_engine import OVER, Rng
from turnfold_engine.games.overland_route.actions import place_of
from turnfold_engine.games.overland_route.components import LAYS

EVALUATOR = OverlandRouteEvaluator()


def after(state, action):
    state = state.clone()
    state.apply(action)
    return state


def wins_by_trying(state):
    return [a for a in state.legal_actions() if after(state, a).winners() == [state.to_move()]]


def positions(games):
    for seed in range(games):
        state, rng = undealt().state, Rng(seed)
        make_draws(state, rng)
        while state.to_move() != OVER:
            yield state
            state = after(state, state.random_action(rng))


def worth_trying(state):
    actions = state.legal_actions()
    priors = EVALUATOR.priors(state, actions)
    return [action for n, action in enumerate(actions) if priors[n] > NEGLIGIBLE]


def test_the_fast_test_for_a_win_agrees_with_trying_every_move():
    seen = Counter()
    for state in positions(300):
        before, wins = list(state.lays), wins_by_trying(state)

        as_moves = [place_of(win) * LAYS + state.lay_after(win) for win in wins]
        assert Table(state).winning_move() in (as_moves or [NONE])
        assert list(state.lays) == before
        seen[bool(wins)] += 1
    assert min(seen[True], seen[False]) > 500


def test_the_priors_keep_one_of_each_safe_move_and_no_other():
    faces = {card.name: card.faces for card in OVERLAND_ROUTE.components().cards}

    def outcome(state):
        view = OVERLAND_ROUTE.observe(state, None)
        laid = next(laid for laid in view.diamond if laid.place == view.banned)
        return laid.place, laid.card, faces[laid.card][laid.way].code

    for state in positions(3):
        if wins := wins_by_trying(state):
            assert worth_trying(state) in [[win] for win in wins]
            continue
        results = [after(state, action) for action in state.legal_actions()]
        safe = {outcome(r) for r in results if not r.winners() and not wins_by_trying(r)}

        assert sorted(outcome(after(state, a)) for a in worth_trying(state)) == sorted(safe)


def test_an_estimate_takes_a_win():
    """Worked example 2."""
    state = overland_route().play("flip b1 horizontal").state

    for seed in range(20):
        assert EVALUATOR.estimate(state.clone(), Rng(seed))[BLACK] == 1.0


def test_the_shortest_search_takes_a_win():
    state = overland_route().play("flip b1 horizontal").state

    action = searcher_for(OVERLAND_ROUTE).best_action(state, Budget(simulations=1), Rng(1))

    assert after(state, action).winners() == [BLACK]
