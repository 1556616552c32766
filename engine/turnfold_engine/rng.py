"""A released import path. The code is in rules/rng.py."""

from turnfold_engine.rules.rng import Rng

__all__ = ["Rng"]
