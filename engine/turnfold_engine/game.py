"""A released import path. The code is in rules/game.py."""

from turnfold_engine.rules.game import Effect, Game, IllegalMove, Option, Verb

__all__ = ["Effect", "Game", "IllegalMove", "Option", "Verb"]
