"""Plays players against each other in process, and sums up how they did."""
