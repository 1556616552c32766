"""The AI of Oregon: its evaluator, its baseline players and its model."""

from pathlib import Path

MODEL = Path(__file__).with_name("model.npz")
