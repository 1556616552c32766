"""Opens a store, and reads what all of its servers must agree on."""

import logging
import secrets
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager

from turnfold_common.errors import SetupError
from turnfold_engine.rules.registry import Registry
from turnfold_service.errors import StoreError
from turnfold_service.store.appender import Appender
from turnfold_service.store.archive import Archive
from turnfold_service.store.buckets import Bucket
from turnfold_service.store.head import HeadCache
from turnfold_service.store.hints import HintStore
from turnfold_service.store.inventory import Inventory
from turnfold_service.store.keys import META, SIGNERS, Keys
from turnfold_service.store.listings import Listings
from turnfold_service.store.log import Log
from turnfold_service.store.notices import Notices
from turnfold_service.store.outages import Outages
from turnfold_service.store.people import PeopleStore
from turnfold_service.store.players import Players
from turnfold_service.store.pools import Pools
from turnfold_service.store.queues import Queues
from turnfold_service.store.ready import ReadySets
from turnfold_service.store.redis.address import read_address
from turnfold_service.store.redis.connection import Connection, connected, unusable
from turnfold_service.store.redis.scripts import Script
from turnfold_service.store.reviews import ReviewStore
from turnfold_service.store.roster import Roster
from turnfold_service.store.timers import Timers
from turnfold_service.store.upgrade import UpgradeState

STORE_FORMAT = 1
PARTITIONS = 16
# Sixteen would leave half of eight primaries empty.
PARTITIONS_ON_A_CLUSTER = 256
INITIALISE = Script("initialise")

logger = logging.getLogger(__name__)


class Store:
    def __init__(
        self,
        connection: Connection,
        keys: Keys,
        token_key: bytes,
        games: Registry,
        cache_size: int,
        bucket: Bucket | None = None,
    ) -> None:
        self.connection = connection
        self.keys = keys
        self.token_key = token_key
        self.games = games
        origin = secrets.token_hex(6)
        self.upgrade = UpgradeState(connection, origin)
        self.notices = notices = Notices(connection, keys, self.upgrade, origin)
        self.timers = Timers(connection, keys)
        self.outages = Outages(connection, keys)
        ready = ReadySets(connection, keys, self.upgrade)
        cache = HeadCache(cache_size)
        self.people = PeopleStore(connection, keys, token_key, cache_size)
        self.archive = Archive(connection, keys, self.people, bucket)
        self.log = Log(connection, keys, games, self.archive, cache)
        self.appender = Appender(connection, keys, cache, self.people, notices, ready, self.timers)
        self.listings = Listings(connection, keys)
        self.players = Players(connection, keys)
        self.pools = Pools(connection, keys)
        self.queues = Queues(connection, keys, ready, notices)
        self.hints = HintStore(connection, keys, self.queues, notices)
        self.reviews = ReviewStore(connection, keys, notices)
        self.roster = Roster(connection)
        self.inventory = Inventory(
            connection, keys, self.listings, self.archive, self.people, notices
        )

    async def is_up(self) -> bool:
        """With one of a cluster's primaries down, the rest may still serve."""
        return await self.connection.is_up(partition.touch for partition in self.keys.partitions)

    async def signers(self) -> set[str]:
        """The public keys that its servers have published."""
        return {key.decode() for key in await self.connection.call("SMEMBERS", SIGNERS)}

    async def add_signers(self, public_keys: Collection[str]) -> None:
        if public_keys:
            await self.connection.call("SADD", SIGNERS, *public_keys)

    async def is_replaced(self) -> bool:
        """Whether Redis now holds another store. If it holds none, it is made this one again."""
        if (token_key := await self.connection.call("HGET", META, "token_key")) is None:
            logger.error("Redis has lost its data; going on with an empty store")
            meta = STORE_FORMAT, len(self.keys.partitions), self.token_key
            await self.connection.run(INITIALISE, [META], meta)
        return token_key not in (None, self.token_key)


@asynccontextmanager
async def open_store(
    url: str,
    games: Registry,
    *,
    replica_acks: int = 0,
    cache_size: int = 1,
    bucket: Bucket | None = None,
    partitions: int | None = None,
) -> AsyncIterator[Store]:
    """`partitions` is for a store that is new. One that exists keeps its own."""
    address = read_address(url)
    async with connected(address, replica_acks) as connection:
        try:
            keys, token_key = await _read_meta(connection, partitions)
        except StoreError as error:
            raise unusable(address, error.__cause__) from None
        yield Store(connection, keys, token_key, games, cache_size, bucket)


async def _read_meta(connection: Connection, wanted: int | None) -> tuple[Keys, bytes]:
    # Read first, because a full Redis rejects the script.
    if not await connection.call("EXISTS", META):
        count = wanted or (PARTITIONS_ON_A_CLUSTER if connection.routes.is_cluster else PARTITIONS)
        await connection.run(INITIALISE, [META], (STORE_FORMAT, count, secrets.token_bytes()))
    fields = ("format", "partitions", "token_key")
    stored_format, partitions, token_key = await connection.call("HMGET", META, *fields)
    if int(stored_format) > STORE_FORMAT:
        raise SetupError("this Redis holds data from a newer release of Turnfold; upgrade")
    if wanted not in (None, int(partitions)):
        logger.warning(
            "this store keeps its %d partitions; --partitions is for a new one", int(partitions)
        )
    return Keys(int(partitions)), token_key
