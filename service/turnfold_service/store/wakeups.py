"""Tells this replica's watchers and idle workers to look again.

A notice only saves a wait. The stream says what happened, and a slow poll finds what was missed.
"""

import asyncio
import logging
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from redis.exceptions import RedisError

from turnfold_engine.refusals import Refusal
from turnfold_service.store.connection import Connection
from turnfold_service.store.keys import WAKE_CHANNEL
from turnfold_service.store.log import Log

RESUBSCRIBE_S = 0.5
MATCHES_PER_POLL = 500

logger = logging.getLogger(__name__)


@dataclass(eq=False)
class Bell:
    seen_hash: bytes | None = None
    """The head that a watcher has caught up with."""
    rung: asyncio.Event = field(default_factory=asyncio.Event)

    async def wait(self, timeout_s: float) -> bool:
        """Whether it rang, before or during the wait."""
        with suppress(TimeoutError):
            async with asyncio.timeout(timeout_s):
                await self.rung.wait()
        rang = self.rung.is_set()
        self.rung.clear()
        return rang


class Wakeups:
    def __init__(self, connection: Connection, log: Log, poll_ms: int) -> None:
        self._redis = connection.redis
        self._log = log
        self._poll_s = poll_ms / 1000
        self.watchers: dict[str, set[Bell]] = {}
        self.idle_workers: dict[Bell, Collection[str]] = {}

    @contextmanager
    def watching(self, match_id: str) -> Iterator[Bell]:
        bell = Bell()
        self.watchers.setdefault(match_id, set()).add(bell)
        try:
            yield bell
        finally:
            self.watchers[match_id].remove(bell)
            if not self.watchers[match_id]:
                del self.watchers[match_id]

    @contextmanager
    def waiting_for(self, queues: Collection[str]) -> Iterator[Bell]:
        bell = Bell()
        self.idle_workers[bell] = queues
        try:
            yield bell
        finally:
            del self.idle_workers[bell]

    async def run(self) -> None:
        await asyncio.gather(self._stay_subscribed(), self._keep_polling())

    async def _stay_subscribed(self) -> None:
        while True:
            try:
                await self._listen()
            except (RedisError, OSError) as error:
                logger.debug("the subscription ended: %s", error)
            await asyncio.sleep(RESUBSCRIBE_S)

    async def _listen(self) -> None:
        """Return when the subscription stops answering, which it may do without an error."""
        async with self._redis.pubsub() as subscription:
            await subscription.subscribe(WAKE_CHANNEL)
            while True:
                message = await subscription.get_message(timeout=self._poll_s)
                if message is None:
                    await subscription.ping()
                    message = await subscription.get_message(timeout=self._poll_s)
                if message is None:
                    return
                if message["type"] == "message":
                    match_id, _, queue = message["data"].decode(errors="replace").partition(" ")
                    self._ring(match_id, queue)
                elif message["type"] == "subscribe":
                    await self._poll()

    def _ring(self, match_id: str, queue: str) -> None:
        for bell in self.watchers.get(match_id, ()):
            bell.rung.set()
        # One job needs one worker.
        for bell, queues in self.idle_workers.items() if queue else ():
            if queue in queues and not bell.rung.is_set():
                bell.rung.set()
                return

    async def _keep_polling(self) -> None:
        while True:
            await asyncio.sleep(self._poll_s)
            await self._poll()

    async def _poll(self) -> None:
        watched = list(self.watchers)
        with suppress(Refusal):
            for start in range(0, len(watched), MATCHES_PER_POLL):
                batch = watched[start : start + MATCHES_PER_POLL]
                for match_id, head in zip(batch, await self._log.head_hashes(batch), strict=True):
                    for bell in self.watchers.get(match_id, ()):
                        if bell.seen_hash != head:
                            bell.rung.set()
