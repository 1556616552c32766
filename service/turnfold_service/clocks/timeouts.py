"""Acts when a wait is over: a clock, a pause, a reservation, the time to start, or idleness.

Every server looks, and the append lets only one of them write the event. An outage counts toward
none of these waits but a pause, whose end costs nobody anything.
"""

import asyncio
import logging
import time
from contextlib import suppress
from functools import partial

from turnfold_engine.match import decide, interruptions
from turnfold_engine.match.match import Match
from turnfold_engine.match.people import People
from turnfold_engine.rules.errors import RequestError
from turnfold_service.clocks.outages import Outages
from turnfold_service.clocks.timekeeper import Timekeeper, has_time_limit
from turnfold_service.clocks.timers import SWEEP_EVERY_S, Timers, is_saved_game
from turnfold_service.errors import MatchNotFound, StoreError, log_game_fault
from turnfold_service.log.append import Appender
from turnfold_service.log.games import version_name
from turnfold_service.log.writer import Change, Writer
from turnfold_service.redis.clock import now_ms
from turnfold_service.settings import Settings

MATCHES_PER_SWEEP = 16
# A match that this server cannot read is left this long, since another server may have its game.
PASS_OVER_S = 30

logger = logging.getLogger(__name__)


class Timeouts:
    """Acts on each match whose wait is over, once the outages within that wait are allowed for."""

    def __init__(
        self,
        writer: Writer,
        appender: Appender,
        timers: Timers,
        outages: Outages,
        timekeeper: Timekeeper,
        settings: Settings,
    ) -> None:
        self._writer = writer
        self._appender = appender
        self._timers = timers
        self._outages = outages
        self._timekeeper = timekeeper
        self._abandon_ms = settings.abandon_ms
        self._saved_ms = max(settings.saved_game_ms, settings.abandon_ms)
        self._passed_over: dict[str, float] = {}

    async def keep_sweeping(self) -> None:
        while True:
            with suppress(RequestError):
                while await self._sweep():
                    pass
            await asyncio.sleep(SWEEP_EVERY_S)

    async def _sweep(self) -> bool:
        """Settle the matches that are due, and return whether there may be more."""
        now, passed_over = time.monotonic(), self._passed_over.items()
        self._passed_over = {match_id: until for match_id, until in passed_over if until > now}
        limit = MATCHES_PER_SWEEP + len(self._passed_over)
        found = await self._timers.due(
            now_ms(), now_ms() - self._abandon_ms, now_ms() - self._saved_ms, limit
        )
        due = [match_id for match_id in found if match_id not in self._passed_over]
        if not due:
            return False
        known_ms = await self._outages.beat()
        settled = await asyncio.gather(*[self._settle(match_id, known_ms) for match_id in due])
        return sum(settled) >= MATCHES_PER_SWEEP

    async def _settle(self, match_id: str, known_ms: int) -> bool:
        """Settle one match as of `known_ms`, since an outage may have begun after that."""
        try:
            outcome = await self._writer.change(match_id, None, partial(self._if_due, known_ms))
            if not outcome.seq:
                await self._put_off(outcome.step.after, known_ms)
            return bool(outcome.seq)
        except MatchNotFound:
            await self._timers.forget(match_id)
        except StoreError:
            pass
        except RequestError as error:
            log_game_fault(error)
            about = {"match_id": match_id}
            logger.warning("passed over the deadline of %s: %s", match_id, error, extra=about)
            self._passed_over[match_id] = time.monotonic() + PASS_OVER_S
        return False

    def _if_due(self, known_ms: int, match: Match, _: People) -> Change:
        began_ms, due_ms = self._wait_of(match)
        if match.is_over or known_ms < due_ms + self._given_back_ms(match, began_ms, due_ms):
            return Change()
        now = max(now_ms(), known_ms, match.event.time_ms)
        if match.deadline_ms:
            return Change(self._timekeeper.timeout_at(match, now))
        if match.paused_until_ms:
            return Change(interruptions.resume(match, seat=None, time_ms=now))
        if match.next_lapse_ms:
            seat = next(one.seat for one in match.reservations if one.until_ms == due_ms)
            return Change(decide.evict(match, seat=seat, time_ms=now))
        if match.start_by_ms:
            return Change(interruptions.forfeit_absentees(match, time_ms=now))
        return Change(decide.abandon(match, time_ms=now))

    async def _put_off(self, match: Match, known_ms: int) -> None:
        """Set the timer of a match that is not due after all."""
        began_ms, due_ms = self._wait_of(match)
        given_ms = self._given_back_ms(match, began_ms, due_ms)
        if is_saved_game(match):
            await self._timers.save(match.id, began_ms + given_ms)
        elif not given_ms:
            await self._appender.restore_derived(match)
        elif has_time_limit(match):
            await self._timers.postpone(match.id, known_ms, due_ms + given_ms)
        else:
            await self._timers.keep_longer(match.id, began_ms + given_ms)

    def _given_back_ms(self, match: Match, began_ms: int, due_ms: int) -> int:
        if match.is_over or match.paused_until_ms:
            return 0
        return self._outages.given_back_ms(version_name(match.game), began_ms, due_ms)

    def _wait_of(self, match: Match) -> tuple[int, int]:
        """Return when the match's wait began, and when it would end with no outage."""
        if match.deadline_ms:
            return match.running_since_ms, match.deadline_ms
        if match.paused_until_ms:
            return match.event.time_ms, match.paused_until_ms
        if match.next_lapse_ms:
            first = min(match.reservations, key=lambda one: one.until_ms)
            return first.time_ms, first.until_ms
        if match.start_by_ms:
            return match.created.time_ms, match.start_by_ms
        kept_ms = self._saved_ms if is_saved_game(match) else self._abandon_ms
        return match.event.time_ms, match.event.time_ms + kept_ms
