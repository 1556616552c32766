"""Copies a store while it runs. Each match is read at one moment, and the store is not changed.

The feed is read before the matches, so that it tells of nothing that the backup lacks. The accounts
are read after them, so that they know of every erasure that a match may have missed.
"""

import asyncio
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AbstractContextManager
from pathlib import Path

from turnfold_service.admin.rebuild import LONGEST_RETENTION
from turnfold_service.admin.report import Report
from turnfold_service.archive.archive import stub_in
from turnfold_service.backup import file
from turnfold_service.clocks.outages import TIME
from turnfold_service.errors import DamagedLog
from turnfold_service.feed.projector import Projector
from turnfold_service.redis.connection import Connection
from turnfold_service.redis.scripts import Script
from turnfold_service.schema.keys import GAME_PULSES, JWKS, MEMORY, OUTAGES, PULSE, Partition
from turnfold_service.storage import Storage

READ_MATCH = Script(__file__, "read_match")
MATCHES_AT_ONCE = 32
ENTRIES_PER_PAGE = 1_000
# An event's time is taken before its append, which may have been on its way for this long.
IN_FLIGHT_MS = 3_000


async def take_backup(
    storage: Storage,
    path: Path,
    report: Report,
    with_archive: bool,
    progress: Callable[[int], AbstractContextManager[Callable[[], None]]],
) -> None:
    """`progress` takes the number of matches, and gives the function to call after each."""
    connection, keys = storage.database.connection, storage.database.keys
    with file.writing(path) as add:
        add(await _header(storage))
        for number, shard in enumerate(keys.feed_shards):
            async for entries in _pages(connection, shard.stream):
                add(file.FeedPage(shard=number, entries=entries))
        match_ids = await _match_ids(storage)
        with progress(len(match_ids)) as advance:
            for start in range(0, len(match_ids), MATCHES_AT_ONCE):
                some = match_ids[start : start + MATCHES_AT_ONCE]
                reading = [_read(storage, match_id, with_archive, report) for match_id in some]
                for match in await asyncio.gather(*reading):
                    add(match)
                    advance()
        for partition in keys.partitions:
            add(await _accounts(storage, partition))
        async for entries in _pages(connection, keys.acts):
            add(file.ActsPage(entries=entries))


async def _header(storage: Storage) -> file.Header:
    connection, meta = storage.database.connection, storage.database.meta
    time_ms = await connection.run(TIME, [PULSE])
    projector = Projector(storage.database, storage.log, storage.appender, LONGEST_RETENTION)
    return file.Header(
        format=file.FORMAT,
        time_ms=time_ms,
        partitions=meta.partitions,
        token_key=meta.token_key,
        memory=await _hash(connection, MEMORY),
        signers=sorted(await storage.signers.trusted()),
        revoked=sorted(await storage.signers.revoked()),
        jwks=await connection.call("GET", JWKS) or b"",
        game_pulses=await _hash(connection, GAME_PULSES),
        pulse_ms=int(await connection.call("GET", PULSE) or time_ms),
        outages=_as_dict(await connection.call("ZRANGE", OUTAGES, 0, -1, "WITHSCORES")),
        fed_until_ms=time_ms - await projector.lag_ms() - IN_FLIGHT_MS,
    )


async def _match_ids(storage: Storage) -> list[str]:
    # The streams come first, so that no match is missed while it is archived.
    match_ids = {match_id async for match_id in storage.raw_log.match_ids()}
    for partition in storage.database.keys.partitions:
        left = storage.database.connection.scan_fields(partition.stubs)
        match_ids |= {match_id.decode() async for match_id, _ in left}
    return sorted(match_ids)


async def _read(
    storage: Storage, match_id: str, with_archive: bool, report: Report
) -> file.StoredMatch:
    home = storage.database.keys.of(match_id)
    keys = [home.stream(match_id), home.people(match_id), home.review(match_id), home.stubs]
    events, people, review, left = await storage.database.connection.run(
        READ_MATCH, keys, (match_id,)
    )
    match = file.StoredMatch(id=match_id, events=events, people=people, review=review, left=left)
    if stub := stub_in(left):
        summary, _ = await storage.listings.describe(stub.place(match_id))
        match.listing = summary.SerializeToString() if summary else b""
        try:
            match.record = await storage.archive.record_of(match_id) if with_archive else b""
        except DamagedLog as error:
            # A match loses its record just before it is deleted.
            if await storage.archive.holds(match_id):
                report.fail(str(error))
            else:
                return await _read(storage, match_id, with_archive, report)
    return match


async def _accounts(storage: Storage, partition: Partition) -> file.Accounts:
    connection, keys = storage.database.connection, storage.database.keys
    evictions = await connection.call("SMEMBERS", keys.evictions) if partition is keys.first else []
    return file.Accounts(
        generations=await _hash(connection, partition.guests),
        erased=[one.decode() for one in await connection.call("SMEMBERS", partition.erased)],
        erasure_times=await _hash(connection, partition.erasure_times),
        evictions=[one.decode() for one in evictions],
    )


async def _pages(connection: Connection, stream: str) -> AsyncIterator[file.StreamEntries]:
    """Give the entries that the stream has now. A busy one would otherwise never end."""
    first = b"-"
    for last, _ in await connection.call("XREVRANGE", stream, "+", "-", "COUNT", 1):
        while page := await connection.call(
            "XRANGE", stream, first, last, "COUNT", ENTRIES_PER_PAGE
        ):
            yield page
            first = b"(" + page[-1][0]


async def _hash(connection: Connection, key: str) -> dict[str, str]:
    return {field.decode(): value.decode() async for field, value in connection.scan_fields(key)}


def _as_dict(flat: Sequence[bytes]) -> dict[str, str]:
    return {key.decode(): value.decode() for key, value in zip(flat[::2], flat[1::2], strict=True)}
