"""Plays AIs against each other, with no service, for `arena` and `playtest`."""
