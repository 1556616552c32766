"""The times in which no server could take a move, and which so count against nobody.

They stay outside the matches' logs, whose audit allows a timeout to come late.
"""

import time
from collections import deque

from turnfold_service import clock
from turnfold_service.store.keys import OUTAGES, PULSE, Keys
from turnfold_service.store.redis.connection import Connection
from turnfold_service.store.redis.scripts import Script

BEAT, TIME = Script("pulse"), Script("time")
BEAT_EVERY_S = 1.0
SHORTEST_OUTAGE_MS = 2_500
OUTAGES_KEPT = 1_000
CLOCK_TOLERANCE_MS = 50


class Outages:
    def __init__(self, connection: Connection, keys: Keys) -> None:
        self._connection = connection
        self._touch_keys = [partition.touch for partition in keys.partitions]
        self._known: deque[tuple[int, int]] = deque(maxlen=OUTAGES_KEPT)
        """Each one's start and end, oldest first."""

    async def set_clock(self) -> None:
        """It needs no write, so a server that starts in an outage has the time when that ends."""
        sent = time.monotonic()
        _follow(await self._connection.run(TIME, [PULSE]), sent)

    async def beat(self) -> int:
        """Raises if any move would fail. Gives a time up to which every outage is now known."""
        began = time.monotonic()
        await self._connection.check_writable(self._touch_keys)
        sent, arguments = time.monotonic(), (self._known_until, SHORTEST_OUTAGE_MS, OUTAGES_KEPT)
        redis_ms, found = await self._connection.run(BEAT, [PULSE, OUTAGES], arguments)
        _follow(redis_ms, sent)
        for start, end in zip(map(int, found[::2]), map(int, found[1::2]), strict=True):
            if end > self._known_until:
                self._known.append((start, end))
        return int(redis_ms) - _ms_since(began)

    def given_back_ms(self, began_ms: int, due_ms: int) -> int:
        """How much later a wait is over, for the outages that have fallen within it."""
        given = 0
        if began_ms < self._known_until:
            for start, end in self._known:
                if began_ms < end and start < due_ms + given:
                    given += end - max(start, began_ms)
        return given

    @property
    def _known_until(self) -> int:
        return self._known[-1][1] if self._known else 0


def _follow(redis_ms: int, sent: float) -> None:
    """Redis read its clock at some time since `sent`. Ours moves only as far as is certain."""
    least_behind_ms = redis_ms - clock.now_ms()
    most_behind_ms = least_behind_ms + _ms_since(sent)
    if least_behind_ms > CLOCK_TOLERANCE_MS:
        clock.advance(least_behind_ms)
    elif most_behind_ms < -CLOCK_TOLERANCE_MS:
        clock.advance(most_behind_ms)


def _ms_since(monotonic_s: float) -> int:
    return round(1000 * (time.monotonic() - monotonic_s))
