"""Hears the replicas' notices, and wakes this replica's feeds and idle workers.

A notice only saves a wait. The stream says what happened, and a slow poll finds what was missed.
"""

import asyncio
import logging
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Protocol

from redis.asyncio.connection import AbstractConnection
from redis.exceptions import RedisError

from turnfold_service.store.keys import META, WAKE_CHANNEL
from turnfold_service.store.redis.address import TIMEOUT_S, Node
from turnfold_service.store.redis.connection import Connection
from turnfold_service.wakeup import WakeupEvent

RESUBSCRIBE_S = 0.5
CHECK_PRIMARY_S = 0.5

logger = logging.getLogger(__name__)


class Listener(Protocol):
    def notice(self, match_id: str, short_hash: str) -> None: ...

    async def poll(self) -> None: ...


class Notices:
    def __init__(self, connection: Connection, listener: Listener, poll_ms: int) -> None:
        self._routes = connection.routes
        self._listener = listener
        self._poll_s = poll_ms / 1000
        self._heard_at = 0.0
        self.idle_workers: dict[WakeupEvent, Collection[str]] = {}

    @contextmanager
    def waiting_for(self, queues: Collection[str]) -> Iterator[WakeupEvent]:
        bell = WakeupEvent()
        self.idle_workers[bell] = queues
        try:
            yield bell
        finally:
            del self.idle_workers[bell]

    async def stay_subscribed(self) -> None:
        while True:
            try:
                await self._listen()
            except (RedisError, OSError) as error:
                logger.debug("the subscription ended: %s", error)
            await asyncio.sleep(RESUBSCRIBE_S)

    async def _listen(self) -> None:
        """Return when the subscription stops answering, which it may do without an error."""
        # A cluster passes each notice to every node, so any will do.
        node = self._routes.node_of(META)
        connection = self._routes.own_connection(node)
        try:
            async with asyncio.timeout(TIMEOUT_S):
                await connection.send_command("SUBSCRIBE", WAKE_CHANNEL)
                await connection.read_response()
            await self._listener.poll()
            await self._supervise(connection, node)
        finally:
            await connection.disconnect(nowait=True)

    async def _supervise(self, connection: AbstractConnection, node: Node) -> None:
        """Apart from the reading, because a timer for each message would cost more than it."""
        self._heard_at, reader = time.monotonic(), asyncio.create_task(self._read(connection))
        try:
            # A node that has been replaced will hear no more.
            while node == self._routes.node_of(META):
                await asyncio.wait([reader], timeout=min(self._poll_s / 2, CHECK_PRIMARY_S))
                if reader.done():
                    raise reader.exception() or RedisError()
                if (silent_s := time.monotonic() - self._heard_at) > 2 * self._poll_s:
                    return
                if silent_s > self._poll_s:
                    await connection.send_command("PING")
        finally:
            reader.cancel()
            reader.add_done_callback(lambda task: task.cancelled() or task.exception())

    async def _read(self, connection: AbstractConnection) -> None:
        while True:
            message = await connection.read_response()
            self._heard_at = time.monotonic()
            if message[0] == b"message":
                for line in message[2].decode(errors="replace").split("\n"):
                    self._hear(*line.split(" ")[:3])

    def _hear(self, match_id: str, short_hash: str = "", queue: str = "") -> None:
        self._listener.notice(match_id, short_hash)
        # One job needs one worker.
        for bell, queues in self.idle_workers.items() if queue else ():
            if queue in queues and not bell.is_rung:
                bell.ring()
                return
