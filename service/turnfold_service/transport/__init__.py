"""How calls reach the handlers: the ports, the protocols and the rate limiter."""
