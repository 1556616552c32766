"""Sends a command to its key's primary, follows a failover, and turns failures into StoreErrors."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Coroutine, Iterable, Sequence
from contextlib import asynccontextmanager, suppress
from functools import cached_property
from typing import Any

import msgspec
from redis.exceptions import (
    AuthenticationError,
    MovedError,
    NoScriptError,
    OutOfMemoryError,
    RedisError,
)

from turnfold_common.errors import SetupError
from turnfold_service.errors import StoreError, StoreFull, StoreUnavailable
from turnfold_service.redis.address import Address
from turnfold_service.redis.multiplexer import Command, Multiplexer, Refused
from turnfold_service.redis.requirements import check_version
from turnfold_service.redis.routing import Routes
from turnfold_service.redis.scripts import Script

KEYS_PER_SCAN = 500
WRITABLE = Script(__file__, "writable")
WRITE = Script(__file__, "write")

logger = logging.getLogger(__name__)


class Request(msgspec.Struct, frozen=True):
    """One command, with what it takes to route it and to send it again."""

    key: str
    """Any of the command's keys will do, since they all lie on one node."""
    command: Command
    wait_key: str = ""
    """`Multiplexer.send` says what it is for."""
    script: Script | None = None


def command_request(
    name: str, key: str, *arguments: str | bytes | int, wait_key: str = ""
) -> Request:
    return Request(key, (name, key, *arguments), wait_key)


def script_request(
    script: Script, keys: Sequence[str], arguments: Command = (), wait_key: str = ""
) -> Request:
    return Request(keys[0], ("EVALSHA", script.sha, len(keys), *keys, *arguments), wait_key, script)


def write_request(
    name: str, key: str, *arguments: str | bytes | int, wait_key: str = ""
) -> Request:
    """Make a request for a small write that a full Redis takes too."""
    return script_request(WRITE, [key], (name, *arguments), wait_key)


class Connection:
    """All of a store's primaries, as one Redis."""

    def __init__(self, routes: Routes, *, is_gated: bool = True) -> None:
        self.routes = routes
        self._is_gated = is_gated
        self._quiet_until = 0.0

    @cached_property
    def ungated(self) -> "Connection":
        """A connection that passes the gates by, for looking into a refused store or mending it."""
        return Connection(self.routes, is_gated=False)

    def call(
        self, name: str, key: str, *arguments: str | bytes | int, wait_key: str = ""
    ) -> Coroutine[Any, Any, Any]:
        """Send one command on one key. The wait key is as for Multiplexer.send."""
        return self.send(Request(key, (name, key, *arguments), wait_key))

    def run(
        self, script: Script, keys: Sequence[str], arguments: Command = (), *, wait_key: str = ""
    ) -> Coroutine[Any, Any, Any]:
        return self.send(script_request(script, keys, arguments, wait_key))

    async def send(self, request: Request) -> Any:
        multiplexer = self.routes.multiplexer_of(request.key)
        try:
            return await multiplexer.send(request.command, request.wait_key, self._is_gated)
        except RedisError as error:
            failure = error
        if isinstance(answer := await self._recover(request, multiplexer, failure), StoreError):
            raise answer
        return answer

    async def send_each(self, requests: Sequence[Request]) -> list[Any]:
        """Return each request's answer or StoreError. This costs far less than a task for each."""
        multiplexers = [self.routes.multiplexer_of(request.key) for request in requests]
        replies = [
            multiplexer.send(request.command, request.wait_key, self._is_gated)
            for request, multiplexer in zip(requests, multiplexers, strict=True)
        ]
        failed = []
        try:
            for number, reply in enumerate(replies):
                try:
                    await reply
                except RedisError as error:
                    failed.append(number)
                    recovering = self._recover(requests[number], multiplexers[number], error)
                    replies[number] = asyncio.create_task(recovering)
            for number in failed:
                await replies[number]
        except asyncio.CancelledError:
            for reply in replies:
                reply.cancel()
            raise
        return [reply.result() for reply in replies]

    async def send_all(self, requests: Sequence[Request]) -> list[Any]:
        """Raises if any fails."""
        answers = await self.send_each(requests)
        for answer in answers:
            if isinstance(answer, StoreError):
                raise answer
        return answers

    async def scan(self, pattern: str) -> AsyncIterator[str]:
        """Give each matching key. It may give one twice, but misses none that stays on its node."""
        for multiplexer in self.routes.primaries().values():
            cursor: bytes | None = None
            while cursor != b"0":
                try:
                    command = ("SCAN", cursor or 0, "MATCH", pattern, "COUNT", KEYS_PER_SCAN)
                    cursor, keys = await multiplexer.send(command, is_gated=self._is_gated)
                except RedisError as error:
                    raise self._as_store_error(error) from error
                for key in keys:
                    yield key.decode()

    async def scan_members(self, sorted_set: str) -> AsyncIterator[bytes]:
        """Give each member of a sorted set, as `scan` gives keys."""
        cursor: bytes | None = None
        while cursor != b"0":
            cursor, found = await self.call(
                "ZSCAN", sorted_set, cursor or 0, "COUNT", KEYS_PER_SCAN
            )
            for member in found[::2]:
                yield member

    async def scan_fields(self, hash_key: str) -> AsyncIterator[tuple[bytes, bytes]]:
        """Give each field of a hash with its value, as `scan` gives keys."""
        cursor: bytes | None = None
        while cursor != b"0":
            cursor, found = await self.call("HSCAN", hash_key, cursor or 0, "COUNT", KEYS_PER_SCAN)
            for pair in zip(found[::2], found[1::2], strict=True):
                yield pair

    async def is_up(self, wait_keys: Iterable[str]) -> bool:
        """Return whether any of the keys' primaries takes a write, or lacks only the room for one.

        PING would not do, since a cluster that is down answers it, and so does a Redis replica.
        """
        self.routes.start_refresh()
        probes = [asyncio.create_task(self._serves(one)) for one in self._probes(wait_keys)]
        try:
            for probe in asyncio.as_completed(probes):
                if await probe:
                    return True
            return False
        finally:
            for probe in probes:
                probe.cancel()

    def _probes(self, wait_keys: Iterable[str]) -> list[Request]:
        one_on_each = {self.routes.node_of(key): key for key in wait_keys}
        return [script_request(WRITABLE, [key], wait_key=key) for key in one_on_each.values()]

    async def _serves(self, probe: Request) -> bool:
        try:
            await self.send(probe)
        except StoreError as error:
            return isinstance(error, StoreFull)
        return True

    async def _recover(self, request: Request, multiplexer: Multiplexer, error: RedisError) -> Any:
        """Try again on the key's new primary, or with the script's source.

        Failing that, return the error.
        """
        command, script, may_follow = request.command, request.script, True
        while True:
            if isinstance(error, NoScriptError) and script:
                # Loading it and trying again would fail if another flush fell in between.
                command, script = ("EVAL", script.source, *command[2:]), None
            elif may_follow and (
                successor := await self._successor(request.key, multiplexer, error)
            ):
                multiplexer, may_follow = successor, False
            else:
                return self._as_store_error(error)
            try:
                return await multiplexer.send(command, request.wait_key, self._is_gated)
            except RedisError as next_error:
                error = next_error

    async def _successor(
        self, key: str, failed: Multiplexer, error: RedisError
    ) -> Multiplexer | None:
        if isinstance(error, OutOfMemoryError):
            return None
        if isinstance(error, MovedError) and self.routes.is_cluster:
            self.routes.learn_from(error)
        if self.routes.multiplexer_of(key) is failed:
            with suppress(RedisError):
                await self.routes.refresh(is_in_doubt=True)
        return None if (multiplexer := self.routes.multiplexer_of(key)) is failed else multiplexer

    def _as_store_error(self, error: RedisError) -> StoreError:
        if isinstance(error, Refused):
            # The cause names the store's machines, so it goes only to the operator.
            return StoreUnavailable("play is stopped to keep it safe; `turnfold status` says why")
        # An outage fails every call, and one line a second says as much.
        if (now := time.monotonic()) >= self._quiet_until:
            self._quiet_until = now + 1
            logger.warning("Redis failed: %s: %s", type(error).__name__, error)
        if isinstance(error, OutOfMemoryError):
            failure: StoreError = StoreFull(
                "the store has reached its memory limit; retry once there is room"
            )
        else:
            failure = StoreUnavailable("the store is away; retry with the same request_id")
        failure.__cause__ = error
        return failure


def unusable(address: Address, error: BaseException | None) -> SetupError:
    is_locked = isinstance(error, AuthenticationError) and "password" not in address.options
    cause = "it needs a password, as in redis://:PASSWORD@HOST" if is_locked else error
    return SetupError(f"cannot use the Redis at {address.shown}: {cause}")


@asynccontextmanager
async def connected(address: Address) -> AsyncIterator[Connection]:
    connection = Connection(Routes(address))
    try:
        try:
            await connection.routes.start()
            await check_version(connection.routes)
        except RedisError as error:
            raise unusable(address, error) from None
        yield connection
    finally:
        await connection.routes.close()
