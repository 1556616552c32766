"""The decider: `decide` turns a request into events, and `fold` turns events into a Match."""
