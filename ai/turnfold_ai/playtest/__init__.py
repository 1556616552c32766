"""Plays many games of one game, and reports whether it is balanced."""
