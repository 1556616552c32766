"""What the conformance kit finds in games with hands: loose talk, forgetting, and ignored voids."""

import pytest

from examples.intrigue.intrigue import Court, Intrigue
from examples.tabletop.tailwind import Regatta, Tailwind
from turnfold_ai.conformance import kit
from turnfold_ai.conformance.kit import run_checks
from turnfold_engine import Zone

pytestmark = pytest.mark.slow


class TellsOfAHand(Court):
    def play(self, move):
        super().play(move)
        if self.hands[0]:
            self.tell(0, f"holds {self.hands[0][0]}")


class Forgets(Court):
    """A peek lasts for one move."""

    def play(self, move):
        if self.protected[self.turn - 1] or not move.startswith("spy"):
            for hand in self.hands:
                hand.ledger.facts.append((0, hand.spot.bit, self.draw_pile.spot.bit, (), 0))
        super().play(move)


def violation_in(state_type, monkeypatch):
    monkeypatch.setattr(kit, "shrink", lambda failed: failed)
    game = type("Variant", (Intrigue,), {"state_type": state_type, "min_players": 4})()
    return run_checks(game, games=30, seed=0).failure.violation


def test_an_effect_that_tells_of_a_hidden_hand_is_quoted(monkeypatch):
    violation = violation_in(TellsOfAHand, monkeypatch)

    assert (violation.check, "is told 'holds " in str(violation)) == ("leaks", True)


def test_a_seat_that_forgets_a_peek_fails(monkeypatch):
    assert violation_in(Forgets, monkeypatch).check == "recall"


def test_deals_that_ignore_a_void_are_counted(monkeypatch):
    class OneDeal(Regatta):
        def start_a_deal(self):
            self.deal = 2
            super().start_a_deal()

    game = type("Short", (Tailwind,), {"state_type": OneDeal})()
    sound = run_checks(game, games=1, seed=0).coverage
    monkeypatch.setattr(Zone, "lacks", lambda zone, cards: None)
    careless = run_checks(game, games=1, seed=0).coverage

    assert sound.contradictions == 0 < sound.deals
    assert (careless.contradictions > 0, "could not make 'play " in careless.example) == (
        True,
        True,
    )


def test_a_check_that_is_out_of_time_says_what_it_left():
    report = run_checks(Intrigue(), games=10**6, seed=0, seconds=0)

    assert (report.failure, report.cut_short) == (None, [2, 3, 4])
