"""Connects to Redis, and reads or creates what all replicas must agree on."""

import logging
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

from redis.asyncio import BlockingConnectionPool, Redis
from redis.asyncio.retry import Retry
from redis.backoff import ConstantBackoff
from redis.exceptions import OutOfMemoryError, RedisError

from turnfold_engine.refusals import Reason, Refusal
from turnfold_service.settings import ServiceError
from turnfold_service.store.keys import META, Keys
from turnfold_service.store.scripts import Script

STORE_FORMAT = 1
PARTITIONS = 16
MIN_REDIS_VERSION = 7
MAX_CONNECTIONS = 16
TIMEOUT_S = 5
STORE_TROUBLE = (Reason.STORE_UNAVAILABLE, Reason.STORE_FULL)

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Connection:
    redis: Redis
    keys: Keys
    token_key: bytes = field(repr=False)


async def connect(url: str) -> Connection:
    try:
        # A blocking pool makes a burst of calls wait their turn, where the default would raise.
        pool = BlockingConnectionPool.from_url(
            url,
            max_connections=MAX_CONNECTIONS,
            timeout=2 * TIMEOUT_S,
            socket_timeout=TIMEOUT_S,
            socket_connect_timeout=TIMEOUT_S,
            # One retry replaces a connection that died while idle. Callers retry the rest.
            retry=Retry(ConstantBackoff(0), 1),
        )
    except ValueError:
        raise ServiceError("a Redis URL looks like redis://HOST:PORT or unix:///PATH") from None
    redis = Redis.from_pool(pool)
    try:
        meta = await _read_meta(redis)
    except BaseException as error:
        await redis.aclose()
        if isinstance(error, RedisError):
            parts = urlsplit(url)
            without_password = parts.netloc.rpartition("@")[2] + parts.path
            raise ServiceError(f"cannot use the Redis at {without_password}: {error}") from None
        raise
    return Connection(redis, Keys(int(meta[b"partitions"])), meta[b"token_key"])


async def _read_meta(redis: Redis) -> dict[Any, Any]:
    version = str((await redis.info("server"))["redis_version"])
    if int(version.split(".")[0]) < MIN_REDIS_VERSION:
        raise ServiceError(f"Turnfold needs Redis {MIN_REDIS_VERSION} or later, not {version}")
    # Read first, because a full Redis refuses the script.
    if not await redis.exists(META):
        await Script(redis, "initialise")([META], [STORE_FORMAT, PARTITIONS, secrets.token_bytes()])
    meta: dict[Any, Any] = await redis.hgetall(META)
    if int(meta[b"format"]) > STORE_FORMAT:
        raise ServiceError("this Redis holds data from a newer release of Turnfold; upgrade")
    return meta


@contextmanager
def redis_errors() -> Iterator[None]:
    try:
        yield
    except OutOfMemoryError:
        message = "the store has reached its memory limit; retry once there is room"
        raise Refusal(Reason.STORE_FULL, message) from None
    except RedisError as error:
        logger.warning("Redis failed: %s: %s", type(error).__name__, error)
        message = "the store is away; retry with the same request_id"
        raise Refusal(Reason.STORE_UNAVAILABLE, message) from None
