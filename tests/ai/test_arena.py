import json
from collections import Counter

import pytest

from tests.support.arena import play_game
from tests.support.processes import turnfold
from turnfold_ai.agents.players import player_name
from turnfold_ai.arena.contest import Contest, Result
from turnfold_ai.arena.games import play_contest
from turnfold_ai.arena.pools import local_pool
from turnfold_ai.arena.standings import interval, standings

SEEN = []


def onlooker(decision):
    SEEN.append((decision.seat, decision.observation))
    return decision.legal_moves[0]


def result(players, winners, verbs=({}, {})):
    scores = [int(seat in winners) for seat in range(2)]
    returns = [score / sum(scores) if winners else 0.5 for score in scores]
    return Result(players, scores, winners, returns, "done", 9, list(map(Counter, verbs)), [[], []])


@pytest.mark.slow
def test_a_seeded_run_in_simulations_repeats_exactly_on_any_number_of_processes():
    def outcomes(seed, processes):
        contest = Contest("oregon", ["hard", "uct"], games=2, seed=seed, simulations=30)
        with local_pool(processes) as pool:
            return [(r.scores, r.verbs) for r in play_contest(contest, pool)]

    assert outcomes(1, processes=1) == outcomes(1, processes=2) != outcomes(2, processes=1)


def test_seats_rotate_over_the_same_deal_and_a_player_sees_only_its_own_hand():
    contest = Contest("oregon", [f"{__name__}:onlooker"] * 2, games=4)
    openings = []
    for number in range(4):
        SEEN.clear()
        assert play_game(contest, number).players == [[0, 1], [1, 0]][number % 2]
        assert not any(seen.players[1 - seat].hand for seat, seen in SEEN)
        openings.append(SEEN[0][1])

    assert openings[0] == openings[1] != openings[2] == openings[3]


def test_shared_wins_and_games_with_no_winner_count_for_all():
    results = [result([0, 1], [0]), result([1, 0], [1]), result([0, 1], [0, 1]), result([1, 0], [])]

    first, second = standings(Contest("any", ["a", "b"], 4), results)

    assert (first.win_rate, second.win_rate) == (0.75, 0.25)
    assert first.won_games_rate == pytest.approx(2.5 / 3)


def test_the_interval_is_wilsons():
    """The textbook figure for 80 of 100."""
    assert interval([1] * 80 + [0] * 20) == pytest.approx((0.7112, 0.8666), abs=1e-4)


@pytest.mark.slow
def test_a_users_player_enters_by_import_path(tmp_path):
    (tmp_path / "Mine.py").write_text("def last(decision):\n    return decision.legal_moves[-1]\n")

    played = turnfold(
        "arena", "Oregon", "GREEDY", "Mine:last", "--games", 6, "--json", cwd=tmp_path
    )

    players = json.loads(played.stdout)["players"]
    assert [player["name"] for player in players] == ["greedy", "Mine:last"]
    assert players[0]["win_rate"] == 1 - players[1]["win_rate"] > 0.8
    assert "6 of 6" in played.stderr


@pytest.mark.slow
@pytest.mark.parametrize(
    ("players", "saying"),
    [
        (["hard"], "2 to 4 players, not 1"),
        (["hard", "brutal"], "there is no player 'brutal'"),
        (["random", "hard@fast"], "a budget is simulations or a time"),
        (["random", "hard@0ms"], "a budget is simulations or a time"),
        (["random", "absent.npz"], "cannot read the model absent.npz"),
        (["random", "absent:player"], "No module named 'absent'"),
    ],
)
def test_a_bad_player_is_named(players, saying):
    failed = turnfold("arena", "oregon", *players, "--games", 2)

    assert (failed.returncode, saying in failed.stderr) == (1, True), failed.stderr


def test_a_budget_in_a_players_name_is_that_players_alone():
    def spy(decision):
        budgets.add((decision.seat, decision.think_ms, decision.simulations))
        return decision.legal_moves[0]

    budgets, name, globals()["spy"] = set(), f"{__name__}:spy", spy
    play_game(Contest("oregon", [f"{name}@7", f"{name}@2.5ms", name], 1, think_ms=9), 0)

    assert budgets == {(0, None, 7), (1, 2.5, None), (2, 9, None)}
    assert player_name("\ufeff HARD @ 25 MS ") == "hard@25 ms"
    assert player_name("Level 4@9") == "level-4@9"
    assert player_name("a@b/Mine.NPZ") == "a@b/Mine.NPZ"


@pytest.mark.slow
def test_a_game_for_one_is_lost_in_the_arena_and_in_the_playtest(plug_ins, tmp_path):
    def win_rate(player):
        played = turnfold("arena", "climb", player, "--games", 6, "--json", **plug_ins)
        return json.loads(played.stdout)["players"][0]["win_rate"]

    tested = turnfold(
        "playtest", "climb", "--games", 6, "--simulations", 400, cwd=tmp_path, **plug_ins
    )

    assert win_rate("random") == 0 < 0.6 < win_rate("hard@400")
    assert "random gets 0%" in tested.stdout
    assert "fair" not in tested.stdout
