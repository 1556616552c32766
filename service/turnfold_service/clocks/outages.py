"""The times in which no server could take a move, and which so count against nobody.

A match's log learns of one only with its next event, which says how much time is given back.
"""

import asyncio
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from turnfold_service.errors import StoreError
from turnfold_service.log.games import ServedGames
from turnfold_service.redis import clock
from turnfold_service.redis.scripts import Script
from turnfold_service.schema.database import Database
from turnfold_service.schema.keys import GAME_PULSES, OUTAGES, PULSE, SERVERS, SERVERS_RULES

BEAT = Script(__file__, "pulse")
TIME = Script(__file__, "time")
BEAT_EVERY_S = 1.0
SHORTEST_OUTAGE_MS = 2_500
OUTAGES_KEPT = 1_000
# A server that has not beaten the pulse for this long counts as dead.
SILENT_SERVER_MS = 4_000
CLOCK_TOLERANCE_MS = 50


class Outage(NamedTuple):
    """A time in which no move could be made, in any game or in one."""

    start_ms: int
    end_ms: int
    game: str
    """This is GAME:RULES_VERSION if only those rules went unserved, and is otherwise empty."""


class Outages:
    """Beats the pulse, and knows the gaps in it."""

    def __init__(self, database: Database, games: ServedGames, server: str) -> None:
        self._connection = database.connection
        self._guard = database.guard
        self._games = games
        self._known: list[Outage] = []
        """They are in the order of their starts."""
        self._known_until = 0
        self._last_beat_ms = 0
        self._server = server
        self.live_servers = frozenset[str]()

    async def set_clock(self) -> None:
        """Take the time from Redis. That needs no write, so it works while Redis is full."""
        sent = time.monotonic()
        _follow(await self._connection.run(TIME, [PULSE]), sent)

    async def beat(self) -> int:
        """Raises if any move would fail. Gives a time up to which every outage is now known."""
        began = time.monotonic()
        await self._guard.check_writable()
        arguments: list[str | int] = [self._known_until, SHORTEST_OUTAGE_MS, OUTAGES_KEPT]
        arguments += self._server, SILENT_SERVER_MS, *self._games.served
        sent, keys = time.monotonic(), [PULSE, GAME_PULSES, OUTAGES, SERVERS, SERVERS_RULES]
        redis_ms, found, servers = await self._connection.run(BEAT, keys, tuple(arguments))
        _follow(redis_ms, sent)
        if found:
            self._learn(found)
        self.live_servers = frozenset(server.decode() for server in servers)
        self._last_beat_ms = int(redis_ms) - _ms_since(began)
        return self._last_beat_ms

    async def keep_beating(self) -> None:
        while True:
            with suppress(StoreError):
                await self.beat()
            await asyncio.sleep(BEAT_EVERY_S)

    async def rules_of_servers(self) -> list[list[str]]:
        """Return what each live server serves, as GAME:RULES_VERSION."""
        served = await self._connection.call("HVALS", SERVERS_RULES)
        return [names.decode().split() for names in served]

    def has_any_since(self, since_ms: int) -> bool:
        """Return False where no outage can matter, which is nearly always, at little cost."""
        return since_ms < self._known_until or self.is_behind

    def given_back_ms(self, rules: str, began_ms: int, due_ms: int) -> int:
        """Return how much later a wait is over, for the outages that have fallen within it."""
        given = 0
        for start, end in self._since(rules, began_ms):
            if start < due_ms + given:
                given += end - start
        return given

    def down_ms(self, rules: str, since_ms: int, until_ms: int) -> int:
        """Return how much of that time was an outage."""
        spans = self._since(rules, since_ms)
        return sum(min(end, until_ms) - start for start, end in spans if start < until_ms)

    @property
    def is_behind(self) -> bool:
        """Whether this server has not beaten the pulse for as long as an outage takes."""
        return clock.now_ms() - self._last_beat_ms >= SHORTEST_OUTAGE_MS

    def _since(self, rules: str, since_ms: int) -> Iterator[tuple[int, int]]:
        """Give the times after that in which the rules went unserved, without overlaps."""
        for start, end, game in self._known if since_ms < self._known_until else ():
            if game in ("", rules) and since_ms < end:
                yield max(start, since_ms), end
                since_ms = end
        # If this server cannot beat the pulse, perhaps none can, so nobody pays for that time.
        if self.is_behind:
            now_ms = clock.now_ms()
            yield min(max(self._last_beat_ms, since_ms), now_ms), now_ms

    def _learn(self, found: Sequence[bytes]) -> None:
        known = set(self._known)
        for member, end in zip(found[::2], found[1::2], strict=True):
            start, _, game = member.decode().partition(" ")
            known.add(Outage(int(start), int(end), game))
        self._known = sorted(known)[-OUTAGES_KEPT:]
        self._known_until = max(outage.end_ms for outage in self._known)


def _follow(redis_ms: int, sent: float) -> None:
    """Move our clock toward Redis's, which was read after `sent`, as far as is certain."""
    least_behind_ms = redis_ms - clock.now_ms()
    most_behind_ms = least_behind_ms + _ms_since(sent)
    if least_behind_ms > CLOCK_TOLERANCE_MS:
        clock.advance(least_behind_ms)
    elif most_behind_ms < -CLOCK_TOLERANCE_MS:
        clock.advance(most_behind_ms)


def _ms_since(monotonic_s: float) -> int:
    return round(1000 * (time.monotonic() - monotonic_s))
