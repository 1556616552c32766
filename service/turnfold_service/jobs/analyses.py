"""Hints and reviews. Each is a job until a worker answers it, and the answer is then kept."""

import asyncio
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager, suppress
from typing import NamedTuple

from turnfold_engine.match.events import Moved
from turnfold_engine.match.match import Match
from turnfold_service.errors import StoreError
from turnfold_service.jobs.names import Job, hint_job, review_job
from turnfold_service.jobs.queues import Queues
from turnfold_service.log.notices import Notices
from turnfold_service.redis.connection import command_request
from turnfold_service.schema.database import Database

WITHDRAW_WITHIN_S = 1.0
# The time runs from a match's last answer or renewal. With no limit, reviews would
# fill a Redis whose matches are all archived.
KEPT_S = {"hint": 600, "review": 30 * 24 * 3600}


class Analysis(NamedTuple):
    """A question about one decision."""

    job: Job
    field: bytes | int
    """Where its answer is kept, among those of its kind for the same match."""


def hint_for(match: Match, seat: int) -> Analysis:
    """Return a hint's analysis. In a sealed round it holds until the end, and differs by seat."""
    field = match.round.hash + seat.to_bytes(2) if match.round else match.position.hash
    return Analysis(hint_job(match, seat), field)


def review_of(match: Match, decision: Moved) -> Analysis:
    return Analysis(review_job(match, decision), decision.seq)


class Analyses:
    """Asks the workers for analyses, and carries their answers to whichever server waits."""

    def __init__(self, database: Database, queues: Queues, notices: Notices) -> None:
        self._connection = database.connection
        self._keys = database.keys
        self._queues = queues
        self._notices = notices

    async def request(self, analysis: Analysis) -> None:
        await self._queues.enqueue(analysis.job)

    async def withdraw(self, analysis: Analysis) -> None:
        await self._queues.discard(analysis.job)

    @asynccontextmanager
    async def withdrawing(self, unanswered: Collection[Analysis]) -> AsyncIterator[None]:
        """If the caller leaves or fails, take back the jobs that are then in the collection."""
        try:
            yield
        except BaseException:
            with suppress(StoreError, TimeoutError):
                async with asyncio.timeout(WITHDRAW_WITHIN_S):
                    for analysis in unanswered:
                        await self.withdraw(analysis)
            raise

    async def is_requested(self, analysis: Analysis) -> bool:
        return await self._queues.holds(analysis.job)

    async def answer_to(self, analysis: Analysis) -> bytes | None:
        key = self._key(analysis)
        stored: bytes | None = await self._connection.call("HGET", key, analysis.field)
        return stored

    async def renew(self, analysis: Analysis) -> None:
        """Keep its answer, and the others of its kind and match, for the whole time again."""
        await self._connection.call("EXPIRE", self._key(analysis), KEPT_S[analysis.job.queue.kind])

    async def put(self, analysis: Analysis, answer: bytes) -> None:
        """Keep an answer, unless there is one already, and then remove its job."""
        key, kept_s = self._key(analysis), KEPT_S[analysis.job.queue.kind]
        await self._connection.send_all(
            [
                command_request("HSETNX", key, analysis.field, answer),
                command_request("EXPIRE", key, kept_s),
            ]
        )
        await self._notices.announce(analysis.job.match_id)
        await self.withdraw(analysis)

    def _key(self, analysis: Analysis) -> str:
        partition, is_hint = self._keys.of(analysis.job.match_id), analysis.job.queue.kind == "hint"
        return (partition.hints if is_hint else partition.review)(analysis.job.match_id)
