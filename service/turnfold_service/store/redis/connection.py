"""Connects to Redis, reads what all replicas must agree on, and turns failures into refusals."""

import asyncio
import logging
import secrets
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from typing import Any

from redis.exceptions import (
    AuthenticationError,
    MovedError,
    NoScriptError,
    OutOfMemoryError,
    RedisError,
)

from turnfold_common.errors import SetupError
from turnfold_engine.rules.errors import RequestError
from turnfold_service.errors import StoreFull, StoreUnavailable
from turnfold_service.store.keys import META, Keys
from turnfold_service.store.redis.address import read_address
from turnfold_service.store.redis.pipe import Command, Pipe
from turnfold_service.store.redis.requirements import check_version
from turnfold_service.store.redis.routing import Routes
from turnfold_service.store.redis.scripts import Script

STORE_FORMAT = 1
PARTITIONS = 16
KEYS_PER_SCAN = 500
INITIALISE = Script("initialise")

logger = logging.getLogger(__name__)


class Connection:
    keys: Keys
    token_key: bytes

    def __init__(self, routes: Routes) -> None:
        self.routes = routes
        self._quiet_until = 0.0

    async def call(self, name: str, key: str, *arguments: str | bytes | int, **how: str) -> Any:
        """One command on one key. `how` is as for Pipe.send."""
        try:
            return await self._send(key, (name, key, *arguments), how)
        except RedisError as error:
            raise self._as_request_error(error) from None

    async def run(
        self, script: Script, keys: Sequence[str], arguments: Command = (), **how: str
    ) -> Any:
        try:
            return await self._run(script, keys, arguments, how)
        except RedisError as error:
            raise self._as_request_error(error) from None

    async def scan(self, pattern: str) -> AsyncIterator[str]:
        """It may give a key twice, and misses none that stays on its node from start to end."""
        for pipe in self.routes.primaries().values():
            cursor: bytes | None = None
            while cursor != b"0":
                try:
                    command = ("SCAN", cursor or 0, "MATCH", pattern, "COUNT", KEYS_PER_SCAN)
                    cursor, keys = await pipe.send(command)
                except RedisError as error:
                    raise self._as_request_error(error) from None
                for key in keys:
                    yield key.decode()

    async def is_up(self) -> bool:
        """Whether any primary would serve a read. With one of a cluster's down, the rest may.

        PING would not do: a cluster that is down answers it, as does a primary with no replica.
        """
        self.routes.start_looking()
        keys = {self.routes.node_of(p.touch): p.touch for p in self.keys.partitions}.values()
        probes = [asyncio.create_task(self._serves(key)) for key in keys]
        try:
            for probe in asyncio.as_completed(probes):
                if await probe:
                    return True
            return False
        finally:
            for probe in probes:
                probe.cancel()

    async def read_meta(self) -> None:
        # Read first, because a full Redis refuses the script.
        if not await self._send(META, ("EXISTS", META), {}):
            await self._run(
                INITIALISE, [META], (STORE_FORMAT, PARTITIONS, secrets.token_bytes()), {}
            )
        command = ("HMGET", META, "format", "partitions", "token_key")
        stored_format, partitions, self.token_key = await self._send(META, command, {})
        if int(stored_format) > STORE_FORMAT:
            raise SetupError("this Redis holds data from a newer release of Turnfold; upgrade")
        self.keys = Keys(int(partitions))

    async def _serves(self, key: str) -> bool:
        try:
            await self._send(key, ("EXISTS", key), {"touch_key": key})
        except RedisError:
            return False
        return True

    async def _run(
        self, script: Script, keys: Sequence[str], arguments: Command, how: dict[str, str]
    ) -> Any:
        rest = (len(keys), *keys, *arguments)
        try:
            return await self._send(keys[0], ("EVALSHA", script.sha, *rest), how)
        except NoScriptError:
            # Loading it and trying again would fail if another flush fell in between.
            return await self._send(keys[0], ("EVAL", script.source, *rest), how)

    async def _send(self, key: str, command: Command, how: dict[str, str]) -> Any:
        pipe = self.routes.pipe_of(key)
        try:
            return await pipe.send(command, **how)
        except (NoScriptError, OutOfMemoryError):
            raise
        except RedisError as error:
            if (successor := await self._successor(key, pipe, error)) is None:
                raise
        return await successor.send(command, **how)

    async def _successor(self, key: str, failed: Pipe, error: RedisError) -> Pipe | None:
        if isinstance(error, MovedError) and self.routes.is_cluster:
            self.routes.learn_from(error)
        if self.routes.pipe_of(key) is failed:
            with suppress(RedisError):
                await self.routes.refresh(is_in_doubt=True)
        return None if (pipe := self.routes.pipe_of(key)) is failed else pipe

    def _as_request_error(self, error: RedisError) -> RequestError:
        # An outage fails every call, and one line a second says as much.
        if (now := time.monotonic()) >= self._quiet_until:
            self._quiet_until = now + 1
            logger.warning("Redis failed: %s: %s", type(error).__name__, error)
        if isinstance(error, OutOfMemoryError):
            message = "the store has reached its memory limit; retry once there is room"
            return StoreFull(message)
        return StoreUnavailable("the store is away; retry with the same request_id")


@asynccontextmanager
async def connected(url: str, replica_acks: int = 0) -> AsyncIterator[Connection]:
    address = read_address(url)
    connection = Connection(Routes(address, replica_acks))
    try:
        try:
            await connection.routes.start()
            await check_version(connection.routes)
            await connection.read_meta()
        except RedisError as error:
            is_locked = isinstance(error, AuthenticationError) and "password" not in address.options
            cause = "it needs a password, as in redis://:PASSWORD@HOST" if is_locked else error
            raise SetupError(f"cannot use the Redis at {address.shown}: {cause}") from None
        yield connection
    finally:
        await connection.routes.close()
