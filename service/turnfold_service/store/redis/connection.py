"""Sends a command to its key's primary, follows a failover, and turns failures into StoreErrors."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Iterable, Sequence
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
from turnfold_service.errors import StoreError, StoreFull, StoreUnavailable
from turnfold_service.store.redis.address import Address
from turnfold_service.store.redis.pipe import Command, Notice, Pipe
from turnfold_service.store.redis.requirements import check_version
from turnfold_service.store.redis.routing import Routes
from turnfold_service.store.redis.scripts import Script

KEYS_PER_SCAN = 500

logger = logging.getLogger(__name__)


class Connection:
    def __init__(self, routes: Routes) -> None:
        self.routes = routes
        self._quiet_until = 0.0

    async def call(
        self,
        name: str,
        key: str,
        *arguments: str | bytes | int,
        touch_key: str = "",
        notice: Notice | None = None,
    ) -> Any:
        """One command on one key. The last two are as for Pipe.send."""
        try:
            return await self._send(key, (name, key, *arguments), touch_key, notice)
        except RedisError as error:
            raise self._as_store_error(error) from error

    async def run(
        self,
        script: Script,
        keys: Sequence[str],
        arguments: Command = (),
        *,
        touch_key: str = "",
        notice: Notice | None = None,
    ) -> Any:
        rest = (len(keys), *keys, *arguments)
        try:
            try:
                return await self._send(keys[0], ("EVALSHA", script.sha, *rest), touch_key, notice)
            except NoScriptError:
                # Loading it and trying again would fail if another flush fell in between.
                return await self._send(keys[0], ("EVAL", script.source, *rest), touch_key, notice)
        except RedisError as error:
            raise self._as_store_error(error) from error

    async def ask_node_of(self, key: str, command: Command) -> Any:
        """For a command that names no key."""
        try:
            return await self._send(key, command, "")
        except RedisError as error:
            raise self._as_store_error(error) from error

    async def scan(self, pattern: str) -> AsyncIterator[str]:
        """It may give a key twice, and misses none that stays on its node from start to end."""
        for pipe in self.routes.primaries().values():
            cursor: bytes | None = None
            while cursor != b"0":
                try:
                    command = ("SCAN", cursor or 0, "MATCH", pattern, "COUNT", KEYS_PER_SCAN)
                    cursor, keys = await pipe.send(command)
                except RedisError as error:
                    raise self._as_store_error(error) from error
                for key in keys:
                    yield key.decode()

    async def is_up(self, touch_keys: Iterable[str]) -> bool:
        """Whether any of the keys' primaries would serve a read.

        PING would not do: a cluster that is down answers it, as does a primary with no replica.
        """
        self.routes.start_refresh()
        keys = {self.routes.node_of(key): key for key in touch_keys}.values()
        probes = [asyncio.create_task(self._serves(key)) for key in keys]
        try:
            for probe in asyncio.as_completed(probes):
                if await probe:
                    return True
            return False
        finally:
            for probe in probes:
                probe.cancel()

    async def _serves(self, key: str) -> bool:
        try:
            await self._send(key, ("EXISTS", key), touch_key=key)
        except RedisError:
            return False
        return True

    async def _send(
        self, key: str, command: Command, touch_key: str, notice: Notice | None = None
    ) -> Any:
        pipe = self.routes.pipe_of(key)
        try:
            return await pipe.send(command, touch_key, notice)
        except (NoScriptError, OutOfMemoryError):
            raise
        except RedisError as error:
            if (successor := await self._successor(key, pipe, error)) is None:
                raise
        return await successor.send(command, touch_key, notice)

    async def _successor(self, key: str, failed: Pipe, error: RedisError) -> Pipe | None:
        if isinstance(error, MovedError) and self.routes.is_cluster:
            self.routes.learn_from(error)
        if self.routes.pipe_of(key) is failed:
            with suppress(RedisError):
                await self.routes.refresh(is_in_doubt=True)
        return None if (pipe := self.routes.pipe_of(key)) is failed else pipe

    def _as_store_error(self, error: RedisError) -> StoreError:
        # An outage fails every call, and one line a second says as much.
        if (now := time.monotonic()) >= self._quiet_until:
            self._quiet_until = now + 1
            logger.warning("Redis failed: %s: %s", type(error).__name__, error)
        if isinstance(error, OutOfMemoryError):
            message = "the store has reached its memory limit; retry once there is room"
            return StoreFull(message)
        return StoreUnavailable("the store is away; retry with the same request_id")


def unusable(address: Address, error: BaseException | None) -> SetupError:
    is_locked = isinstance(error, AuthenticationError) and "password" not in address.options
    cause = "it needs a password, as in redis://:PASSWORD@HOST" if is_locked else error
    return SetupError(f"cannot use the Redis at {address.shown}: {cause}")


@asynccontextmanager
async def connected(address: Address, replica_acks: int) -> AsyncIterator[Connection]:
    connection = Connection(Routes(address, replica_acks))
    try:
        try:
            await connection.routes.start()
            await check_version(connection.routes)
        except RedisError as error:
            raise unusable(address, error) from None
        yield connection
    finally:
        await connection.routes.close()
