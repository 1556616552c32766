"""Reads and appends matches. The stream is the truth; the cache only saves folding."""

import logging
from collections import OrderedDict
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import msgspec

from turnfold_engine.events import decode_event
from turnfold_engine.match import Match, begin, fold
from turnfold_engine.refusals import BadEvent, Reason, Refusal
from turnfold_engine.registry import Registry
from turnfold_service.store.connection import Connection, redis_errors
from turnfold_service.store.keys import WAKE_CHANNEL, job_name
from turnfold_service.store.queues import queue_of
from turnfold_service.store.scripts import Script

CACHED_MATCHES = 5_000
ENTRIES_PER_READ = 256

logger = logging.getLogger(__name__)


class Appended(IntEnum):
    """True if the events are in the log."""

    NO = 0
    NOW = 1
    BEFORE = 2


@dataclass(frozen=True)
class Lease:
    """Hands the next job to the worker that answered this one."""

    name: str
    duration_ms: int


class Log:
    def __init__(
        self, connection: Connection, games: Registry, cached_matches: int = CACHED_MATCHES
    ) -> None:
        self._redis = connection.redis
        self._keys = connection.keys
        self._games = games
        self._cached_matches = cached_matches
        self._append = Script(self._redis, "append")
        self._cache: OrderedDict[str, Match] = OrderedDict()

    async def load(self, match_id: str) -> Match:
        """The match as it stands."""
        match = self._cache.get(match_id)
        try:
            async for newer in self.read(match_id, after=match):
                match = newer
        except Refusal as refusal:
            if refusal.reason is not Reason.HISTORY_LOST:
                raise
            self._cache.pop(match_id, None)
            return await self.load(match_id)
        assert match is not None
        self._remember(match)
        return match

    async def read(self, match_id: str, after: Match | None = None) -> AsyncIterator[Match]:
        """The match after each stored event that follows `after`, or from the first."""
        match = after
        while True:
            # From the last event that we have, to see that the stream still has it.
            first = f"{match.seq}-0" if match else "-"
            with redis_errors():
                entries: Any = await self._redis.xrange(
                    self._keys.stream(match_id), first, count=ENTRIES_PER_READ
                )
            if match is None and not entries:
                raise Refusal(Reason.MATCH_NOT_FOUND, f"there is no match {match_id}")
            if match and not (entries and entries[0][1].get(b"hash") == match.hash):
                raise history_lost(match.seq)
            for _, entry in entries[1:] if match else entries:
                match = self._fold(match_id, match, entry)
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
            if match.seq > seq and not match.follows_by_itself:
                break
            outcome = match
        if outcome is None or outcome.seq < seq:
            raise Refusal(Reason.STORE_UNAVAILABLE, "the store has just failed over; retry")
        return outcome

    async def append(
        self, head: Match | None, steps: Sequence[Match], lease: Lease | None = None
    ) -> Appended:
        """Store the steps, unless the match has moved on from `head`."""
        last = steps[-1]
        partition = self._keys.partition_of(last.id)
        old_queue, new_queue = queue_of(head) if head else "", queue_of(last)
        keys = [
            self._keys.stream(last.id),
            self._keys.leases(partition),
            self._keys.jobs(partition, old_queue),
            self._keys.jobs(partition, new_queue),
        ]
        arguments: list[int | str | bytes] = [
            *((head.seq, head.hash, b"") if head else (0, b"", last.seed)),
            job_name(head.id, head.seq) if head and old_queue else "",
            job_name(last.id, last.seq) if new_queue else "",
            *((lease.name, lease.duration_ms) if lease else ("", 0)),
            WAKE_CHANNEL,
            f"{last.id} {'' if lease else new_queue}",
            *(field for step in steps for field in (step.event_json, step.hash)),
        ]
        with redis_errors():
            appended = Appended(await self._append(keys, arguments))
        if appended:
            self._remember(last)
        return appended

    async def head_hashes(self, match_ids: Sequence[str]) -> list[bytes | None]:
        with redis_errors():
            pipeline = self._redis.pipeline(transaction=False)
            for match_id in match_ids:
                pipeline.xrevrange(self._keys.stream(match_id), count=1)
            return [head[0][1].get(b"hash") if head else None for head in await pipeline.execute()]

    def _fold(self, match_id: str, before: Match | None, entry: dict[bytes, bytes]) -> Match:
        try:
            event = decode_event(entry[b"event"])
            after = fold(before, event) if before else begin(self._games, event, entry[b"seed"])
            if after.hash != entry[b"hash"] or after.id != match_id:
                raise BadEvent("the event does not match its hash")
        except (BadEvent, KeyError, msgspec.DecodeError) as error:
            # The cause could name a hidden card, so not even the log gets it.
            message = f"event {before.seq + 1 if before else 1} of match {match_id} is damaged"
            logger.error("%s (%s)", message, type(error).__name__)
            raise Refusal(Reason.DAMAGED_LOG, message) from None
        return after

    def _remember(self, match: Match) -> None:
        self._cache[match.id] = match
        self._cache.move_to_end(match.id)
        if len(self._cache) > self._cached_matches:
            self._cache.popitem(last=False)


def history_lost(seq: int) -> Refusal:
    message = f"the log no longer has the event {seq} that you saw; watch again from 0"
    return Refusal(Reason.HISTORY_LOST, message)
