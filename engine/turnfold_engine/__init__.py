"""What a game is written against. The rest of this package is internal."""

from turnfold_engine.game import Effect, Game, IllegalMove, Option, Verb
from turnfold_engine.rng import Rng
from turnfold_engine.state import CHANCE, OVER, State

__all__ = ["CHANCE", "OVER", "Effect", "Game", "IllegalMove", "Option", "Rng", "State", "Verb"]
