"""The migrations, by the format that each raises a store to.

The first server of a release runs them, under a lease. Each step may be killed and run again, and
the format rises only after the last. This is the only code that knows an older format's keys.
"""

import asyncio
import logging
import secrets
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from typing import NamedTuple, TypeAlias

from turnfold.v1.match_pb2 import MATCH_STATUS_FINISHED, MatchSummary
from turnfold_common.errors import SetupError
from turnfold_engine.match.events import decode_event
from turnfold_engine.rules.errors import RequestError
from turnfold_service.errors import MatchNotFound, StoreError
from turnfold_service.redis.clock import now_ms
from turnfold_service.redis.connection import Connection, Request, script_request, write_request
from turnfold_service.redis.scripts import Script
from turnfold_service.schema.database import Database
from turnfold_service.schema.keys import (
    META,
    MIGRATION,
    PLAYER_FEED_ENTRY,
    POSITION_LENGTH,
    PULSE,
    Keys,
    in_any_partition,
)
from turnfold_service.schema.meta import STORE_FORMAT, Meta, mark_slots, new_id, read_meta

LEASE = Script(__file__, "lease")
FENCE = Script(__file__, "fence")
MERGE_QUEUE = Script(__file__, "merge_queue")
REPLACE_FEED = Script(__file__, "replace_feed")
LEASE_MS = 3_000
RENEWALS_PER_LEASE = 4
MATCHES_AT_ONCE = 20
# Every server of format 1 subscribes to it, at the node that has `tf:meta`.
OLD_SERVERS_CHANNEL = "tf:wake"


class Upgrade(NamedTuple):
    """What a step works with."""

    connection: Connection
    keys: Keys
    announce: Callable[[str], Awaitable[None]]
    """It tells the feed of one match as it stands, unless the feed knows that already."""


Step: TypeAlias = Callable[[Upgrade], Awaitable[None]]

logger = logging.getLogger(__name__)


async def refuse_beside_old_servers(store: Upgrade) -> None:
    command = "PUBSUB", "NUMSUB", OLD_SERVERS_CHANNEL
    if count := (await store.connection.send(Request(META, command)))[1]:
        servers = (
            "1 server of an older release is"
            if count == 1
            else f"{count} servers of an older release are"
        )
        raise SetupError(
            f"{servers} still connected to this Redis. Stop every old server, and then start "
            "this one, which upgrades the store"
        )


async def fence_out_old_servers(store: Upgrade) -> None:
    """Make the appends of an old server fail, since one that was only cut off may come back."""
    await store.connection.send_all(
        [
            script_request(FENCE, [one.key("clocks"), one.deadlines], (), one.wait_key)
            for one in store.keys.partitions
        ]
    )


async def give_the_store_an_id(store: Upgrade) -> None:
    await store.connection.send(write_request("HSETNX", META, "id", new_id()))
    await mark_slots(store.connection, store.keys, (await _meta_of(store)).id)


async def merge_the_second_queues(store: Upgrade) -> None:
    """Merge the separate queues in which the second release kept the jobs of newer matches."""
    async for key in store.connection.scan(in_any_partition("jobs2:*")):
        prefix, _, queue = key.partition(":jobs2:")
        partition = store.keys.partitions[int(prefix.removeprefix("tf:{p").removesuffix("}"))]
        keys = [key, partition.jobs(queue), partition.queue_names]
        await store.connection.run(MERGE_QUEUE, keys, (queue,), wait_key=partition.wait_key)


async def start_the_pulse(store: Upgrade) -> None:
    """Start the outage of this upgrade at the last event, if the store has never had a pulse."""
    if not await store.connection.call("EXISTS", PULSE):
        latest_ms = 0
        async for stream in store.connection.scan(in_any_partition("match:*")):
            for _, fields in await store.connection.call("XREVRANGE", stream, "+", "-", "COUNT", 1):
                with suppress(ValueError, LookupError):
                    event = decode_event(fields[fields.index(b"event") + 1])
                    latest_ms = max(latest_ms, event.time_ms)
        if latest_ms:
            await store.connection.send(write_request("SETNX", PULSE, latest_ms))


async def announce_unheard_matches(store: Upgrade) -> None:
    """Tell the feed and the archive of the first release's matches, which had no outbox."""
    if await store.connection.call("EXISTS", "tf:announced"):
        return
    batch = []
    async for index in store.connection.scan(in_any_partition("index:*")):
        async for member in store.connection.scan_members(index):
            # It listed a match without its seq, and did not list it again as it moved.
            listed = MatchSummary.FromString(member[POSITION_LENGTH:])
            if not (listed.seq and listed.status == MATCH_STATUS_FINISHED):
                batch.append(listed.match_id)
            if len(batch) == MATCHES_AT_ONCE:
                await _announce(store, batch)
                batch.clear()
    await _announce(store, batch)


async def date_the_erasures(store: Upgrade) -> None:
    """Date each erasure at this upgrade, since the second release kept no time with one."""
    time_ms = now_ms()
    for partition in store.keys.partitions:
        erased = await store.connection.call("SMEMBERS", partition.erased)
        await store.connection.send_all(
            [
                write_request("HSETNX", partition.erasure_times, field, time_ms)
                for digest in erased
                for field in (digest, digest + b":at")
            ]
        )


async def pack_the_players_feeds(store: Upgrade) -> None:
    """Turn each player's feed from a stream into a list, in which every cursor keeps its place."""
    async for stream in store.connection.scan(in_any_partition("player:*:feed")):
        packed, entries = stream.removesuffix("feed") + "events", []
        for entry_id, (_, kind, _, summary) in await store.connection.call(
            "XRANGE", stream, "-", "+"
        ):
            entries.append(
                PLAYER_FEED_ENTRY.pack(*map(int, entry_id.split(b"-")), kind, 0) + summary
            )
        await store.connection.run(REPLACE_FEED, [stream, packed], tuple(entries))


async def delete_old_keys(store: Upgrade) -> None:
    keys = ["tf:announced", "tf:announcer", "tf:erasures"]
    keys += [one.key(name) for one in store.keys.partitions for name in ("queues2", "touch")]
    keys += [shard.wait_key.replace(":wait", ":touch") for shard in store.keys.feed_shards]
    keys += [key async for key in store.connection.scan("tf:{jobs}:ready:2/*")]
    await store.connection.send_all([Request(key, ("UNLINK", key)) for key in keys])


MIGRATIONS: dict[int, Sequence[Step]] = {
    2: (
        refuse_beside_old_servers,
        fence_out_old_servers,
        give_the_store_an_id,
        merge_the_second_queues,
        start_the_pulse,
        announce_unheard_matches,
        date_the_erasures,
        pack_the_players_feeds,
        delete_old_keys,
    ),
}


async def migrate(database: Database, announce: Callable[[str], Awaitable[None]]) -> None:
    """Return once the store has today's format, whoever gave it that."""
    if database.meta.format == STORE_FORMAT:
        return
    # A server that will not start on this Redis must not have shut the old ones out of it.
    await database.guard.look_now()
    if database.guard.trouble:
        raise SetupError(database.guard.trouble)
    store, holder = Upgrade(database.connection, database.keys, announce), secrets.token_hex(8)
    while (meta := await _meta_of(store)).format < STORE_FORMAT:
        if await store.connection.run(LEASE, [MIGRATION], (holder, LEASE_MS)):
            await _raise_format(store, holder)
        else:
            await asyncio.sleep(LEASE_MS / 1000 / RENEWALS_PER_LEASE)
    database.become(meta)


async def _raise_format(store: Upgrade, holder: str) -> None:
    """Run one format's steps.

    Two servers may safely do so at once, so the lease only saves work.
    """
    if (target := (await _meta_of(store)).format + 1) > STORE_FORMAT:
        return
    running = asyncio.create_task(_run_steps(store, target))
    try:
        while not (await asyncio.wait([running], timeout=LEASE_MS / 1000 / RENEWALS_PER_LEASE))[0]:
            await store.connection.run(LEASE, [MIGRATION], (holder, LEASE_MS))
        running.result()
    finally:
        running.cancel()
        await store.connection.call("DEL", MIGRATION)


async def _run_steps(store: Upgrade, target: int) -> None:
    for step in MIGRATIONS[target]:
        await step(store)
    await store.connection.send(write_request("HSET", META, "format", target))
    logger.info("the store has been upgraded to format %d", target)


async def _announce(store: Upgrade, match_ids: Sequence[str]) -> None:
    async def announce(match_id: str) -> None:
        try:
            await store.announce(match_id)
        except StoreError:
            raise
        except RequestError as error:
            if not isinstance(error, MatchNotFound):
                advice = "run `turnfold rebuild` once it can be read"
                logger.warning("the feed lacks match %s: %s; %s", match_id, error, advice)

    await asyncio.gather(*map(announce, match_ids))


async def _meta_of(store: Upgrade) -> Meta:
    if (meta := await read_meta(store.connection)) is None:
        raise SetupError("Redis was emptied while its store was being upgraded")
    return meta
