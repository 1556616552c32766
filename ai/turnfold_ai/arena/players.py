"""A released import path. The code is in agents/decision.py."""

from turnfold_ai.agents.decision import Decision

__all__ = ["Decision"]
