"""Makes a store from a backup, in a Redis that has no matches. No server takes it until the end.

The store gets a new ID, so servers and an archive that knew the old one wait for `accept-store`.
"""

import asyncio
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain
from pathlib import Path

from turnfold.v1.match_pb2 import MatchSummary
from turnfold.v1.match_service_pb2 import EVENT_KIND_ENDED
from turnfold_common.errors import SetupError
from turnfold_engine.rules.errors import GameUnavailable
from turnfold_engine.rules.registry import Registry
from turnfold_service.admin.rebuild import LONGEST_RETENTION, add_to_outbox
from turnfold_service.admin.report import Report
from turnfold_service.archive.archive import record_name, stub_in
from turnfold_service.archive.buckets import Bucket
from turnfold_service.archive.mark import ArchiveMark, offer_mark
from turnfold_service.backup import file
from turnfold_service.backup.checking import events_of, is_served
from turnfold_service.errors import DamagedLog
from turnfold_service.feed.listings import Place, member_of, place_of, position_of
from turnfold_service.feed.projector import Projector
from turnfold_service.log.people import decode_people
from turnfold_service.matches.pools import Pools
from turnfold_service.redis.connection import Connection, Request, command_request
from turnfold_service.schema import keys as names
from turnfold_service.schema.database import Database
from turnfold_service.schema.guard import FOR_A_COMMAND
from turnfold_service.schema.memory import Difference
from turnfold_service.schema.meta import (
    IS_RESTORING,
    PARTITIONS_ON_A_CLUSTER,
    STORE_FORMAT,
    Meta,
    mark_slots,
    new_id,
)
from turnfold_service.storage import Storage

MATCHES_AT_ONCE = 64
KEYS_AT_ONCE = 1_000


async def restore_backup(
    connection: Connection,
    games: Registry,
    path: Path,
    report: Report,
    archive: Bucket | None,
    partitions: int | None,
    on_match: Callable[[], None],
) -> None:
    """Restore a checked backup. Its archived matches go into that archive, or else into Redis."""
    header = next(entries := file.read_entries(path))
    assert isinstance(header, file.Header)
    if not partitions:
        least = PARTITIONS_ON_A_CLUSTER if connection.routes.is_cluster else 1
        partitions = max(header.partitions, least)
    if archive:
        await archive.prepare()
    meta = Meta(STORE_FORMAT, partitions, header.token_key, new_id(), is_new=False)
    await _clear(connection)
    restoration = Restoration(
        Storage(Database(connection, meta, FOR_A_COMMAND), games), header, archive, report
    )
    await restoration.begin()
    matches: list[file.StoredMatch] = []
    for entry in entries:
        if isinstance(entry, file.StoredMatch):
            matches.append(entry)
            if is_served(entry):
                on_match()
        else:
            await connection.send_all(restoration.writes_of(entry))
        if len(matches) == MATCHES_AT_ONCE or isinstance(entry, file.Trailer):
            await asyncio.gather(*map(restoration.add_match, matches))
            matches.clear()
    await restoration.finish()


async def _clear(connection: Connection) -> None:
    """Remove a store that has no matches, or what an earlier restore left half done."""
    if not await connection.call("HEXISTS", names.META, IS_RESTORING):
        for pattern in ("match:*", "archived"):
            async for _ in connection.scan(names.in_any_partition(pattern)):
                raise SetupError(
                    "this store has matches, and a restore replaces none. Restore into an empty "
                    "Redis or a new data folder"
                )
        await connection.call("HSET", names.META, IS_RESTORING, 1)
    # The reports of waiting servers stay, for `accept-store` to find.
    keys = [
        key async for key in connection.scan("tf:*") if key not in (names.META, names.DIFFERENCES)
    ]
    for start in range(0, len(keys), KEYS_AT_ONCE):
        some = keys[start : start + KEYS_AT_ONCE]
        await connection.send_all([command_request("UNLINK", key) for key in some])


class Restoration:
    """Writes a backup's entries into one store, and derives the rest as `rebuild` does."""

    def __init__(
        self, storage: Storage, header: file.Header, archive: Bucket | None, report: Report
    ) -> None:
        self._storage = storage
        self._connection = storage.database.connection
        self._keys = storage.database.keys
        self._header = header
        self._archive = archive
        self._report = report
        self._has_stubs = False

    async def begin(self) -> None:
        meta, header = self._storage.database.meta, self._header
        fields = "format", meta.format, "partitions", meta.partitions, "id", meta.id
        await self._connection.call("HSET", names.META, *fields, "token_key", meta.token_key)
        await mark_slots(self._connection, self._keys, meta.id)
        memory = {name: value for name, value in header.memory.items() if name != "archive"}
        outages = [(end, start) for start, end in header.outages.items()]
        await self._connection.send_all(
            [
                *_write("HSET", names.MEMORY, _flat(memory)),
                *_write("SADD", names.SIGNERS, header.signers),
                *_write("SADD", names.REVOKED_KEYS, header.revoked),
                *_write("SET", names.JWKS, [header.jwks] if header.jwks else []),
                # The first server finds a gap in the pulse, and gives all that time back.
                *_write("SET", names.PULSE, [str(header.pulse_ms)]),
                *_write("HSET", names.GAME_PULSES, _flat(header.game_pulses)),
                *_write("ZADD", names.OUTAGES, list(chain(*outages))),
            ]
        )

    def writes_of(self, entry: file.Entry) -> list[Request]:
        keys = self._keys
        match entry:
            case file.FeedPage():
                return _stream_writes(keys.feed_shards[entry.shard].stream, entry.entries)
            case file.ActsPage():
                return _stream_writes(keys.acts, entry.entries)
            case file.Accounts():
                # A store in its first format kept no time with an erasure.
                undated = [field for one in entry.erased for field in (one, f"{one}:at")]
                times = dict.fromkeys(undated, str(self._header.time_ms)) | entry.erasure_times
                return [
                    *(command_request("SADD", keys.of(one).erased, one) for one in entry.erased),
                    *(
                        command_request("HSET", keys.of(field).erasure_times, field, time_ms)
                        for field, time_ms in times.items()
                    ),
                    *(
                        command_request("HSET", keys.of(digest).guests, digest, generation)
                        for digest, generation in entry.generations.items()
                    ),
                    *_write("SADD", keys.evictions, entry.evictions),
                ]
        return []

    async def add_match(self, match: file.StoredMatch) -> None:
        home, send_all = self._keys.of(match.id), self._connection.send_all
        await send_all(
            [
                *_write("HSET", home.people(match.id), match.people),
                *_write("HSET", home.review(match.id), match.review),
            ]
        )
        with self._report.attempting(match.id):
            if match.events or (match.record and not self._archive):
                await self._add_events(match)
            elif stub_in(match.left):
                await self._add_archived(match)
            elif match.left:
                await self._add_tombstone(match)

    async def finish(self) -> None:
        storage, database = self._storage, self._storage.database
        await Projector(database, storage.log, storage.appender, LONGEST_RETENTION).project_all()
        if bucket := self._archive:
            mark = await offer_mark(bucket, ArchiveMark(database.meta.id, new_id()))
            await storage.archive.remember(bucket, mark)
            if mark.store_id != database.meta.id:
                message = f"the archive {bucket.location} belongs to another store than this one."
                loss = Difference("store", mark.store_id, message, bucket.location)
                await database.memory.report(loss)
        elif self._has_stubs:
            await database.memory.replace("archive", self._header.memory.get("archive", ""))
        await self._connection.call("HDEL", names.META, IS_RESTORING)

    async def _add_events(self, stored: file.StoredMatch) -> None:
        events = stored.events or [
            (b"%d-0" % seq, list(chain(*fields.items())))
            for seq, fields in enumerate(events_of(stored), 1)
        ]
        stream = self._keys.of(stored.id).stream(stored.id)
        await self._connection.send_all(_stream_writes(stream, events))
        try:
            match = await self._storage.log.load(stored.id)
        except GameUnavailable as error:
            advice = "Its events are restored; run `turnfold rebuild` where its rules are installed"
            raise GameUnavailable(f"{error}. {advice}") from None
        if match.seq != len(events):
            raise DamagedLog("Redis does not give back all the events that it took")
        is_unheard_of = match.event.time_ms >= self._header.fed_until_ms
        await self._storage.appender.restore_derived(match, announce=is_unheard_of)
        if match.created.matchmade and match.state is None and not match.is_over:
            await Pools(self._storage.database).offer_free_seats(match)
        self._report.counts["matches"] += 1

    async def _add_archived(self, match: file.StoredMatch) -> None:
        home, summary = self._keys.of(match.id), MatchSummary.FromString(match.listing)
        await self._connection.call("HSET", home.stubs, match.id, match.left)
        self._has_stubs = True
        if match.listing:
            index = home.index(summary.game, summary.status, is_private=summary.private)
            listing = position_of(place_of(summary)).encode() + match.listing
            await self._connection.call("ZADD", index, 0, listing)
            is_unheard_of = summary.ended_ms >= self._header.fed_until_ms
            await add_to_outbox(self._storage, summary, bytes([EVENT_KIND_ENDED] * is_unheard_of))
        if self._archive and match.record:
            await self._archive.create(name := record_name(match.id), match.record)
            if await self._archive.get(name) != match.record:
                raise DamagedLog(f"the archive has another {name} than the backup, and keeps it")
        self._report.counts["matches"] += 1
        self._report.counts["archived"] += 1

    async def _add_tombstone(self, match: file.StoredMatch) -> None:
        """Keep the ID reserved, and let an erasure find the people of a match in a file."""
        writes = [command_request("HSET", self._keys.of(match.id).stubs, match.id, match.left)]
        member = member_of(Place(match.id, game="", private=True, time_ms=0))
        for person in decode_people(match.people).by_pseudonym.values():
            digest = self._storage.token_key.digest_of(person.player_id)
            finished = self._keys.of(digest).player(digest).finished
            writes.append(command_request("ZADD", finished, 0, member))
        await self._connection.send_all(writes)


def _write(command: str, key: str, values: Sequence[str | bytes]) -> list[Request]:
    """Return the command, or none if there are no values, which Redis would refuse."""
    return [command_request(command, key, *values)] if values else []


def _stream_writes(stream: str, entries: Iterable[tuple[bytes, list[bytes]]]) -> list[Request]:
    return [command_request("XADD", stream, entry_id, *fields) for entry_id, fields in entries]


def _flat(fields: Mapping[str, str]) -> list[str]:
    return list(chain(*fields.items()))
