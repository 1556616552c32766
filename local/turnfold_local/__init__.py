"""Runs Turnfold on one machine: a data folder, and Redis, a server and workers as children."""
