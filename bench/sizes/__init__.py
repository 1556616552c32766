"""Inputs of any size, for each limit that the docs state."""
