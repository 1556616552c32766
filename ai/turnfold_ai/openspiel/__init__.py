"""Turnfold's games as OpenSpiel games. Needs the extra `turnfold[openspiel]`."""

from turnfold_ai.openspiel.adapter import register_games

__all__ = ["register_games"]
