"""This game's evaluator: its priors, its value estimate and its baseline players."""
