"""Reads and appends matches. Each is one Redis stream."""

import asyncio
import logging
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import msgspec

from turnfold_engine.match import fairness
from turnfold_engine.match.events import decode_event
from turnfold_engine.match.fold import begin, fold
from turnfold_engine.match.match import Match
from turnfold_engine.rules.errors import BadEvent
from turnfold_engine.rules.registry import Registry
from turnfold_engine.views.match_view import match_summary, status_of
from turnfold_service.errors import (
    DamagedLog,
    HistoryLost,
    MatchNotFound,
    NewerRelease,
    StoreUnavailable,
)
from turnfold_service.store.head import Head, HeadCache, next_head
from turnfold_service.store.keys import Keys, job_name
from turnfold_service.store.listings import indexes_of, position_of
from turnfold_service.store.notices import notice
from turnfold_service.store.queues import queue_of
from turnfold_service.store.redis.connection import Connection
from turnfold_service.store.redis.scripts import Script

ENTRIES_PER_READ = 256
APPEND = Script("append")

logger = logging.getLogger(__name__)


class Appended(IntEnum):
    """True if the events are in the log."""

    NO = 0
    NOW = 1
    BEFORE = 2


@dataclass(frozen=True)
class Lease:
    """Hands the next job to the worker that answered this one, if it is for the same seat."""

    seat: int
    name: str
    duration_ms: int


class Log:
    def __init__(
        self, connection: Connection, keys: Keys, games: Registry, origin: str, cache_size: int
    ) -> None:
        self._connection = connection
        self._keys = keys
        self._games = games
        self._origin = origin
        self.cache = HeadCache(cache_size)

    async def exists(self, match_id: str) -> bool:
        return bool(await self._connection.call("EXISTS", self._keys.of(match_id).stream(match_id)))

    async def load(self, match_id: str) -> Match:
        """The match as it stands."""
        return (await self.load_head(match_id)).match

    async def load_head(self, match_id: str) -> Head:
        head = self.cache.get(match_id)
        try:
            async for match in self.read(match_id, after=head.match if head else None):
                head = next_head(head, match)
        except HistoryLost:
            self.cache.forget(match_id)
            return await self.load_head(match_id)
        assert head is not None
        self.cache.put(head)
        return head

    async def read(self, match_id: str, after: Match | None = None) -> AsyncIterator[Match]:
        """The match after each stored event that follows `after`, or from the first."""
        match, partition = after, self._keys.of(match_id)
        stream = partition.stream(match_id)
        while True:
            # From the last event that we have, to see that the stream still has it.
            first = f"{match.seq}-0" if match else "-"
            entries = await self._connection.call(
                "XRANGE", stream, first, "+", "COUNT", ENTRIES_PER_READ, touch_key=partition.touch
            )
            if match is None and not entries:
                raise not_found(match_id)
            if match and not (entries and fields_of(entries[0]).get(b"hash") == match.hash):
                raise history_lost(match.seq)
            for entry in entries[1:] if match else entries:
                match = self._fold(match_id, match, fields_of(entry))
                yield match
            if len(entries) < ENTRIES_PER_READ:
                return

    async def earlier(self, head: Match, seq: int) -> Match:
        """The match after one of the events up to `head`."""
        if seq == head.seq:
            return head
        async for match in self.read(head.id):
            if match.seq == seq:
                return match
        raise history_lost(seq)

    async def outcome_of(self, match_id: str, seq: int) -> Match:
        """The match after an event, and after any start or end that was appended with it."""
        outcome = None
        async for match in self.read(match_id):
            if match.seq > seq and not match.is_automatic:
                break
            outcome = match
        if outcome is None or outcome.seq < seq:
            raise StoreUnavailable("the store has just failed over; retry")
        return outcome

    async def append(
        self, head: Match | None, matches: Sequence[Match], lease: Lease | None = None
    ) -> Appended:
        """Store each match's event, unless the stream has moved on from `head`."""
        appended = await self._write(head, matches, matches[-1], lease)
        if appended:
            self.cache.advance(head, matches)
        return appended

    async def restore_derived(self, head: Match) -> None:
        """Put its job, its deadline and its listing right, unless the match has moved on."""
        await self._write(head, (), head, None)

    async def head_hashes(self, match_ids: Sequence[str]) -> list[bytes | None]:
        async def head_hash(match_id: str) -> bytes | None:
            stream = self._keys.of(match_id).stream(match_id)
            head = await self._connection.call("XREVRANGE", stream, "+", "-", "COUNT", 1)
            return fields_of(head[0]).get(b"hash") if head else None

        return await asyncio.gather(*map(head_hash, match_ids))

    async def _write(
        self, head: Match | None, matches: Sequence[Match], last: Match, lease: Lease | None
    ) -> Appended:
        match_id = last.id
        partition = self._keys.of(match_id)
        old_queue, new_queue = queue_of(head) if head and matches else "", queue_of(last)
        lease = lease if lease and lease.seat == last.to_move else None
        if deadline_ms := last.deadline_ms:
            timers = partition.clocks, partition.activity
        else:
            timers = partition.activity, partition.clocks
        keys = [partition.stream(match_id), *timers, partition.leases, partition.queue_names]
        keys += partition.jobs(old_queue), partition.jobs(new_queue)
        listing: tuple[str, bytes] = ("", b"")
        if not (head and matches) or head.seats is not last.seats or last.is_over:
            keys += indexes_of(partition, last.created, first=status_of(last))
            listing = position_of(last.created), match_summary(last).SerializeToString()
        arguments = (
            *((head.seq, head.hash, b"") if head else (0, b"", last.seed)),
            match_id,
            "" if last.is_over else deadline_ms or last.event.time_ms,
            job_name(match_id, head.seq) if head and old_queue else "",
            job_name(match_id, last.seq) if new_queue else "",
            new_queue,
            *((lease.name, lease.duration_ms) if lease else ("", 0)),
            *listing,
            *[field for match in matches for field in (match.event_json, match.hash)],
        )
        news = notice(match_id, last.hash, "" if lease else new_queue, self._origin)
        return Appended(
            await self._connection.run(
                APPEND, keys, arguments, touch_key=partition.touch, notice=news
            )
        )

    def _fold(self, match_id: str, before: Match | None, entry: dict[bytes, bytes]) -> Match:
        try:
            event = decode_event(entry[b"event"])
            after = fold(before, event) if before else begin(self._games, event, entry[b"seed"])
            if after.hash != entry[b"hash"] or after.id != match_id:
                raise BadEvent("the event does not match its hash")
        except (BadEvent, KeyError, msgspec.DecodeError) as error:
            if isinstance(error, msgspec.ValidationError) and _is_intact(before, entry):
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
