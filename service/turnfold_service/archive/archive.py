"""Finished matches that have left Redis: a record in a bucket, and a stub in their place."""

import logging
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import contextmanager

import msgspec
from lru import LRU

from turnfold.v1.match_pb2 import MATCH_STATUS_FINISHED
from turnfold_engine.match.events import Ended, decode_event
from turnfold_engine.match.match import Match
from turnfold_service.archive.buckets import Bucket, open_bucket
from turnfold_service.archive.mark import ArchiveMark, read_mark, write_mark
from turnfold_service.auth.principal import Principal
from turnfold_service.errors import (
    ArchiveUnavailable,
    DamagedLog,
    NotAllowed,
    TokenRequired,
    WrongToken,
)
from turnfold_service.feed.listings import Place, indexes_of, position_of
from turnfold_service.log.append import Plan
from turnfold_service.log.people import PeopleStore
from turnfold_service.log.reader import Entries
from turnfold_service.redis.connection import command_request, script_request, write_request
from turnfold_service.redis.scripts import Script
from turnfold_service.schema.database import Database
from turnfold_service.schema.keys import Partition

# A replay reads its match again for each step.
CACHED_RECORDS = 256
READER_BYTES = 8
# A match that is gone leaves this in place of a stub, so that its ID is not used again.
# No stub begins so. If the match went into a file, its last hash follows.
TOMBSTONE = b"-"
BATCHES = "batches"
NO_ARCHIVE = "the match is archived, and this server has no --archive"
RETIRE = Script(__file__, "retire")
CLAIM_FINISHED = Script(__file__, "claim_finished")
BACKLOG = Script(__file__, "backlog")

logger = logging.getLogger(__name__)


class Stub(msgspec.Struct, array_like=True, frozen=True):
    """What Redis keeps in place of an archived match's stream."""

    hash: bytes
    """The last event's hash, which vouches for the whole record."""
    time_ms: int
    game: str
    readers: list[bytes]
    """The start of the hash of each token that may read the match, if it is private."""

    def place(self, match_id: str) -> Place:
        return Place(match_id, self.game, bool(self.readers), self.time_ms)


class StoredLine(msgspec.Struct):
    """One line of a record, with its event left unparsed."""

    event: msgspec.Raw = msgspec.Raw()
    hash: str = ""


class Archive:
    """Reads and writes the archive's records, and what they leave in Redis."""

    def __init__(self, database: Database, people: PeopleStore) -> None:
        self._connection = database.connection
        self._keys = database.keys
        self._memory = database.memory
        self._people = people
        self._bucket: Bucket | None = None
        self._archive_id = ""
        self._cache: LRU[bytes, Entries] = LRU(CACHED_RECORDS)

    def plan_archiving(self, plan: Plan) -> None:
        if plan.after.is_over:
            plan.schedule(plan.partition.finished, plan.after.id)

    async def remembered(self) -> tuple[str, str]:
        """Return the ID and the last location of the store's archive, or empty strings."""
        archive_id, _, location = (await self._memory.recall("archive")).partition(" ")
        return archive_id, location

    async def remember(self, bucket: Bucket, mark: ArchiveMark) -> None:
        await self._memory.replace("archive", f"{mark.archive_id} {bucket.location}")

    async def match_ids(self) -> AsyncIterator[str]:
        """Give the ID of each match that is served from the archive."""
        for partition in self._keys.partitions:
            async for match_id, stub in self._connection.ungated.scan_fields(partition.stubs):
                if not stub.startswith(TOMBSTONE):
                    yield match_id.decode()

    async def holds(self, match_id: str) -> bool:
        return await self.stub_of(match_id) is not None

    def use(self, bucket: Bucket | None, archive_id: str = "") -> None:
        self._bucket, self._archive_id = bucket, archive_id

    async def use_remembered(self, location: str = "") -> None:
        """Read from the store's archive, at that place or else where its servers have it."""
        archive_id, known = await self.remembered()
        self.use(open_bucket(location or known) if location or known else None, archive_id)

    async def batches(self) -> int:
        """Return how many batches of matches this store has begun to move to an archive."""
        mark = self._keys.partitions[0].mark
        return int(await self._connection.ungated.call("HGET", mark, BATCHES) or 0)

    async def count_batch(self) -> None:
        """Count one in the store and then in the archive, which so outdates any earlier backup."""
        first = self._keys.partitions[0]
        with self._reaching() as bucket:
            mark = await self._own_mark(bucket)
            count = write_request("HINCRBY", first.mark, BATCHES, 1, wait_key=first.wait_key)
            batches = await self._connection.send(count)
            await write_mark(bucket, msgspec.structs.replace(mark, batches=batches))

    async def record_of(self, match_id: str) -> bytes:
        """Return the file of a match that has been archived."""
        with self._reaching() as bucket:
            if (data := await bucket.get(record_name(match_id))) is None:
                await self._own_mark(bucket)
                logger.error("the archive has lost %s; restore that file", record_name(match_id))
                raise DamagedLog(f"the archive has lost the record of match {match_id}")
        return data

    async def stub_of(self, match_id: str) -> Stub | None:
        return stub_in(await self._left_of(match_id))

    async def has_left(self, match_id: str) -> bool:
        """Return whether the store knows the match to have been archived or deleted."""
        return bool(await self._left_of(match_id))

    async def has_tombstone(self, match_id: str) -> bool:
        return (await self._left_of(match_id)).startswith(TOMBSTONE)

    async def mark_deleted(self, match_id: str) -> None:
        await self._connection.call("HSETNX", self._keys.of(match_id).stubs, match_id, TOMBSTONE)

    async def unmark_deleted(self, match_id: str) -> None:
        """Remove a deleted match's tombstone, so that an import can put the match back."""
        if await self._left_of(match_id) == TOMBSTONE:
            await self._connection.call("HDEL", self._keys.of(match_id).stubs, match_id)

    async def finished_here_ms(self, match_id: str) -> int:
        """Return when the match ended in this store or was imported, or 0 if that is not known."""
        score = await self._connection.call("ZSCORE", self._keys.of(match_id).finished, match_id)
        return int(float(score or 0))

    async def entries_from(
        self, match_id: str, first: Match | None, caller: Principal | None
    ) -> Entries:
        """Return the entries from that event on. The fold checks each against its hash."""
        if (stub := await self.stub_of(match_id)) is None:
            return ()
        if first and first.hash == stub.hash:
            return [{b"hash": stub.hash}]
        if (entries := self._cache.get(stub.hash)) is None:
            if caller and stub.readers:
                await self._check_reader(match_id, stub, caller)
            data = await self.record_of(match_id)
            entries = self._cache[stub.hash] = entries_in(match_id, data, stub.hash)
        return entries[first.seq - 1 if first else 0 :]

    async def with_finished(self, partitions: Sequence[Partition]) -> list[Partition]:
        """Return the partitions in which a match waits for the archive."""
        requests = [command_request("EXISTS", one.finished) for one in partitions]
        answers = await self._connection.send_each(requests)
        return [one for one, answer in zip(partitions, answers, strict=True) if answer == 1]

    async def claim_finished(
        self, partition: Partition, after_ms: int, retry_ms: int, limit: int
    ) -> list[str]:
        found = await self._connection.run(
            CLAIM_FINISHED, [partition.finished], (after_ms, retry_ms, limit)
        )
        return [match_id.decode() for match_id in found]

    async def count_due(self, after_ms: int, retry_ms: int) -> int:
        requests = [
            script_request(BACKLOG, [partition.finished], (after_ms, retry_ms))
            for partition in self._keys.partitions
        ]
        return sum(await self._connection.send_all(requests))

    async def unclaim(self, match_id: str) -> None:
        """Stop trying to archive a match that turns out to be unfinished, or gone."""
        await self._connection.call("ZREM", self._keys.of(match_id).finished, match_id)

    async def copy(self, history: Sequence[Match], record: bytes) -> None:
        """Return once the bucket has given every event back. It never replaces a file."""
        last = history[-1]
        with self._reaching() as bucket:
            await bucket.create(record_name(last.id), record)
            if (stored := await bucket.get(record_name(last.id))) is None:
                raise OSError("it does not give back what was written to it")
            # A network drive may have been unmounted meanwhile, and the file be on the local disk.
            await self._own_mark(bucket)
        found = [(one[b"event"], one[b"hash"]) for one in entries_in(last.id, stored, last.hash)]
        if found != [(match.event_json, match.hash) for match in history]:
            raise _damaged(last.id)

    async def retire(self, last: Match, *, is_served: bool = True) -> bool:
        """Remove a match's stream, once there is a copy. False if it was gone, or had changed."""
        created, partition = last.created, self._keys.of(last.id)
        keys = [partition.stream(last.id), partition.stubs, partition.finished]
        keys += indexes_of(partition, created, first=MATCH_STATUS_FINISHED)[:1]
        left = (
            (encoded_stub(last), "") if is_served else (TOMBSTONE + last.hash, position_of(created))
        )
        arguments = (last.id, last.hash, *left)
        return bool(
            await self._connection.run(RETIRE, keys, arguments, wait_key=partition.wait_key)
        )

    async def delete_copy(self, match_id: str) -> None:
        if self._bucket:
            with self._reaching() as bucket:
                await self._own_mark(bucket)
                await bucket.delete(record_name(match_id))
        elif await self.stub_of(match_id):
            raise ArchiveUnavailable(NO_ARCHIVE)

    async def _own_mark(self, bucket: Bucket) -> ArchiveMark:
        """Return the archive's mark. Without it the archive is away, as an unmounted drive is."""
        if (mark := await read_mark(bucket)) is None or mark.archive_id != self._archive_id:
            raise OSError(f"{bucket.location} is not this store's archive, or is not mounted")
        return mark

    async def _left_of(self, match_id: str) -> bytes:
        return await self._connection.call("HGET", self._keys.of(match_id).stubs, match_id) or b""

    async def _check_reader(self, match_id: str, stub: Stub, caller: Principal) -> None:
        """Refuse a stranger before the record is fetched.

        The handler still authorises the caller.
        """
        hashes = caller.token_hash, caller.invitation_hash
        if caller.roles or any(_reader(one) in stub.readers for one in hashes):
            return
        if not any(hashes):
            raise TokenRequired("this match is private; send a seat's token or the invitation")
        persons = (await self._people.read(match_id)).by_pseudonym.values()
        if caller.player and any(one.player_id == caller.player.id for one in persons):
            return
        if caller.player and not caller.invitation_hash:
            raise NotAllowed("this match is private; send its invitation beside your token")
        raise WrongToken("the token is not one of this match's")

    @contextmanager
    def _reaching(self) -> Iterator[Bucket]:
        if self._bucket is None:
            raise ArchiveUnavailable(NO_ARCHIVE)
        try:
            yield self._bucket
        except OSError as error:
            logger.warning("the archive failed: %s", error)
            raise ArchiveUnavailable("the archive is away; try again later") from None


def record_name(match_id: str) -> str:
    return f"{match_id}.jsonl"


def stub_in(left: bytes) -> Stub | None:
    """Return the stub, if that is what a match has left in Redis."""
    is_stub = left and not left.startswith(TOMBSTONE)
    return msgspec.msgpack.decode(left, type=Stub) if is_stub else None


def encoded_stub(last: Match) -> bytes:
    created = last.created
    hashes = [created.invitation_hash, created.creator_hash]
    hashes += [seat.token_hash for seat in last.seats]
    hashes += [seat.reserved_hash for seat in created.seats]
    readers = [_reader(one) for one in hashes if one and created.private]
    return msgspec.msgpack.encode(Stub(last.hash, created.time_ms, created.game, readers))


def _reader(token_hash: str) -> bytes:
    return bytes.fromhex(token_hash)[:READER_BYTES]


def entries_in(match_id: str, record: bytes, last_hash: bytes) -> Entries:
    """Return a record's events as the stream held them, with their fields in the same order."""
    try:
        lines = msgspec.json.Decoder(StoredLine).decode_lines(record)
        entries = [
            {b"hash": bytes.fromhex(line.hash), b"event": bytes(line.event)}
            for line in lines
            if line.hash
        ]
        ended = decode_event(entries[-1][b"event"])
    except (ValueError, IndexError):
        raise _damaged(match_id) from None
    if entries[-1][b"hash"] != last_hash or not isinstance(ended, Ended):
        raise _damaged(match_id)
    entries[0][b"seed"] = bytes.fromhex(ended.seed)
    return entries


def _damaged(match_id: str) -> DamagedLog:
    return DamagedLog(
        f"the archive's {record_name(match_id)} is damaged, or is not this match's record"
    )
