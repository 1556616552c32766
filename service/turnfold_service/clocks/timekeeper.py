"""Brings the outages to bear on matches: on their new events, and on the deadlines they show."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress

from lru import LRU
from msgspec.structs import replace

from turnfold.v1.match_pb2 import MatchSummary, MatchView
from turnfold_engine.match import decide
from turnfold_engine.match.clocks import deadline_of
from turnfold_engine.match.events import Event, TimedOut
from turnfold_engine.match.match import Match
from turnfold_service.clocks.outages import SHORTEST_OUTAGE_MS, Outages
from turnfold_service.errors import StoreError
from turnfold_service.log.games import version_name

# A move waits so long for the pulse, which needs every primary where the move needs only its own.
CATCH_UP_S = 0.5
AMENDMENTS_KEPT = 20_000


def has_time_limit(match: Match) -> bool:
    """Return whether somebody must move, join or come by a time, which an outage puts off."""
    return bool(match.deadline_ms or match.next_lapse_ms or match.start_by_ms)


class Timekeeper:
    """Says how much time each match is owed."""

    def __init__(self, outages: Outages) -> None:
        self._outages = outages
        self._beating: asyncio.Task[None] | None = None
        self._shown_ms: LRU[tuple[bytes, int | None], int] = LRU(AMENDMENTS_KEPT)

    @property
    def is_behind(self) -> bool:
        """Whether a whole outage could have passed since this server last beat the pulse."""
        return self._outages.is_behind

    async def catch_up(self) -> None:
        """Beat the pulse, once for all the moves that come at the end of an outage."""
        if self._beating is None or self._beating.done():
            self._beating = asyncio.create_task(self._beat())
        await asyncio.wait([self._beating])

    def fallen_flag(self, match: Match, first: Event) -> Sequence[Event]:
        """Return the timeout that must come before this event, if there is one.

        A bank stops at 0. Left to the sweep, a seat that moved at once could play on without time.
        """
        has_bank = match.clocks and match.clocks.banks_ms
        if not has_bank or first.time_ms < match.deadline_ms or isinstance(first, TimedOut):
            return ()
        return self.timeout_at(match, first.time_ms)

    def timeout_at(self, match: Match, time_ms: int) -> Sequence[Event]:
        """Return the timeout of the seats that are late by then, if any are."""
        down_ms = self._down_ms(match, time_ms)
        if time_ms < match.deadline_ms + down_ms:
            return ()
        given_ms = down_ms if match.logs_outages else 0
        return decide.time_out(match, time_ms=time_ms, given_back_ms=given_ms)

    def stamped(self, match: Match, events: Sequence[Event]) -> Sequence[Event]:
        """Return the events with any time that is given back to the running clocks."""
        first = events[0]
        if isinstance(first, TimedOut) or not match.logs_outages:
            return events
        if not (given_ms := self._down_ms(match, first.time_ms)):
            return events
        return [replace(first, given_back_ms=given_ms), *events[1:]]

    def latest_ms(self, match: Match) -> int:
        """Return the time by which the match's last event must be stored, or 0 for any time."""
        return match.event.time_ms + SHORTEST_OUTAGE_MS if has_time_limit(match) else 0

    def owed_ms(self, match: Match, seat: int | None = None) -> int:
        """Return how much the outages since its last event put off a seat's deadline."""
        began_ms = match.running_since_ms if match.deadline_ms else match.created.time_ms
        if not ((match.deadline_ms or match.start_by_ms) and self._outages.has_any_since(began_ms)):
            return 0
        due_ms = deadline_of(match, seat) or match.deadline_ms or match.start_by_ms
        return self._outages.given_back_ms(version_name(match.game), began_ms, due_ms)

    def amendment(self, match: Match, seat: int | None) -> bytes:
        """Return the fields of an encoded MatchView that outages since its event have changed."""
        if not (owed_ms := self.owed_ms(match, seat)):
            return b""
        self._shown_ms[match.hash, seat] = owed_ms
        if match.start_by_ms:
            return MatchView(start_by_ms=match.start_by_ms + owed_ms).SerializeToString()
        return MatchView(
            deadline_ms=(deadline_of(match, seat) or match.deadline_ms) + owed_ms,
            running_since_ms=match.running_since_ms + owed_ms,
        ).SerializeToString()

    def shown_ms(self, match: Match, seat: int | None) -> int:
        """Return how much of what is owed was in the last such view that this server gave."""
        return self._shown_ms.get((match.hash, seat), 0)

    def amend(self, summary: MatchSummary) -> None:
        """Put off a stored summary's deadlines by the outages since."""
        # What an earlier release stored has neither a rules version nor the start of the turn.
        rules = f"{summary.game}:{summary.rules_version or 1}"
        if due_ms := summary.deadline_ms:
            began_ms = summary.running_since_ms or due_ms - 1000 * summary.clock.turn_s
            owed_ms = self._outages.given_back_ms(rules, began_ms, due_ms)
            summary.deadline_ms, summary.running_since_ms = due_ms + owed_ms, began_ms + owed_ms
        elif due_ms := summary.start_by_ms:
            summary.start_by_ms += self._outages.given_back_ms(rules, summary.created_ms, due_ms)

    def _down_ms(self, match: Match, until_ms: int) -> int:
        """Return the time of the outages since the clocks last allowed for any."""
        if not self._outages.has_any_since(since_ms := match.running_since_ms):
            return 0
        return self._outages.down_ms(version_name(match.game), since_ms, until_ms)

    async def _beat(self) -> None:
        with suppress(StoreError, TimeoutError):
            async with asyncio.timeout(CATCH_UP_S):
                await self._outages.beat()
