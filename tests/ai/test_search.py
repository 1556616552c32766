import pytest

from tests.engine.games.oregon.positions import BLUE, OREGON, oregon
from tests.support.matches import played_match
from turnfold_ai.search.driver import Budget, best_action, evaluator_for, think
from turnfold_ai.search.evaluator import Evaluator
from turnfold_engine import CHANCE, OVER, Rng, State


class Nim(State):
    """Take one or two; whoever takes the last wins. Plain Python, as a user's game may be."""

    def __init__(self, left):
        self.left, self.seat = left, 0

    def to_move(self):
        return self.seat if self.left else OVER

    def legal_actions(self):
        return [1, 2][: self.left]

    def apply(self, action):
        self.left, self.seat = self.left - action, 1 - self.seat

    def scores(self):
        return [self.seat, 1 - self.seat]


@pytest.mark.parametrize("left", [4, 5, 7, 8, 10])
def test_the_search_finds_the_winning_move_of_a_game_it_knows_nothing_of(left):
    assert best_action(Nim(left), Evaluator(), Budget(simulations=3000), Rng(1)) == left % 3


def test_it_takes_the_placement_that_wins_the_game():
    position = oregon(
        "bison bison",
        turn=BLUE,
        buildings={"e3": "harbor", "g5": "post-office"},
        ending="empty-stacks",
    )
    position.state.players[0].points = 6

    action = best_action(position.state, evaluator_for("oregon"), Budget(simulations=300), Rng(1))

    assert OREGON.action_text(position.state, action) == "farmer f4 bison bison"


def test_a_proof_ends_the_search_and_gives_a_certain_result():
    move_stats = think(Nim(7), Evaluator(), Budget(simulations=10**9), Rng(1))

    assert (move_stats[0].action, move_stats[0].chance_to_win) == (1, 1.0)
    assert sum(stats.visits for stats in move_stats) < 1000


class Gamble(State):
    """Bet, and win on two faces of a die in three; or share the win."""

    def __init__(self):
        self.seat, self.result = 0, None

    def to_move(self):
        return OVER if self.result else self.seat

    def legal_actions(self):
        return {0: [0, 1], CHANCE: [2, 2, 3], OVER: []}[self.to_move()]

    def apply(self, action):
        self.seat, self.result = CHANCE, [[1, 1], None, [1, 0], [0, 1]][action]

    def scores(self):
        return self.result or [0, 0]


def test_chance_is_weighed_by_its_odds_and_never_taken_for_a_proof():
    bet, share = think(Gamble(), Evaluator(), Budget(simulations=4000), Rng(1))

    assert (bet.action, bet.chance_to_win) == (1, pytest.approx(2 / 3, abs=0.05))
    assert share.chance_to_win == 0.5


def test_it_stops_once_no_other_move_can_catch_up():
    def simulations(plain):
        move_stats = think(Gamble(), Evaluator(), Budget(simulations=4000), Rng(1), plain=plain)
        return sum(stats.visits for stats in move_stats)

    assert simulations(plain=False) < 3000 < simulations(plain=True) == 4000


def test_a_forced_move_gets_no_search():
    class Unsearchable(Nim):
        def clone(self):
            raise AssertionError("it searched")

    assert best_action(Unsearchable(1), Evaluator(), Budget(), Rng(1)) == 1


@pytest.mark.parametrize("name", ["oregon", "cinque-terre"])
def test_changing_what_a_seat_cannot_see_never_changes_its_move(name):
    """Even when the search is handed the true position, which a worker never has."""
    moves = set()
    for match in played_match(name, players=3, moves=60)[2::6]:
        twin, opponent = match.state.clone(), (match.to_move + 1) % 3
        twin.redeal(match.to_move, Rng(match.seq))
        assert match.game.observe(twin, opponent) != match.game.observe(match.state, opponent)

        real, other = (
            think(state, evaluator_for(name), Budget(simulations=40), Rng(1))
            for state in (match.state, twin)
        )

        assert real == other
        moves.add(real[0].action)
    assert len(moves) > 3


class OneWayToWin(Nim):
    """From 7, taking 7 wins at once. Every other move leads to a playout that often wins too."""

    def legal_actions(self):
        return list(range(1, min(self.left, 7) + 1))


@pytest.mark.parametrize("seed", range(20))
def test_a_proved_win_beats_a_move_whose_only_playout_happened_to_win(seed):
    assert best_action(OneWayToWin(7), Evaluator(), Budget(simulations=100), Rng(seed)) == 7


@pytest.mark.parametrize("seed", range(5))
def test_the_rule_of_thumb_for_any_game_takes_a_win_and_gives_none_away(seed):
    assert Evaluator().greedy_action(Nim(2), Rng(seed)) == 2
    assert Evaluator().greedy_action(Nim(4), Rng(seed)) == 1
