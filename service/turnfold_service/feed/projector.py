"""Applies the outboxes to the players' lists and the feed, at least once.

Any server may project any partition. The lists take an entry only if it is newer than what they
have, and the feed takes a batch only with its checkpoint, so two that race do no harm. But
they do the work twice, so a round that can wait first leases its partitions.
"""

import logging
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from turnfold.v1.match_pb2 import MatchSummary
from turnfold_engine.rules.errors import RequestError
from turnfold_service.errors import MatchNotFound, StoreError
from turnfold_service.feed.listings import indexes_of, member_of, place_in, place_of
from turnfold_service.feed.player_lists import Update, apply_request, updates_for
from turnfold_service.feed.reader import SETTLED_AFTER_MS, Retention
from turnfold_service.log.append import Appender
from turnfold_service.log.outbox import StoredEntry, checksum, read_entry
from turnfold_service.log.reader import Log
from turnfold_service.redis.clock import now_ms
from turnfold_service.redis.connection import Request, command_request, script_request
from turnfold_service.redis.scripts import Script
from turnfold_service.schema.database import Database
from turnfold_service.schema.keys import FeedShard, Partition

APPEND = Script(__file__, "feed_append")
LEASE = Script(__file__, "feed_lease")
LAG = Script(__file__, "lag")
LEASE_MS = 2_000
ENTRIES_PER_ROUND = 200
# ElastiCache Serverless takes 3,999 arguments in a command. An update needs at most 14 of them,
# an entry 9, and a partition 5.
UPDATES_PER_COMMAND = 250
ENTRIES_PER_COMMAND = 280
# An outbox is kept well behind the checkpoint, which a failover of the feed's shard can move back.
OUTBOX_KEEP_MS = 5 * SETTLED_AFTER_MS

logger = logging.getLogger(__name__)


@dataclass(slots=True)
class Batch:
    """One partition's part in a round."""

    partition: Partition
    checkpoint: bytes = b""
    """The ID and the checksum of the last entry that the feed has."""
    next_checkpoint: bytes = b""
    entries: Sequence[StoredEntry] = ()
    has_more: bool = False
    is_leased: bool = False
    is_busy: bool = False
    """Whether another server has the lease, so that nothing was done."""
    error: StoreError | None = None

    @property
    def checkpoint_id(self) -> bytes:
        return self.checkpoint.partition(b" ")[0]

    @property
    def checkpoint_ms(self) -> int:
        return int(self.checkpoint.partition(b"-")[0])


class Projector:
    """Applies the outboxes of some partitions, in rounds."""

    def __init__(
        self, database: Database, log: Log, appender: Appender, retention: Retention
    ) -> None:
        self._connection = database.connection
        self._keys = database.keys
        self._log = log
        self._appender = appender
        self._retention = retention
        self._last_seen: dict[Partition, bytes] = {}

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
                if batch.has_more and batch.entries[0].entry_id[0] <= started_ms
            ]

    async def project(
        self, partitions: Collection[Partition], unless_busy: Collection[Partition] = ()
    ) -> list[Batch]:
        """Run one round. A node that is away holds up only the batches that need it."""
        batches = [Batch(one) for one in partitions]
        batches += [Batch(one, is_leased=True) for one in unless_busy]
        for step in (self._read_checkpoints, self._read_outboxes, self._update_lists, self._commit):
            await step([batch for batch in batches if not (batch.error or batch.is_busy)])
        return batches

    async def unattended(self, partitions: Collection[Partition]) -> list[Partition]:
        """Return the partitions that no server has projected since this one last asked."""
        batches = [Batch(partition) for partition in partitions]
        await self._read_checkpoints(batches)
        before, now = self._last_seen, {one.partition: one.checkpoint for one in batches}
        self._last_seen = before | now
        return [one for one, checkpoint in now.items() if before.get(one, checkpoint) == checkpoint]

    async def lag_ms(self) -> int:
        """Return the age of the oldest entry that has yet to be applied."""
        batches = [Batch(partition) for partition in self._keys.partitions]
        await self._read_checkpoints(batches)
        if error := next((batch.error for batch in batches if batch.error), None):
            raise error
        requests = [
            script_request(LAG, [one.partition.outbox], (b"(" + (one.checkpoint_id or b"0"),))
            for one in batches
        ]
        return int(max(await self._connection.send_all(requests)))

    async def trim(self, partitions: Collection[Partition]) -> None:
        """Trim the outboxes and the feed, which must shrink even when nothing is appended."""
        batches = [Batch(partition) for partition in partitions]
        await self._read_checkpoints(batches)
        feed_from_ms = now_ms() - self._retention.keep_ms - SETTLED_AFTER_MS
        requests = [
            command_request("XTRIM", shard.stream, "MINID", "~", feed_from_ms)
            for shard in self._by_shard(batches)
        ]
        for batch in batches:
            if batch.checkpoint:
                from_ms = min(batch.checkpoint_ms, now_ms() - OUTBOX_KEEP_MS)
                requests.append(command_request("XTRIM", batch.partition.outbox, "MINID", from_ms))
        await self._connection.send_each(requests)

    async def _read_checkpoints(self, batches: Sequence[Batch]) -> None:
        plain = self._by_shard([batch for batch in batches if not batch.is_leased])
        leased = self._by_shard([batch for batch in batches if batch.is_leased])
        requests = [
            command_request("HMGET", shard.checkpoints, *_numbers(some))
            for shard, some in plain.items()
        ]
        requests += [
            script_request(LEASE, [shard.checkpoints, shard.leases], (LEASE_MS, *_numbers(some)))
            for shard, some in leased.items()
        ]
        for some, checkpoints in await self._send([*plain.values(), *leased.values()], requests):
            for batch, checkpoint in zip(some, checkpoints, strict=True):
                batch.checkpoint, batch.is_busy = checkpoint or b"", checkpoint == 0

    async def _read_outboxes(self, batches: Sequence[Batch]) -> None:
        requests = [_outbox_from(one.partition, one.checkpoint_id) for one in batches]
        for (batch,), stored in await self._send([[batch] for batch in batches], requests):
            is_intact = bool(stored) and _checkpoint_after(stored[0]) == batch.checkpoint
            try:
                if batch.checkpoint and not is_intact:
                    stored = await self._rewind(batch)
            except StoreError as error:
                batch.error = error
                continue
            batch.has_more = len(stored) == ENTRIES_PER_ROUND
            if new := stored[1:] if is_intact else stored:
                batch.entries = list(map(read_entry, new))
                batch.next_checkpoint = _checkpoint_after(new[-1])

    async def _rewind(self, batch: Batch) -> Any:
        """Gives the entries from well before the checkpoint."""
        partition, since_ms = batch.partition, batch.checkpoint_ms - SETTLED_AFTER_MS
        logger.warning("outbox %d has lost entries; rewinding its feed", partition.number)
        await self._repair(partition, since_ms)
        if not (stored := await self._connection.send(_outbox_from(partition, b"%d" % since_ms))):
            checkpoints = self._keys.feed_shard_of(partition).checkpoints
            await self._connection.call("HDEL", checkpoints, partition.number)
        return stored

    async def _repair(self, partition: Partition, since_ms: int) -> None:
        """Announce anew each match whose events the feed may have told of before they were lost."""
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
                    await self._appender.restore_derived(
                        await self._log.load(match_id), announce=True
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
            for entry in batch.entries:
                for update in updates_for(entry):
                    updates[home := self._keys.of(update[0])].append(update)
                    sources[home].append(batch)
        retention = self._retention.for_a_player()
        # A partition's next command waits for its last, since a list skips an update that is late.
        while sent := {home: some[:UPDATES_PER_COMMAND] for home, some in updates.items() if some}:
            requests = [apply_request(home, some, retention) for home, some in sent.items()]
            answers = await self._connection.send_each(requests)
            for home, of_erased in zip(sent, answers, strict=True):
                del updates[home][:UPDATES_PER_COMMAND]
                try:
                    if isinstance(of_erased, StoreError):
                        raise of_erased
                    for number in of_erased:
                        await self._erase_late(sent[home][number])
                except StoreError as error:
                    del updates[home]
                    for batch in sources[home]:
                        batch.error = error

    async def _erase_late(self, update: Update) -> None:
        """Erase a player from a match that was not yet in their lists when they were erased."""
        digest, match_id = update[0], place_in(update[1].encode()).match_id
        if await self._log.people.erase(match_id, digest):
            await self._log.people.announce_change([match_id])

    async def _commit(self, batches: Sequence[Batch]) -> None:
        by_shard = self._by_shard([batch for batch in batches if batch.entries])
        leased = self._by_shard([batch for batch in batches if batch.is_leased])
        commits = [(shard, few) for shard, some in by_shard.items() for few in _in_commands(some)]
        requests = [self._commit_request(shard, few) for shard, few in commits]
        requests += [
            command_request("HDEL", shard.leases, *_numbers(some)) for shard, some in leased.items()
        ]
        groups = [*[few for _, few in commits], *[[] for _ in leased]]
        for some, skipped in await self._send(groups, requests):
            for batch in some:
                batch.has_more |= batch.partition.number in skipped

    def _commit_request(self, shard: FeedShard, batches: Sequence[Batch]) -> Request:
        keys = [shard.stream, shard.checkpoints]
        arguments: list[str | bytes | int] = [self._retention.keep_ms]
        for batch in batches:
            listed = [
                one for one in batch.entries if self._keys.has_many_partitions and one.relists
            ]
            arguments += batch.partition.number, batch.checkpoint, batch.next_checkpoint
            arguments += len(batch.entries), len(listed)
            for entry in batch.entries:
                arguments += entry.kinds, entry.encoded_summary, entry.hash
            for entry in listed:
                status = 0 if entry.is_deletion else entry.summary.status
                arguments += len(keys), member_of(place_of(entry.summary)), status
                keys += indexes_of(shard, place_of(entry.summary))
        return script_request(APPEND, keys, tuple(arguments), shard.wait_key)

    def _by_shard(self, batches: Sequence[Batch]) -> dict[FeedShard, list[Batch]]:
        by_shard = defaultdict(list)
        for batch in batches:
            by_shard[self._keys.feed_shard_of(batch.partition)].append(batch)
        return by_shard

    async def _send(
        self, groups: Iterable[Sequence[Batch]], requests: Sequence[Request]
    ) -> list[tuple[Sequence[Batch], Any]]:
        """Send one request for each group. Return those that were answered, and mark the others."""
        answered = []
        for group, answer in zip(groups, await self._connection.send_each(requests), strict=True):
            if isinstance(answer, StoreError):
                for batch in group:
                    batch.error = answer
            else:
                answered.append((group, answer))
        return answered


def _in_commands(batches: Sequence[Batch]) -> list[list[Batch]]:
    """Group the batches so that each group fits in one command."""
    groups, room = list[list[Batch]](), 0
    for batch in batches:
        if len(batch.entries) > room:
            groups.append([])
            room = ENTRIES_PER_COMMAND
        groups[-1].append(batch)
        room -= len(batch.entries)
    return groups


def _numbers(batches: Sequence[Batch]) -> list[int]:
    return [batch.partition.number for batch in batches]


def _outbox_from(partition: Partition, first: bytes) -> Request:
    bounds = first or b"-", "+", "COUNT", ENTRIES_PER_ROUND
    return command_request("XRANGE", partition.outbox, *bounds, wait_key=partition.wait_key)


def _checkpoint_after(stored: Any) -> bytes:
    return b"%b %d" % (stored[0], checksum(stored))
