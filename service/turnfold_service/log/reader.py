"""Reads matches, from their streams or else from the archive."""

import asyncio
import logging
from collections.abc import AsyncIterator, Sequence
from typing import Any, Protocol, TypeAlias

import msgspec

from turnfold_common import tracing
from turnfold_engine.match import fairness
from turnfold_engine.match.events import Created, decode_event
from turnfold_engine.match.fold import begin, fold
from turnfold_engine.match.match import Match
from turnfold_engine.rules.errors import BadEvent
from turnfold_engine.rules.registry import Registry
from turnfold_service.auth.principal import Principal
from turnfold_service.errors import (
    DamagedLog,
    HistoryLost,
    MatchNotFound,
    NewerRelease,
    RulesDiffer,
    StoreUnavailable,
)
from turnfold_service.log.cache import Head, HeadCache, next_head
from turnfold_service.log.games import ServedGames
from turnfold_service.log.notices import Notices
from turnfold_service.log.people import PeopleStore
from turnfold_service.redis.connection import command_request
from turnfold_service.schema.database import Database
from turnfold_service.turnstile import Turnstile

ENTRIES_PER_READ = 256

Entries: TypeAlias = Sequence[dict[bytes, bytes]]

logger = logging.getLogger(__name__)


class ArchivedLogs(Protocol):
    """The finished matches whose streams have left Redis. archive/archive.py implements it."""

    async def holds(self, match_id: str) -> bool: ...

    async def entries_from(
        self, match_id: str, first: Match | None, caller: Principal | None
    ) -> Entries:
        """Return the entries from that event on, as the stream held them, or none."""


class Log:
    """Reads and folds matches. It holds the games and the people that a fold and a view need."""

    def __init__(
        self,
        database: Database,
        games: Registry,
        people: PeopleStore,
        archive: ArchivedLogs,
        cache_size: int,
    ) -> None:
        self._connection = database.connection
        self._keys = database.keys
        self._archive = archive
        self.games = ServedGames(games)
        self.people = people
        self.notices = Notices(database.connection, database.keys)
        self.cache = HeadCache(cache_size)
        self._cold_matches = Turnstile()
        database.on_change.append(self.cache.clear)

    async def exists(self, match_id: str) -> bool:
        if await self._connection.call("EXISTS", self._keys.of(match_id).stream(match_id)):
            return True
        return await self._archive.holds(match_id)

    async def load(self, match_id: str, caller: Principal | None = None) -> Match:
        """Return the match as it stands.

        A caller who may not read it causes no read of the archive.
        """
        return (await self.load_head(match_id, caller)).match

    async def load_head(self, match_id: str, caller: Principal | None = None) -> Head:
        if self.cache.get(match_id):
            return await self._read_to_head(match_id, caller)
        # Those who come during a cold match's fold then find it in the cache.
        with tracing.span("read and fold", {"turnfold.match_id": match_id}):
            async with self._cold_matches[match_id]:
                return await self._read_to_head(match_id, caller)

    async def _read_to_head(self, match_id: str, caller: Principal | None) -> Head:
        head = self.cache.get(match_id)
        try:
            async for match in self.read(match_id, head.match if head else None, caller):
                head = next_head(head, match)
        except HistoryLost:
            self.cache.forget(match_id)
            return await self._read_to_head(match_id, caller)
        assert head is not None
        self.cache.put(head)
        return head

    async def read(
        self,
        match_id: str,
        after: Match | None = None,
        caller: Principal | None = None,
        page_size: int = ENTRIES_PER_READ,
    ) -> AsyncIterator[Match]:
        """Give the match after each stored event that follows `after`, or from the first."""
        match, is_last_page = after, False
        if after:
            self.games.checked(after.game)
        while not is_last_page:
            # The page starts at the last event that we have, to show that the log still has it.
            entries, is_last_page = await self._page_from(match_id, match, caller, page_size)
            if match is None and not entries:
                raise not_found(match_id)
            if match and not (entries and entries[0].get(b"hash") == match.hash):
                raise history_lost(match.seq)
            for entry in entries[1:] if match else entries:
                match = self._fold(match_id, match, entry)
                yield match
                # An archived log comes as one page, and must not hold up every other call.
                if match.seq % ENTRIES_PER_READ == 0:
                    await asyncio.sleep(0)

    async def earlier(self, head: Match, seq: int) -> Match:
        """Return the match as it was after event `seq`."""
        if seq == head.seq:
            return head
        async for match in self._read_near(head.id, seq):
            if match.seq == seq:
                return match
        raise history_lost(seq)

    async def latest(self, match: Match, earlier: int) -> list[Match]:
        """Return the match as it was after each of some earlier events, and then as given."""
        return [await self.earlier(match, match.seq - back) for back in range(earlier, -1, -1)]

    async def outcome_of(self, match_id: str, seq: int) -> Match:
        """Return the match after an event, and after any start or end that was appended with it."""
        outcome = None
        async for match in self._read_near(match_id, seq):
            if match.seq > seq and not match.is_automatic:
                break
            outcome = match
        if outcome is None or outcome.seq < seq:
            raise StoreUnavailable("the store has just failed over; retry")
        return outcome

    async def head_hashes(self, match_ids: Sequence[str]) -> list[bytes | None]:
        heads = await self._connection.send_all(
            [
                command_request("XREVRANGE", self._keys.of(one).stream(one), "+", "-", "COUNT", 1)
                for one in match_ids
            ]
        )
        return [fields_of(head[0]).get(b"hash") if head else None for head in heads]

    async def _read_near(self, match_id: str, seq: int) -> AsyncIterator[Match]:
        """Read as `read` does, from the last snapshot before that event."""
        cached = self.cache.get(match_id)
        start = cached.snapshot_before(seq - 1) if cached else None
        # The page has room for the snapshot's entry, and for a start or an end after the event.
        page_size = min(seq - (start.seq if start else 0) + 3, ENTRIES_PER_READ)
        try:
            async for match in self.read(match_id, start, page_size=page_size):
                yield match
        except HistoryLost:
            self.cache.forget(match_id)
            raise StoreUnavailable("the store has just failed over; retry") from None

    async def _page_from(
        self, match_id: str, first: Match | None, caller: Principal | None, page_size: int
    ) -> tuple[Entries, bool]:
        """Return a page of entries, and whether they reach the end of the log."""
        partition, start = self._keys.of(match_id), f"{first.seq}-0" if first else "-"
        if entries := await self._connection.call(
            "XRANGE",
            partition.stream(match_id),
            start,
            "+",
            "COUNT",
            page_size,
            wait_key=partition.wait_key,
        ):
            return list(map(fields_of, entries)), len(entries) < page_size
        return await self._archive.entries_from(match_id, first, caller), True

    def _fold(self, match_id: str, before: Match | None, entry: dict[bytes, bytes]) -> Match:
        try:
            event = decode_event(entry[b"event"])
            after = fold(before, event) if before else begin(self.games, event, entry[b"seed"])
            if after.hash != entry[b"hash"] or after.id != match_id:
                raise BadEvent("the event does not match its hash")
        except (BadEvent, KeyError, msgspec.DecodeError) as error:
            is_intact = b"event" in entry and _is_intact(before, entry)
            if is_intact and isinstance(error, BadEvent):
                created = before.created if before else event
                if isinstance(created, Created) and created.match_id == match_id:
                    raise RulesDiffer(match_id, created.game, created.rules_version) from None
            if is_intact and isinstance(error, msgspec.ValidationError):
                message = f"a newer release of Turnfold has written to match {match_id}"
                raise NewerRelease(message) from None
            # The cause could name a hidden card, so not even the log gets it.
            message = f"event {before.seq + 1 if before else 1} of match {match_id} is damaged"
            logger.error("%s (%s)", message, type(error).__name__)
            raise DamagedLog(message) from None
        return after


def _is_intact(before: Match | None, entry: dict[bytes, bytes]) -> bool:
    salt = before.salt if before else fairness.salt_of(entry.get(b"seed", b""))
    previous = before.hash if before else fairness.HASH_BEFORE_FIRST_EVENT
    return fairness.event_hash(salt, previous, entry[b"event"]) == entry.get(b"hash")


def fields_of(entry: Any) -> dict[bytes, bytes]:
    return dict(zip(entry[1][::2], entry[1][1::2], strict=True))


def not_found(match_id: str) -> MatchNotFound:
    return MatchNotFound(f"there is no match {match_id}")


def history_lost(seq: int) -> HistoryLost:
    message = f"the log no longer has the event {seq} that you saw; watch again from 0"
    return HistoryLost(message)
