"""Redis pub/sub, by which one server wakes the watchers and idle workers of the others.

A notice only saves a wait. The stream says what happened, and a slow poll finds what was missed.
"""

import asyncio
import logging
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from typing import Protocol

from redis.asyncio.connection import AbstractConnection
from redis.exceptions import NoPermissionError, RedisError

from turnfold_service.store.keys import META, PRESENCE_CHANNEL, WAKE_CHANNEL
from turnfold_service.store.redis.address import TIMEOUT_S, Node
from turnfold_service.store.redis.pipe import Notice
from turnfold_service.store.redis.routing import Routes
from turnfold_service.wakeup import WakeupEvent

RESUBSCRIBE_S = 0.5
CHECK_PRIMARY_S = 0.5
# A notice's first word is a match's ID, a player's digest or this.
FEED_TOPIC = "feed"

logger = logging.getLogger(__name__)


def notice(match_id: str = "", head_hash: bytes = b"", queue: str = "", origin: str = "") -> Notice:
    """A match to look at, its new head, a queue with a job, and the server that appended."""
    return Notice(WAKE_CHANNEL, f"{match_id} {short_hash(head_hash)} {queue} {origin}")


def short_hash(head_hash: bytes) -> str:
    return head_hash[:6].hex()


class HeadListener(Protocol):
    def notice(self, match_id: str, head: str) -> None:
        """Another process has changed the match, and this is the short hash of its head."""

    async def poll(self) -> None:
        """Notices may have been missed."""


class NoticeSubscriber:
    def __init__(self, routes: Routes, origin: str, listener: HeadListener, poll_ms: int) -> None:
        self._routes = routes
        self._origin = origin
        self._listener = listener
        self._poll_s = poll_ms / 1000
        self._heard_at = 0.0
        self._waiters: dict[str, set[WakeupEvent]] = {}
        self.idle_workers: dict[WakeupEvent, Collection[str]] = {}

    @contextmanager
    def waiting_for_job(self, queues: Collection[str]) -> Iterator[WakeupEvent]:
        wakeup = WakeupEvent()
        self.idle_workers[wakeup] = queues
        try:
            yield wakeup
        finally:
            del self.idle_workers[wakeup]

    @contextmanager
    def waiting_for(self, topic: str) -> Iterator[WakeupEvent]:
        """For a match's event or hint, or for news in a player's feed or the backend's."""
        wakeup, waiters = WakeupEvent(), self._waiters.setdefault(topic, set())
        waiters.add(wakeup)
        try:
            yield wakeup
        finally:
            waiters.remove(wakeup)
            if not waiters:
                del self._waiters[topic]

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
                # First, so that this server is never counted as one of the first release.
                with suppress(NoPermissionError):
                    await connection.send_command("SUBSCRIBE", PRESENCE_CHANNEL)
                    await connection.read_response()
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
                    self._hear(*line.split(" ")[:4])

    def _hear(self, match_id: str, head: str = "", queue: str = "", origin: str = "") -> None:
        # Our own writer tells the listener itself, and the notice may overtake its reply.
        if head and origin != self._origin:
            self._listener.notice(match_id, head)
        for wakeup in self._waiters.get(match_id, ()):
            wakeup.set()
        # One job needs one worker.
        for wakeup, queues in self.idle_workers.items() if queue else ():
            if queue in queues and not wakeup.is_set:
                wakeup.set()
                return
