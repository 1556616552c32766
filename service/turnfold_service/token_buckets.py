"""Limits how often each of many clients may do a thing."""

import time

from lru import LRU

CLIENTS_REMEMBERED = 100_000


class TokenBuckets:
    """A token bucket for each client, kept as the time at which it is full again."""

    def __init__(self, per_s: float, burst: float) -> None:
        self._cost_s = 1 / per_s
        self._depth_s = burst / per_s
        self._full_at: LRU[str, float] = LRU(CLIENTS_REMEMBERED)

    def take(self, client: str, weight: float = 1, *, is_waiting: bool = False) -> float:
        """Return 0 if the client may go on, and otherwise the seconds until it may."""
        now = time.monotonic()
        # This runs for every message, and calls of min and max would be most of its cost.
        full_at, cost_s = self._full_at.get(client, now), weight * self._cost_s
        if full_at < now:
            full_at = now
        if cost_s > self._depth_s:
            cost_s = self._depth_s
        # A dear call needs no more room than a cheap one, or cheap ones would always come first.
        wait_s = full_at - now + (cost_s if is_waiting else self._cost_s) - self._depth_s
        self._full_at[client] = full_at + cost_s if is_waiting or wait_s <= 0 else full_at
        return wait_s if wait_s > 0 else 0
