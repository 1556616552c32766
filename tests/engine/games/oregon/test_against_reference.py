"""The engine and the slow reference agree on every move list, draw and score."""

import random

import pytest

from tests.engine.games.oregon.positions import OREGON
from tests.engine.games.oregon.reference import TERRAIN, Reference, next_to
from tests.support.positions import Position, play_beside
from turnfold_engine.games.oregon.board import BUILT
from turnfold_engine.games.oregon.components import BUILDINGS, SPACE_BY_NAME

GAMES = 12


def randomly(chance):
    return lambda game: chance.choice(game.options())


def crowding(chance):
    """Likes farmers, and spaces with neighbours, so that much scores and farmers run out."""

    def choose(game):
        def appeal(move):
            words = move.split()
            spaces = [word for word in words if word in TERRAIN]
            company = sum(
                n in game.farmers or n in game.buildings for s in spaces for n in next_to(s)
            )
            return company + 3 * (words[0] == "farmer" or move == "draw landscape")

        return max(game.options(), key=lambda move: appeal(move) + 4 * chance.random())

    return choose


def endings(players, style, already_built=None):
    found = set()
    for seed in range(GAMES):
        position = Position(OREGON, OREGON.start(players, {}))
        for space, kind in (already_built or {}).items():
            position.state.board.put(SPACE_BY_NAME[space], BUILT + BUILDINGS.index(kind))
        reference = Reference(players, already_built)
        found.add(play_beside(position, reference, style(random.Random(seed))))
    return found


@pytest.mark.slow
@pytest.mark.parametrize("players", [2, 3, 4])
def test_random_games_agree(players):
    assert "empty-stacks" in endings(players, randomly)


@pytest.mark.slow
@pytest.mark.parametrize("players", [2, 3, 4])
def test_guided_games_agree(players):
    assert "last-farmer" in endings(players, crowding)


@pytest.mark.parametrize("players", [2, 3, 4])
def test_games_on_a_crowded_map_agree(players):
    """Nobody passes for three rounds on an open map, so leave little more than the start needs."""
    left_open = ["a1", "b1", "c1", "a2", "e1", "f1", "i1"]
    already_built = {space: "church" for space in TERRAIN if space not in left_open}

    assert "passes" in endings(players, randomly, already_built)
