"""Applies the outboxes to the players' lists and the feed, at least once.

Any server may project any partition. The lists take an entry only if it is newer than what they
have, and the feed takes a batch only with its checkpoint, so two that race do no harm.
"""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Awaitable, Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Any

from turnfold.v1.match_pb2 import MatchSummary
from turnfold_engine.rules.errors import RequestError
from turnfold_service.clock import now_ms
from turnfold_service.errors import MatchNotFound, StoreError
from turnfold_service.store.feed import SETTLED_AFTER_MS, Retention
from turnfold_service.store.keys import FeedShard, Partition
from turnfold_service.store.notices import FEED_TOPIC, notice
from turnfold_service.store.outbox import checksum, parse_id, read_entry
from turnfold_service.store.players import Update
from turnfold_service.store.redis.scripts import Script
from turnfold_service.store.store import Store

APPEND = Script("feed_append")
ENTRIES_PER_ROUND = 200
# Well behind the checkpoint, which a failover of the feed's shard can move back.
OUTBOX_KEEP_MS = 5 * SETTLED_AFTER_MS

logger = logging.getLogger(__name__)


@dataclass
class Batch:
    """One partition's part in a round."""

    partition: Partition
    checkpoint: bytes = b""
    """The ID and the checksum of the last entry that the feed has."""
    entries: Sequence[Any] = ()
    has_more: bool = False
    error: StoreError | None = None


class Projector:
    def __init__(self, store: Store, retention: Retention) -> None:
        self._store = store
        self._connection = store.connection
        self._keys = store.keys
        self._retention = retention

    async def project_all(self) -> None:
        """Return once every entry that is there now has been applied."""
        partitions, started_ms = self._keys.partitions, now_ms()
        while partitions:
            batches = await self.project(partitions)
            if error := next((batch.error for batch in batches if batch.error), None):
                raise error
            partitions = [
                batch.partition
                for batch in batches
                if batch.has_more and parse_id(batch.entries[0][0])[0] <= started_ms
            ]

    async def project(self, partitions: Collection[Partition]) -> list[Batch]:
        """One round. A node that is away holds up only the batches that need it."""
        batches = [Batch(partition) for partition in partitions]
        by_shard = defaultdict(list)
        for batch in batches:
            by_shard[self._keys.feed_shard_of(batch.partition)].append(batch)
        await asyncio.gather(
            *(_noting_failure(pair[1], self._read, *pair) for pair in by_shard.items())
        )
        await self._update_lists([batch for batch in batches if not batch.error])
        await asyncio.gather(
            *(_noting_failure(pair[1], self._commit, *pair) for pair in by_shard.items())
        )
        return batches

    async def trim(self, partition: Partition) -> None:
        """An outbox grows only by appends, but must shrink without them too. So must the feed."""
        shard = self._keys.feed_shard_of(partition)
        if checkpoint := await self._connection.call("HGET", shard.checkpoints, partition.number):
            oldest_ms = min(parse_id(checkpoint.split()[0])[0], now_ms() - OUTBOX_KEEP_MS)
            await self._connection.call("XTRIM", partition.outbox, "MINID", oldest_ms)
            await self._connection.call(
                "XTRIM",
                shard.stream,
                "MINID",
                "~",
                now_ms() - self._retention.keep_ms - SETTLED_AFTER_MS,
            )

    async def _read(self, shard: FeedShard, batches: Sequence[Batch]) -> None:
        numbers = [batch.partition.number for batch in batches]
        checkpoints = await self._connection.call("HMGET", shard.checkpoints, *numbers)
        for batch, checkpoint in zip(batches, checkpoints, strict=True):
            batch.checkpoint = checkpoint or b""
        await asyncio.gather(
            *(_noting_failure([batch], self._read_outbox, batch) for batch in batches)
        )

    async def _read_outbox(self, batch: Batch) -> None:
        last_id = batch.checkpoint.partition(b" ")[0]
        entries = await self._outbox_from(batch.partition, last_id or b"-")
        if last_id and not (entries and _checkpoint_after(entries[0]) == batch.checkpoint):
            since_ms = parse_id(last_id)[0] - SETTLED_AFTER_MS
            logger.warning("outbox %d has lost entries; rewinding its feed", batch.partition.number)
            await self._repair(batch.partition, since_ms)
            entries, last_id = await self._outbox_from(batch.partition, b"%d" % since_ms), b""
            if not entries:
                await self._connection.call(
                    "HDEL",
                    self._keys.feed_shard_of(batch.partition).checkpoints,
                    batch.partition.number,
                )
        batch.entries, batch.has_more = (
            entries[1:] if last_id else entries,
            len(entries) == ENTRIES_PER_ROUND,
        )

    async def _outbox_from(self, partition: Partition, first: bytes) -> Sequence[Any]:
        entries: Sequence[Any] = await self._connection.call(
            "XRANGE",
            partition.outbox,
            first,
            "+",
            "COUNT",
            ENTRIES_PER_ROUND,
            touch_key=partition.touch,
        )
        return entries

    async def _repair(self, partition: Partition, since_ms: int) -> None:
        """The feed may have told of lost events, so announce those matches as they stand."""
        stream, first, match_ids = (
            self._keys.feed_shard_of(partition).stream,
            b"%d" % since_ms,
            set[str](),
        )
        while page := await self._connection.call("XRANGE", stream, first, "+", "COUNT", 1_000):
            match_ids.update(MatchSummary.FromString(fields[3]).match_id for _, fields in page)
            first = b"(" + page[-1][0]
        for match_id in match_ids:
            if self._keys.of(match_id) is partition:
                try:
                    await self._store.appender.restore_derived(
                        await self._store.log.load(match_id), announce=True
                    )
                except StoreError:
                    raise
                except RequestError as error:
                    if not isinstance(error, MatchNotFound):
                        logger.warning("passed over match %s: %s", match_id, error)

    async def _update_lists(self, batches: Sequence[Batch]) -> None:
        updates: dict[Partition, list[Update]] = defaultdict(list)
        sources: dict[Partition, list[Batch]] = defaultdict(list)
        for batch in batches:
            for stored in batch.entries:
                if (entry := read_entry(stored)).players:
                    entry_id, summary = parse_id(stored[0]), MatchSummary.FromString(entry.summary)
                    for digest, seat in entry.seats_by_player.items():
                        updates[home := self._keys.of(digest)].append(
                            Update(digest, seat, entry_id, entry, summary)
                        )
                        sources[home].append(batch)
        await asyncio.gather(
            *(_noting_failure(sources[home], self._apply, home, updates[home]) for home in updates)
        )

    async def _apply(self, home: Partition, updates: Sequence[Update]) -> None:
        store = self._store
        # These raced with their player's erasure, which went by lists that did not have them yet.
        for late in await store.players.apply(home, updates, self._retention.for_a_player()):
            if await store.people.erase(late.summary.match_id, late.digest):
                await store.players.announce_erasure(late.digest, [late.summary.match_id])

    async def _commit(self, shard: FeedShard, batches: Sequence[Batch]) -> None:
        batches = [batch for batch in batches if batch.entries and not batch.error]
        arguments: list[bytes | int] = [self._retention.keep_ms]
        for batch in batches:
            events = [
                (bytes([kind]), entry.summary)
                for entry in map(read_entry, batch.entries)
                for kind in entry.kinds
            ]
            arguments += (
                batch.partition.number,
                batch.checkpoint,
                _checkpoint_after(batch.entries[-1]),
                len(events),
            )
            arguments += [part for event in events for part in event]
        if batches:
            skipped = await self._connection.run(
                APPEND,
                [shard.stream, shard.checkpoints],
                tuple(arguments),
                touch_key=shard.touch,
                notice=notice(FEED_TOPIC),
            )
            for batch in batches:
                batch.has_more |= batch.partition.number in skipped


def _checkpoint_after(stored: Any) -> bytes:
    return b"%b %d" % (stored[0], checksum(stored))


async def _noting_failure(
    batches: Sequence[Batch], step: Callable[..., Awaitable[None]], *arguments: object
) -> None:
    try:
        await step(*arguments)
    except StoreError as error:
        for batch in batches:
            batch.error = error
