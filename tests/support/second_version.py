"""A build in which The Overland Route has a second version of its rules."""

from turnfold_engine.games.overland_route.game import OverlandRoute
from turnfold_engine.rules.registry import Registry, installed_games


class SecondOverlandRoute(OverlandRoute):
    rules_version = 2


def with_a_second_version():
    return Registry([*installed_games().every_version(), SecondOverlandRoute()])
