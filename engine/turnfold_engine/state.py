"""A released import path. The code is in rules/state.py."""

from turnfold_engine.rules.state import CHANCE, OVER, State

__all__ = ["CHANCE", "OVER", "State"]
