"""Every game passes the kit, and each game that is broken on purpose fails it."""

import json
import random
from time import time

import pytest

from examples.high_card import KEEP, NO_CARD, SWAP, Hands, HighCard
from tests.support.processes import turnfold
from turnfold_ai import Evaluator, check_game
from turnfold_ai.conformance.hooks import check_hooks
from turnfold_ai.conformance.kit import run_checks
from turnfold_ai.conformance.snapshots import Violation
from turnfold_engine import (
    CHANCE,
    OVER,
    Effect,
    IllegalMove,
    Option,
    Rng,
    WithMoveList,
    WithReturns,
)
from turnfold_engine.rules.errors import BadOption
from turnfold_engine.rules.registry import installed_games


@pytest.mark.slow
@pytest.mark.parametrize("name", [game.name for game in installed_games().newest_versions()])
def test_each_installed_game_passes(name):
    report = json.loads(turnfold("check", name, "--games", 2, "--json").stdout)

    assert report["passed"], report["failure"]
    assert report["games"] >= 3
    assert report["speed"]["simulations_per_s"] > 0


def test_the_sound_game_that_the_broken_ones_start_from_passes():
    assert run_checks(HighCard(), games=30, seed=0).games == 31


def test_option_names_that_rfc_8785_would_sort_otherwise_fail():
    def with_options(*names):
        options = [Option(name, "", ["a"], "a") for name in names]
        return type("Variant", (HighCard,), {"options": options})()

    check_game(with_options("größe", "牌", "🎲"), games=1)
    with pytest.raises(BadOption, match="RFC 8785"):
        check_game(with_options("\ufa0e", "🎲"))


def with_state(state_class):
    class Variant(HighCard):
        def start(self, players, options):
            return state_class()

        def from_observation(self, observation):
            state = state_class()
            vars(state).update(vars(super().from_observation(observation)))
            return state

    return Variant()


class LeaksACard(HighCard):
    def observe(self, state, viewer):
        seen = super().observe(state, viewer)
        return seen | {"next": state.cards[0]} if state.turn == 1 else seen


class LeaksInAnEvent(HighCard):
    def effects(self, state, action, viewer):
        if state.to_move() == CHANCE:
            return [Effect(f"draws a {action}", state.cards.index(NO_CARD))]
        return super().effects(state, action, viewer)


class LeaksInAnError(HighCard):
    def parse_move(self, state, text):
        if text not in ("keep", "swap"):
            raise IllegalMove(f"keep or swap, to beat {state.cards[1 - state.turn]}")
        return super().parse_move(state, text)


class SkipsAQuestion(Hands):
    def apply(self, action):
        super().apply(action)
        if action == KEEP and self.turn == 1 and self.cards[1] == 3:
            self.turn += 1


class GoesAgain(Hands):
    def apply(self, action):
        if action == KEEP and self.turn == 0 and not vars(self).get("has_peeked"):
            self.has_peeked = True
        else:
            super().apply(action)


class PeeksAndMayUndo(type(with_state(GoesAgain))):
    def reveals(self, state, action):
        return False

    def effects(self, state, action, viewer):
        peek = [Effect(f"sees a {state.cards[1]}", 0)] * (action == KEEP and viewer == 0)
        return [*super().effects(state, action, viewer), *peek]


class SharesState(Hands):
    def clone(self):
        twin = SharesState()
        twin.cards, twin.discards, twin.turn = list(self.cards), self.discards, self.turn
        return twin


class NeverEnds(Hands):
    def legal_actions(self):
        return super().legal_actions() if self.to_move() == CHANCE else [KEEP]

    def apply(self, action):
        super().apply(action)
        self.turn %= 2


class ReadsTheClock(Hands):
    def apply(self, action):
        # It changes nothing today, so only seeing the call can find it.
        super().apply(KEEP if action == SWAP and time() < 0 else action)


class RollsItsOwnDice(Hands):
    def apply(self, action):
        self.luck = random.random()
        super().apply(action)


class KeepsTheRealHand(Hands):
    def redeal(self, seat, rng):
        if self.turn == 0:
            super().redeal(seat, rng)


class LosesACard(HighCard):
    def pieces(self, state):
        return {"card": len(state.deck()) + sum(card != NO_CARD for card in state.cards)}


class Shouts(HighCard):
    def action_text(self, state, action):
        return super().action_text(state, action).replace("swap", "SWAP")


class Raises(Hands):
    def scores(self):
        return [1 // len(self.discards)] * 2 if self.to_move() == OVER else [0, 0]


class Overpays(HighCard, WithReturns):
    def returns(self, state):
        return [2, 0]


class ForgetsAMove(HighCard, WithMoveList):
    def every_move(self, players, options):
        return ["keep"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "check", "saying", "length"),
    [
        (LeaksACard(), "leaks", "the observation's field next (", 3),
        (LeaksInAnEvent(), "leaks", "can tell 'card", 0),
        (LeaksInAnError(), "leaks", "the error for", 2),
        (with_state(SkipsAQuestion), "leaks", "who acts next", 3),
        (PeeksAndMayUndo(), "leaks", "reveals() denies it", 3),
        (with_state(SharesState), "clones", "in the original", 0),
        (with_state(NeverEnds), "ending", "goes on after", 20_000),
        (with_state(ReadsTheClock), "purity", "calls time()", 3),
        (with_state(RollsItsOwnDice), "purity", "Random.random()", 1),
        (with_state(KeepsTheRealHand), "sampling", "depends on the true cards", 3),
        (LosesACard(), "pieces", "went from 6 to 5", 3),
        (Shouts(), "notation", "'SWAP'", 2),
        (with_state(Raises), "raises", "ZeroDivisionError", 2),
        (Overpays(), "result", "from 0 to 1", 4),
        (ForgetsAMove(), "notation", "leaves out 'swap'", 2),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_broken_game_fails_by_the_shortest_sequence(game, check, saying, length):
    failed = run_checks(game, games=20, seed=0).failure

    assert failed.violation.check == check, failed.violation
    assert saying in str(failed.violation)
    assert len(failed.texts) == length, failed.texts


def test_the_pytest_helper_prints_the_sequence():
    with pytest.raises(AssertionError) as caught:
        check_game(with_state(SkipsAQuestion))

    assert "high-card fails the check of leaks" in str(caught.value)
    assert str(caught.value).endswith("3. seat 0  keep")


@pytest.mark.parametrize(
    ("hook", "gives", "saying"),
    [
        ("priors", lambda state, actions: [1, 0], "a positive number for each"),
        ("estimate", lambda state, rng: [0.5], "for each seat"),
        ("playout_action", lambda state, rng: 99, "an illegal action"),
        ("features", lambda state, seat: state.cards[:], "depend on what it cannot see"),
    ],
)
def test_a_broken_evaluator_fails(hook, gives, saying):
    evaluator = type("Broken", (Evaluator,), {hook: staticmethod(gives)})()
    state = HighCard().from_observation({"cards": [1, 3], "discards": [], "turn": 0})

    def check(evaluator):
        for seed in range(10):
            check_hooks(HighCard(), evaluator, state, {}, Rng(seed))

    check(Evaluator())
    with pytest.raises(Violation, match=saying):
        check(evaluator)
