"""What the arena's figures may claim: intervals, repeats, openings and partners."""

import random
from statistics import stdev

import pytest

from tests.plugins.unusual.unusual_games import Bids, Climb, PickingGame, Picks, SealedBids
from tests.support.arena import play_game
from turnfold_ai.arena import contest
from turnfold_ai.arena.contest import Contest
from turnfold_ai.arena.duel import Duel
from turnfold_ai.arena.evidence import estimate, evidence
from turnfold_ai.arena.ratings import ratings, sequential_test
from turnfold_ai.arena.standings import notes_on, standings
from turnfold_ai.arena.table import Table
from turnfold_ai.playtest.findings import play_variant
from turnfold_ai.playtest.verdicts import verdicts
from turnfold_ai.reports.notes import note_lines
from turnfold_engine import CHANCE, WithReturns
from turnfold_engine.rules.registry import Registry

HIGH, LOW, QUITTER = (f"{__name__}:{name}" for name in ("high", "low", "quitter"))


def high(decision):
    return decision.legal_moves[-1]


def low(decision):
    return decision.legal_moves[0]


def quitter(decision):
    raise KeyError("no idea")


class Race(Picks):
    """With no luck at all, each seat scores its own picks."""

    length, seats = 20, 2

    def scores(self):
        return [sum(self.picks[seat :: self.seats]) for seat in range(self.seats)]


class Pairs(Race):
    length, seats = 8, 4

    def scores(self):
        return [sum(self.picks[::2]), sum(self.picks[1::2])] * 2


class Toss(Picks):
    """After a coin, each seat picks once. It has so few games that they must repeat."""

    choices, length, seats = 2, 3, 2

    def to_move(self):
        return super().to_move() if self.picks else CHANCE

    def scores(self):
        return [*self.picks, 0, 0, 0][1:3][::-1]


class OneBid(Bids):
    length = 2


def chips(game, state):
    lead = (state.scores()[0] - state.scores()[1]) / 1000
    return [0.5 + lead, 0.5 - lead]


def game(name, kind, *bases, **methods):
    return type(name, bases or (PickingGame,), {"name": name, "kind": kind, **methods})()


GAMES = Registry(
    [
        game("race", Race),
        game("pairs", Pairs),
        game("toss", Toss),
        game("one-bid", OneBid, SealedBids),
        game("chips", Race, PickingGame, WithReturns, returns=chips),
        Climb(),
    ]
)


@pytest.fixture(autouse=True)
def in_this_process(monkeypatch):
    monkeypatch.setattr(contest, "installed_games", lambda: GAMES)
    monkeypatch.setattr("turnfold_ai.arena.duel.play_fixture", lambda one: Table(one).play())


def deals_of(name, first, second, count, seats=2, **settings):
    duel = Duel(Contest(name, [], 0, keeps_actions=True, **settings), first, second, seats)
    return [duel.play_deal(deal) for deal in range(count)]


def results_of(asked):
    return [play_game(asked, number) for number in range(asked.games)]


@pytest.mark.parametrize("deals", [3, 12, 60])
@pytest.mark.parametrize(
    ("mean", "draw"),
    [
        (0.9, lambda chance: float(chance.random() < 0.9)),
        (0.5, lambda chance: chance.choices([0, 0.5, 1], [1, 18, 1])[0]),
        (0.505, lambda chance: 0.495 + chance.expovariate(100)),
    ],
)
def test_an_interval_holds_the_truth_nineteen_times_in_twenty(deals, mean, draw):
    chance = random.Random(1)

    found = [estimate([[draw(chance), draw(chance)] for _ in range(deals)]) for _ in range(200)]

    # 10 misses are allowed on average, and 16 is two deviations more.
    assert sum(not one.interval[0] <= mean <= one.interval[1] for one in found) <= 16


def test_graded_results_get_the_interval_of_their_own_variance_on_paired_deals():
    chance = random.Random(1)
    lucks = [chance.gauss(0, 0.02) for _ in range(400)]
    deals = [[0.502 + sign * luck + chance.gauss(0, 0.01) for sign in (1, -1)] for luck in lucks]

    found = estimate(deals)

    textbook = 1.96 * stdev(sum(deal) / 2 for deal in deals) / 20
    assert textbook < (found.interval[1] - found.interval[0]) / 2 < 1.5 * textbook
    assert found.interval[0] > 0.5
    assert ratings("ab", {(0, 1): found})[0].interval[0] > 0


@pytest.mark.parametrize(
    "deals", [[], [[1, 1]] * 3, [[0.52, 0.53], [0.53, 0.53]] * 4, [[0.5, 0.54]] * 20]
)
def test_a_handful_of_deals_or_no_variance_proves_nothing(deals):
    low, high = estimate(deals).interval

    assert low < 0.5 < high


def test_fixed_players_from_one_position_give_two_games_of_evidence():
    deals = deals_of("race", HIGH, LOW, 40, opening_moves=0)
    table = Contest("race", [HIGH, LOW], 80, opening_moves=0)
    results = results_of(table)

    found = evidence(deals)

    assert (found.share, found.games, found.interval[0] < 0.5) == (1, 2, True)
    assert sequential_test(found, 0, 50).accepted is None
    assert ratings("ab", {(0, 1): found})[0].interval[0] < 0
    assert standings(table, results)[0].interval == found.interval
    assert note_lines(notes_on(results))[0].startswith("Of the 80 games, 2 differed.")


def test_a_game_with_no_luck_opens_at_random_and_alike_for_both_players():
    deals = deals_of("race", HIGH, LOW, 20)

    openings = [[result.actions[:6] for _, result in deal.games] for deal in deals]

    assert all(one == other for one, other in openings)
    assert len({str(one) for one, _ in openings}) == 20
    assert {text for _, text in deals[0].games[0][1].actions[6::2]} == {"pick 3"}
    assert (evidence(deals).games, evidence(deals).interval[0] > 0.8) == (40, True)
    assert evidence(deals * 5).interval == pytest.approx(evidence(deals).interval)


def test_a_game_for_one_is_not_spoilt_by_an_opening():
    assert play_game(Contest("climb", [HIGH], 1), 0).opening_moves == 0


@pytest.mark.parametrize(
    ("name", "players", "counted"),
    [("toss", (HIGH, LOW), 60), ("one-bid", ("random", LOW), 60), ("one-bid", (HIGH, LOW), 2)],
)
def test_in_a_tiny_game_a_repeat_counts_if_luck_or_a_mix_brought_it(name, players, counted):
    assert evidence(deals_of(name, *players, 30)).games == counted


def test_partners_sit_together():
    (deal,) = deals_of("pairs", HIGH, LOW, 1, seats=4)

    seated = [[table.players[index] for index in result.players] for table, result in deal.games]

    assert seated == [[HIGH, LOW, HIGH, LOW], [LOW, HIGH, LOW, HIGH]]
    assert deal.points == [1, 1]


def test_a_forfeit_loses_for_the_whole_side():
    result = play_game(Contest("pairs", [LOW, QUITTER, LOW, HIGH], 1), 0)

    assert (result.returns, result.winners, result.forfeit.seat) == ([0.5, 0, 0.5, 0], [0, 2], 1)
    assert deals_of("climb", QUITTER, LOW, 1, seats=1)[0].points == [0]
    assert deals_of("climb", LOW, QUITTER, 1, seats=1)[0].points == [1]


def test_in_a_zero_sum_game_with_returns_the_two_meet_at_one_table():
    (deal,) = deals_of("chips", HIGH, LOW, 1, opening_moves=0)

    assert [list(table.players) for table, _ in deal.games] == [[HIGH, LOW]] * 2
    assert deal.points == pytest.approx([0.53, 0.53])


@pytest.mark.parametrize(("player", "moves"), [("random", 0), (HIGH, 6)])
def test_a_playtest_opens_at_random_only_for_a_player_that_repeats_itself(player, moves):
    self_play = Contest("race", [player] * 2, 20, rotates=False)

    notes = play_variant(self_play, results_of).findings.notes

    assert (notes.opening_moves, notes.distinct_games) == (moves, 20)


def test_a_playtest_claims_no_edge_from_one_game_played_many_times():
    self_play = Contest("race", [HIGH] * 2, 30, rotates=False, opening_moves=0)
    biased = Contest("race", [HIGH, LOW], 30, rotates=False, opening_moves=0)

    assert play_variant(self_play, results_of).findings.means[0].interval is None
    assert "too few games to tell" in verdicts(play_variant(biased, results_of).findings)[0]
