"""The levels, in games that bring no evaluator."""

import pytest

from rig.plugins.guilds import Guilds
from rig.plugins.spades import Spades
from tests.ai.test_search import Nim, OneWayToWin
from tests.plugins.unusual.unusual_games import Climb
from turnfold_ai.levels import LEVELS
from turnfold_ai.models.vocabulary import random_positions
from turnfold_ai.search.driver import Budget
from turnfold_ai.searcher import Searcher
from turnfold_engine import OVER, Rng


@pytest.mark.parametrize("level", ["easy", "medium", "level-3"])
def test_where_no_move_scores_at_once_a_low_level_makes_no_absurd_bid(level):
    game, searcher = Spades(), Searcher(Spades())
    state = next(random_positions(game, [4], {}, 1))

    bids = [LEVELS[level].choose(state, searcher, Budget(), Rng(seed)) for seed in range(8)]

    tricks = [int(game.action_text(state, bid).split()[1]) for bid in bids]
    assert sum(tricks) / len(tricks) < 5
    assert max(tricks) < 11


def test_the_decisions_of_a_turn_share_its_time():
    game, searcher, waits = Guilds(), Searcher(Guilds()), {}
    for state in random_positions(game, [2], {}, 1):
        if state.to_move() != OVER:
            pace_ms = LEVELS["hard"].pace_ms(state, searcher)
            waits[state.turns] = waits.get(state.turns, 0) + pace_ms

    assert sum(waits.values()) / len(waits) == pytest.approx(2000, rel=0.2)


def test_a_long_game_gets_short_playouts():
    game, searcher = Guilds(), Searcher(Guilds())
    state = next(random_positions(game, [2], {}, 1))
    state.phase, state.coins = "buy", 8

    best = searcher.think(state, Budget(simulations=60), Rng(1))[0]

    assert searcher.config.playout_turns > 0 == Searcher(Spades()).config.playout_turns
    assert game.action_text(state, best.action) == "buy manor"


def test_a_higher_level_errs_less_and_has_no_limit_in_time():
    def right(level):
        choose, searcher = LEVELS[level].choose, Searcher(Climb())
        return [choose(Nim(10), searcher, Budget(), Rng(seed)) for seed in range(40)].count(1)

    assert right("level-1") < right("level-9") == 40
    assert LEVELS["level-9"].think_ms(Nim(10), Searcher(Climb())) == float("inf")


@pytest.mark.parametrize("seed", range(5))
def test_a_level_takes_a_win_that_it_has_seen(seed):
    assert LEVELS["level-8"].choose(OneWayToWin(7), Searcher(Climb()), Budget(), Rng(seed)) == 7


def test_a_rare_fault_in_the_rules_spares_the_decisions_that_do_not_meet_it():
    class Trap(Climb.kind):
        def apply(self, action):
            assert self.picks != [3]
            super().apply(action)

    class Trapped(Climb):
        kind = Trap

    state, budget = Trap([0, 1, 2, 3] * 2 + [0, 0, 2]), Budget(simulations=50)

    assert LEVELS["hard"].choose(state, Searcher(Trapped()), budget, Rng(1)) == 3
