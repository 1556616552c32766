"""Announces to the feed each head that a server of the first release wrote, once none is left."""

import asyncio
import logging
import time
from contextlib import suppress

from turnfold.v1.match_pb2 import MATCH_STATUS_FINISHED, MatchSummary
from turnfold_engine.rules.errors import RequestError
from turnfold_service.errors import (
    StoreError,
)
from turnfold_service.store.keys import PRESENCE_CHANNEL
from turnfold_service.store.listings import POSITION_LENGTH
from turnfold_service.store.store import Store

CHECK_EVERY_S = 1.0
MATCHES_AT_ONCE = 20

logger = logging.getLogger(__name__)


class Upgrade:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._state = store.upgrade

    async def keep_announcing(self) -> None:
        while True:
            with suppress(StoreError):
                if await self._may_announce() and await self._announce_missed_heads():
                    await self._state.set_all_announced(True)
            await asyncio.sleep(CHECK_EVERY_S)

    async def _may_announce(self) -> bool:
        await self._state.look_for_old_servers()
        has_old_servers, is_done = self._state.has_old_servers, await self._state.is_all_announced()
        if has_old_servers and is_done:
            logger.warning(
                "a server of an older release is running, or Redis denies us the channel %s; "
                "the feed lacks that server's moves, and archiving waits, until it has gone",
                PRESENCE_CHANNEL,
            )
            await self._state.set_all_announced(False)
        return not (has_old_servers or is_done) and await self._state.hold_lease()

    async def _announce_missed_heads(self) -> bool:
        """False if it had to stop. What it has done is not done again, so it may stop anywhere."""
        behind, checked_at = [], time.monotonic()
        async for _, _, member in self._store.inventory.listings():
            # An old server lists a match without its seq, and does not list it again as it moves.
            listed = MatchSummary.FromString(member[POSITION_LENGTH:])
            if not (listed.seq and listed.status == MATCH_STATUS_FINISHED):
                behind.append(listed)
            if len(behind) == MATCHES_AT_ONCE:
                await asyncio.gather(*map(self._announce, behind))
                behind.clear()
            if time.monotonic() - checked_at > CHECK_EVERY_S:
                if not await self._may_announce():
                    return False
                checked_at = time.monotonic()
        await asyncio.gather(*map(self._announce, behind))
        return await self._may_announce()

    async def _announce(self, listed: MatchSummary) -> None:
        try:
            head = await self._store.log.load(listed.match_id)
            # It may only have moved since the scan, in which case its listing has too.
            if head.seq != listed.seq and await self._store.listings.is_behind(head):
                await self._store.appender.restore_derived(head, announce=True)
        except StoreError:
            raise
        except RequestError as error:
            logger.warning("could not announce match %s: %s", listed.match_id, error)
