"""What a game is written against. The rest of this package is internal."""

from turnfold_engine.rules.cards.game import CardGame, Face
from turnfold_engine.rules.cards.state import CardState
from turnfold_engine.rules.cards.zones import Zone
from turnfold_engine.rules.errors import BadComponents
from turnfold_engine.rules.game import (
    Effect,
    Game,
    IllegalMove,
    Option,
    Verb,
    WithComponents,
    WithForfeits,
    WithMetrics,
    WithMoveList,
    WithReturns,
    WithSimultaneousMoves,
)
from turnfold_engine.rules.rng import Rng
from turnfold_engine.rules.state import CHANCE, OVER, State

__all__ = [
    "CHANCE",
    "OVER",
    "BadComponents",
    "CardGame",
    "CardState",
    "Effect",
    "Face",
    "Game",
    "IllegalMove",
    "Option",
    "Rng",
    "State",
    "Verb",
    "WithComponents",
    "WithForfeits",
    "WithMetrics",
    "WithMoveList",
    "WithReturns",
    "WithSimultaneousMoves",
    "Zone",
]
