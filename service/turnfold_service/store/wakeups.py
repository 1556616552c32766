"""Hears the replicas' notices, and wakes this replica's feeds and idle workers.

A notice only saves a wait. The stream says what happened, and a slow poll finds what was missed.
"""

import asyncio
import logging
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any, Protocol

from redis.asyncio.connection import AbstractConnection
from redis.exceptions import RedisError

from turnfold_service.bell import Bell
from turnfold_service.store.address import TIMEOUT_S, Node
from turnfold_service.store.connection import Connection
from turnfold_service.store.keys import META, WAKE_CHANNEL

RESUBSCRIBE_S = 0.5
CHECK_PRIMARY_S = 0.5

logger = logging.getLogger(__name__)


class Listener(Protocol):
    def notice(self, match_id: str, short_hash: str) -> None: ...

    async def poll(self) -> None: ...


class Wakeups:
    def __init__(self, connection: Connection, listener: Listener, poll_ms: int) -> None:
        self._routes = connection.routes
        self._listener = listener
        self._poll_s = poll_ms / 1000
        self.idle_workers: dict[Bell, Collection[str]] = {}

    @contextmanager
    def waiting_for(self, queues: Collection[str]) -> Iterator[Bell]:
        bell = Bell()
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
            while True:
                if (message := await self._next_message(connection, node)) is None:
                    await connection.send_command("PING")
                    if (message := await self._next_message(connection, node)) is None:
                        return
                if message[0] == b"message":
                    for line in message[2].decode(errors="replace").split("\n"):
                        self._hear(*line.split(" ")[:3])
        finally:
            await connection.disconnect(nowait=True)

    async def _next_message(self, connection: AbstractConnection, node: Node) -> Any:
        """None after a silence, or once the node has been replaced: it will hear no more."""
        deadline = time.monotonic() + self._poll_s
        while node == self._routes.node_of(META) and (left_s := deadline - time.monotonic()) > 0:
            if message := await connection.read_response(timeout=min(left_s, CHECK_PRIMARY_S)):
                return message
        return None

    def _hear(self, match_id: str, short_hash: str = "", queue: str = "") -> None:
        self._listener.notice(match_id, short_hash)
        # One job needs one worker.
        for bell, queues in self.idle_workers.items() if queue else ():
            if queue in queues and not bell.is_rung:
                bell.ring()
                return
