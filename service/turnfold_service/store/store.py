"""Opens a store, and reads what all of its servers must agree on."""

import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from turnfold_common.errors import SetupError
from turnfold_engine.rules.registry import Registry
from turnfold_service.errors import StoreError
from turnfold_service.store.hints import HintStore
from turnfold_service.store.inventory import Inventory
from turnfold_service.store.keys import META, Keys
from turnfold_service.store.listings import Listings
from turnfold_service.store.log import Log
from turnfold_service.store.queues import Queues
from turnfold_service.store.redis.address import read_address
from turnfold_service.store.redis.connection import Connection, connected, unusable
from turnfold_service.store.redis.scripts import Script
from turnfold_service.store.roster import Roster
from turnfold_service.store.timers import Timers

STORE_FORMAT = 1
PARTITIONS = 16
INITIALISE = Script("initialise")


class Store:
    def __init__(
        self, connection: Connection, keys: Keys, token_key: bytes, games: Registry, cache_size: int
    ) -> None:
        self.connection = connection
        self.keys = keys
        self.token_key = token_key
        self.games = games
        self.origin = secrets.token_hex(6)
        """Marks the notices of this process's appends."""
        self.log = Log(connection, keys, games, self.origin, cache_size)
        self.listings = Listings(connection, keys)
        self.timers = Timers(connection, keys)
        self.queues = Queues(connection, keys)
        self.hints = HintStore(connection, keys, self.queues)
        self.roster = Roster(connection)
        self.inventory = Inventory(connection, keys)

    async def is_up(self) -> bool:
        """With one of a cluster's primaries down, the rest may still serve."""
        return await self.connection.is_up(partition.touch for partition in self.keys.partitions)


@asynccontextmanager
async def open_store(
    url: str, games: Registry, *, replica_acks: int = 0, cache_size: int = 1
) -> AsyncIterator[Store]:
    address = read_address(url)
    async with connected(address, replica_acks) as connection:
        try:
            keys, token_key = await _read_meta(connection)
        except StoreError as error:
            raise unusable(address, error.__cause__) from None
        yield Store(connection, keys, token_key, games, cache_size)


async def _read_meta(connection: Connection) -> tuple[Keys, bytes]:
    # Read first, because a full Redis rejects the script.
    if not await connection.call("EXISTS", META):
        await connection.run(INITIALISE, [META], (STORE_FORMAT, PARTITIONS, secrets.token_bytes()))
    fields = ("format", "partitions", "token_key")
    stored_format, partitions, token_key = await connection.call("HMGET", META, *fields)
    if int(stored_format) > STORE_FORMAT:
        raise SetupError("this Redis holds data from a newer release of Turnfold; upgrade")
    return Keys(int(partitions)), token_key
