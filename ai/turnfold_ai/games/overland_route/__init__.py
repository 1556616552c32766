"""The AI's knowledge of this game."""
