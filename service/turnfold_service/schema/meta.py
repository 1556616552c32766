"""A store's first facts: its format, its ID, its number of partitions and the key of its tokens."""

import secrets
from typing import NamedTuple

from turnfold_common.errors import SetupError
from turnfold_service.redis.connection import Connection, write_request
from turnfold_service.redis.scripts import Script
from turnfold_service.schema.keys import META, Keys

STORE_FORMAT = 2
PARTITIONS = 16
# Sixteen would leave half of eight primaries empty.
PARTITIONS_ON_A_CLUSTER = 256
IS_RESTORING = "is_restoring"
INITIALISE = Script(__file__, "initialise")


class Meta(NamedTuple):
    """The hash `tf:meta`."""

    format: int
    partitions: int
    token_key: bytes
    id: str
    """It is empty in format 1, and changes whenever the operator accepts a loss."""
    is_new: bool
    """Whether its slots may yet lack their marks."""


async def read_meta(connection: Connection) -> Meta | None:
    """Return None if Redis holds no store."""
    stored = await connection.call("HGETALL", META)
    if not (fields := dict(zip(stored[::2], stored[1::2], strict=True))):
        return None
    if IS_RESTORING.encode() in fields:
        raise SetupError("a restore into this Redis has not finished; wait for it, or run it again")
    if int(fields[b"format"]) > STORE_FORMAT:
        raise SetupError("this Redis holds data from a newer release of Turnfold; upgrade")
    store_id = fields.get(b"id", b"").decode()
    numbers = int(fields[b"format"]), int(fields[b"partitions"])
    return Meta(*numbers, fields[b"token_key"], store_id, b"is_new" in fields)


async def create_store(connection: Connection, partitions: int | None) -> Meta:
    """Make a new store, or finish the one that another server has begun."""
    usual = PARTITIONS_ON_A_CLUSTER if connection.routes.is_cluster else PARTITIONS
    fields = "format", STORE_FORMAT, "partitions", partitions or usual, "is_new", 1
    await connection.run(
        INITIALISE, [META], (*fields, "token_key", secrets.token_bytes(), "id", new_id())
    )
    meta = await read_meta(connection)
    assert meta is not None
    if meta.is_new:
        # Marks that are there belong to a store that has lost this hash, and the guard will say so.
        await mark_slots(connection, Keys(meta.partitions), meta.id, "HSETNX")
        await connection.call("HDEL", META, "is_new")
    return meta._replace(is_new=False)


async def mark_slots(connection: Connection, keys: Keys, store_id: str, by: str = "HSET") -> None:
    """Write the ID into each slot, since a script on a cluster can read no other."""
    await connection.send_all(
        [write_request(by, s.mark, "store", store_id, wait_key=s.wait_key) for s in keys.slots]
    )


def new_id() -> str:
    return secrets.token_hex(8)
