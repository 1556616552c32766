"""How calls reach the use cases: the ports, the protocols, and the limits on callers."""
