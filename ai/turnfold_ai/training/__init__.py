"""Learns a game by self-play."""
