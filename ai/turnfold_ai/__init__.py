"""The search, the worker, and the tools that check and measure a game."""

from turnfold_ai.arena.players import Decision
from turnfold_ai.conformance.kit import check_game

__all__ = ["Decision", "check_game"]
