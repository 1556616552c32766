import pytest

from tests.games.oregon.tables import BLUE, OREGON, oregon
from turnfold_ai.knowledge import Knowledge
from turnfold_ai.thinking import Budget, best_action, knowledge_of
from turnfold_engine import OVER, Rng, State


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
    assert best_action(Nim(left), Knowledge(), Budget(simulations=3000), Rng(1)) == left % 3


def test_it_takes_the_placement_that_wins_the_game():
    table = oregon(
        "bison bison",
        turn=BLUE,
        buildings={"e3": "harbor", "g5": "post-office"},
        ending="empty-stacks",
    )
    table.state.players[0].points = 6

    action = best_action(table.state, knowledge_of("oregon"), Budget(simulations=300), Rng(1))

    assert OREGON.action_text(table.state, action) == "farmer f4 bison bison"
