"""Erases a player, and makes this server notice when another has."""

import asyncio
import logging
from contextlib import suppress

from turnfold_engine.match import decide
from turnfold_engine.match.match import Match
from turnfold_engine.match.people import People
from turnfold_engine.rules.errors import RequestError
from turnfold_service.clock import now_ms
from turnfold_service.errors import (
    StoreError,
)
from turnfold_service.live.writer import Change, Writer
from turnfold_service.store.projector import Projector
from turnfold_service.store.store import Store

CHECK_EVERY_S = 0.5

logger = logging.getLogger(__name__)


class Erasures:
    def __init__(self, store: Store, writer: Writer, projector: Projector) -> None:
        self._store = store
        self._writer = writer
        self._projector = projector
        self._last_seen = b"-"
        self.digests: set[str] = set()
        """Of the players erased, and the guests' tokens replaced, since this server started."""

    async def start(self) -> None:
        with suppress(StoreError):
            for newest in await self._store.players.erasures_since(None):
                self._last_seen = newest.entry_id

    async def keep_following(self) -> None:
        while True:
            await asyncio.sleep(CHECK_EVERY_S)
            with suppress(StoreError):
                await self._catch_up()

    async def erase(self, player_id: str) -> int:
        """Gives the number of matches that had them. It may be cut short and run again."""
        players, digest = self._store.players, self._store.people.digest_of(player_id)
        # So that their lists are whole. From the mark on, the projector erases what it would add.
        await self._projector.project_all()
        await players.mark_erased(digest)
        await players.announce_erasure(digest, [])
        await self._catch_up()
        cleared = 0
        async for match_ids in players.match_ids(digest):
            cleared += sum(
                await asyncio.gather(
                    *(self._erase_from(one, player_id, digest) for one in match_ids)
                )
            )
            await players.announce_erasure(digest, match_ids)
        await self._projector.project_all()
        await players.delete_lists(digest)
        # Long enough for every server that can reach Redis to have noticed.
        await asyncio.sleep(2 * CHECK_EVERY_S)
        return cleared

    async def _erase_from(self, match_id: str, player_id: str, digest: str) -> bool:
        people = await self._store.people.read(match_id)

        def evict(match: Match, _: People) -> Change:
            seat = people.seat_of(match, player_id)
            return Change(() if seat is None else decide.evict(match, seat=seat, time_ms=now_ms()))

        try:
            # Or their opponents would wait for a move that cannot come.
            if not await self._store.archive.stub_of(match_id):
                await self._writer.change(match_id, None, evict)
        except StoreError:
            raise
        except RequestError as error:
            logger.warning("could not take an erased player out of match %s: %s", match_id, error)
        await self._store.people.erase(match_id, digest)
        return any(one.player_id == player_id for one in people.by_pseudonym.values())

    async def _catch_up(self) -> None:
        erasures = await self._store.players.erasures_since(self._last_seen)
        if erasures and self._last_seen not in (b"-", erasures[0].entry_id):
            self._store.people.forget_all()
        for erasure in erasures:
            if erasure.entry_id != self._last_seen:
                self.digests.add(erasure.digest)
                for match_id in erasure.match_ids:
                    self._store.people.forget(match_id)
        self._last_seen = erasures[-1].entry_id if erasures else self._last_seen
