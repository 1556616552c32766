"""Times out seats, frees those whose reservation has run out, and ends abandoned matches.

Every server looks, and the append lets only one of them write the event.
"""

import asyncio
import logging
import time
from contextlib import suppress

from turnfold_engine.match import decide
from turnfold_engine.match.match import Match
from turnfold_engine.match.people import People
from turnfold_engine.rules.errors import RequestError
from turnfold_service.clock import now_ms
from turnfold_service.errors import MatchNotFound, StoreError, log_game_fault
from turnfold_service.live.writer import Change, Writer
from turnfold_service.settings import Settings
from turnfold_service.store.store import Store
from turnfold_service.store.timers import SWEEP_EVERY_S

MATCHES_PER_SWEEP = 16
# For a match that this server cannot read. Another may have its game.
PASS_OVER_S = 600

logger = logging.getLogger(__name__)


class Timeouts:
    def __init__(self, store: Store, writer: Writer, settings: Settings) -> None:
        self._appender = store.appender
        self._writer = writer
        self._timers = store.timers
        self._abandon_ms = settings.abandon_ms
        self._passed_over: dict[str, float] = {}

    async def keep_sweeping(self) -> None:
        while True:
            with suppress(RequestError):
                while await self._sweep():
                    pass
            await asyncio.sleep(SWEEP_EVERY_S)

    async def _sweep(self) -> bool:
        """Whether there may be more."""
        now, passed_over = time.monotonic(), self._passed_over.items()
        self._passed_over = {match_id: until for match_id, until in passed_over if until > now}
        limit = MATCHES_PER_SWEEP + len(self._passed_over)
        found = await self._timers.due(now_ms(), now_ms() - self._abandon_ms, limit)
        due = [match_id for match_id in found if match_id not in self._passed_over]
        return sum(await asyncio.gather(*map(self._settle, due))) >= MATCHES_PER_SWEEP

    async def _settle(self, match_id: str) -> bool:
        try:
            outcome = await self._writer.change(match_id, None, self._what_is_due)
            if not outcome.seq:
                await self._appender.restore_derived(outcome.step.after)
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

    def _what_is_due(self, match: Match, _: People) -> Change:
        now = now_ms()
        if deadline_ms := match.deadline_ms:
            return Change(decide.time_out(match, time_ms=now) if now >= deadline_ms else ())
        if match.next_lapse_ms:
            lapsed = [one.seat for one in match.reservations if one.until_ms <= now]
            return Change(decide.evict(match, seat=lapsed[0], time_ms=now) if lapsed else ())
        if match.is_over or now - match.event.time_ms < self._abandon_ms:
            return Change()
        return Change(decide.stop(match, cause="abandoned", time_ms=now))
