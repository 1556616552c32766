"""Moves finished matches to the archive. Every server takes a share of them."""

import asyncio
import logging
from contextlib import suppress
from dataclasses import dataclass

from turnfold_engine.records.record import record_lines
from turnfold_engine.rules.errors import RequestError
from turnfold_service.archive.adoption import Adopter
from turnfold_service.archive.archive import Archive
from turnfold_service.errors import (
    ArchiveUnavailable,
    DamagedLog,
    MatchNotFound,
    StoreError,
)
from turnfold_service.log.reader import Log
from turnfold_service.metrics import Metrics
from turnfold_service.schema.keys import Keys, Partition
from turnfold_service.schema.rotation import Rotation
from turnfold_service.settings import Settings

SWEEP_EVERY_S = 1.0
MATCHES_PER_CLAIM = 8
# After this, a match that was claimed and is still in Redis is claimed again.
RETRY_AFTER_MS = 30_000

logger = logging.getLogger(__name__)


@dataclass
class Archiver:
    """Copies each finished match to the archive, and then removes its stream from Redis."""

    _keys: Keys
    _log: Log
    _archive: Archive
    _adopter: Adopter
    _metrics: Metrics
    _settings: Settings

    async def keep_archiving(self) -> None:
        rotation = Rotation(self._keys.partitions, SWEEP_EVERY_S)
        while True:
            has_more = False
            with suppress(ArchiveUnavailable):
                for partition in await self._archive.with_finished(rotation.next_slice()):
                    with suppress(StoreError):
                        has_more |= await self._archive_some(partition)
            if not has_more:
                await asyncio.sleep(SWEEP_EVERY_S)

    async def backlog(self) -> int | None:
        """Count the matches that are due and still in Redis, unless this server archives none."""
        if not self._settings.archive:
            return None
        return await self._archive.count_due(1000 * self._settings.archive_after_s, RETRY_AFTER_MS)

    async def _archive_some(self, partition: Partition) -> bool:
        """Archive a few of the partition's matches, and return whether there may be more."""
        due = await self._archive.claim_finished(
            partition, 1000 * self._settings.archive_after_s, RETRY_AFTER_MS, MATCHES_PER_CLAIM
        )
        if due:
            await self._archive.count_batch()
        for failure in await asyncio.gather(*map(self._archive_one, due), return_exceptions=True):
            if failure:
                raise failure
        return len(due) == MATCHES_PER_CLAIM

    async def _archive_one(self, match_id: str) -> None:
        log, archive = self._log, self._archive
        try:
            history = [match async for match in log.read(match_id)]
            # A failover may have taken its end away.
            if not history[-1].is_over:
                raise MatchNotFound(match_id)
            try:
                await archive.copy(
                    history, b"".join(record_lines(history, self._settings.signing_key))
                )
            except DamagedLog:
                await self._adopter.adopt(match_id)
                logger.error(
                    "match %s had ended otherwise before a loss, and that stands", match_id
                )
                return
            if await archive.retire(history[-1]):
                self._metrics.archived.inc()
            elif not await log.exists(match_id):
                # It was deleted meanwhile, and its copy must not outlive it.
                await archive.delete_copy(match_id)
        except MatchNotFound:
            await archive.unclaim(match_id)
        except (ArchiveUnavailable, StoreError):
            raise
        except RequestError as error:
            logger.error(
                "match %s stays in Redis: %s", match_id, error, extra={"match_id": match_id}
            )
