"""Plays matches while faults are injected, and checks what the players were told."""
