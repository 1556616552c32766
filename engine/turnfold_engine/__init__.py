"""What a game is written against. The rest of this package is internal."""

from turnfold_engine.rules.game import (
    Effect,
    Game,
    IllegalMove,
    Option,
    Verb,
    WithMoveList,
    WithReturns,
)
from turnfold_engine.rules.rng import Rng
from turnfold_engine.rules.state import CHANCE, OVER, State

__all__ = [
    "CHANCE",
    "OVER",
    "Effect",
    "Game",
    "IllegalMove",
    "Option",
    "Rng",
    "State",
    "Verb",
    "WithMoveList",
    "WithReturns",
]
