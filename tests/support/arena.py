"""One game of a contest, with every player in the test's own process."""

from turnfold_ai.arena.games import fixture_of
from turnfold_ai.arena.table import Table


def play_game(contest, number):
    return Table(fixture_of(contest, number)).play()
