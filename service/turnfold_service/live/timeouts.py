"""Times out seats and ends abandoned matches.

Every replica looks, and the append lets only one of them write the event.
"""

import asyncio
import logging
import time
from contextlib import suppress

from turnfold_engine.match import decide
from turnfold_engine.match.match import Match
from turnfold_engine.rules.errors import RequestError
from turnfold_service.clock import now_ms
from turnfold_service.errors import MatchNotFound, StoreError, log_game_fault
from turnfold_service.live.writer import Change, Writer
from turnfold_service.settings import Settings
from turnfold_service.store.log import Log
from turnfold_service.store.timers import Timers

LOOK_EVERY_S = 0.5
MATCHES_PER_LOOK = 16
# For a match that this replica cannot read. Another may have its game.
PASS_OVER_S = 600

logger = logging.getLogger(__name__)


class Deadlines:
    def __init__(self, log: Log, writer: Writer, timers: Timers, settings: Settings) -> None:
        self._log = log
        self._writer = writer
        self._timers = timers
        self._abandon_ms = settings.abandon_ms
        self._passed_over: dict[str, float] = {}
        self._unfinished = 0

    async def has_room(self, limit: int) -> bool:
        """For one more unfinished match. Other replicas' newest are counted only near the limit."""
        if self._unfinished >= limit:
            self._unfinished = (await self._timers.survey()).unfinished
        self._unfinished += 1
        return self._unfinished <= limit

    async def keep(self) -> None:
        while True:
            with suppress(RequestError):
                while await self._settle_some():
                    pass
            await asyncio.sleep(LOOK_EVERY_S)

    async def _settle_some(self) -> bool:
        """Whether there may be more."""
        now, passed_over = time.monotonic(), self._passed_over.items()
        self._passed_over = {match_id: until for match_id, until in passed_over if until > now}
        limit = MATCHES_PER_LOOK + len(self._passed_over)
        survey = await self._timers.survey(now_ms(), now_ms() - self._abandon_ms, limit)
        self._unfinished = survey.unfinished
        due = [match_id for match_id in survey.due if match_id not in self._passed_over]
        return sum(await asyncio.gather(*map(self._settle, due))) >= MATCHES_PER_LOOK

    async def _settle(self, match_id: str) -> bool:
        try:
            outcome = await self._writer.change(match_id, self._what_is_due)
            if not outcome.seq:
                await self._log.restore_derived(outcome.step.after)
        except RequestError as error:
            if isinstance(error, MatchNotFound):
                await self._timers.forget(match_id)
            elif not isinstance(error, StoreError):
                log_game_fault(error)
                about = {"match_id": match_id}
                logger.warning("passed over the deadline of %s: %s", match_id, error, extra=about)
                self._passed_over[match_id] = time.monotonic() + PASS_OVER_S
            return False
        return bool(outcome.seq)

    def _what_is_due(self, match: Match) -> Change:
        now = now_ms()
        if deadline_ms := match.deadline_ms:
            return Change(decide.time_out(match, time_ms=now) if now >= deadline_ms else ())
        if match.is_over or now - match.event.time_ms < self._abandon_ms:
            return Change()
        return Change(decide.stop(match, cause="abandoned", time_ms=now))
