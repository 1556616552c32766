"""The fan-out: each new step of a match is read, folded and encoded once for all its watchers.

This server's writer publishes its steps here. Another's are announced on the match's channel, and
read from the log. A notice may be lost, so a slow poll compares each watched head with Redis's.
"""

import asyncio
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress

from turnfold_engine.match.match import Match
from turnfold_engine.rules.errors import RequestError
from turnfold_service.errors import StoreError
from turnfold_service.log.notices import short_hash
from turnfold_service.log.reader import Log
from turnfold_service.log.steps import Step
from turnfold_service.wakeup import WakeupEvent
from turnfold_service.watch.subscription import Subscription

# They are few, because moves wait behind each batch.
MATCHES_PER_POLL = 40


class Topic:
    """One watched match."""

    __slots__ = ("is_stale", "reader", "subscriptions")

    def __init__(self) -> None:
        self.subscriptions: set[Subscription] = set()
        self.is_stale = False
        """Whether the log may have changed since the reader last began to read it."""
        self.reader: asyncio.Task[None] | None = None


class Fanout:
    """Hands each step of a watched match to all of its subscriptions."""

    def __init__(self, log: Log, poll_ms: int) -> None:
        self._log = log
        self._notices = log.notices
        self._poll_ms = poll_ms
        self._to_resync: set[str] = set()
        self._must_resync = WakeupEvent()
        self._topics: dict[str, Topic] = {}

    @contextmanager
    def subscribe(self, match_id: str, after: Match | None) -> Iterator[Subscription]:
        """Subscribe to each step that follows `after`, or from the first step on."""
        subscription = Subscription(self._log, match_id, after)
        # This frame must not keep that position for as long as the watch lasts.
        del after
        if (topic := self._topics.get(match_id)) is None:
            topic = self._topics[match_id] = Topic()
            self._notices.watch(match_id)
        topic.subscriptions.add(subscription)
        try:
            yield subscription
        finally:
            topic.subscriptions.remove(subscription)
            if not topic.subscriptions:
                del self._topics[match_id]
                self._notices.unwatch(match_id)
                if topic.reader:
                    topic.reader.cancel()

    def subscriptions_to(self, match_id: str) -> Collection[Subscription]:
        topic = self._topics.get(match_id)
        return topic.subscriptions if topic else ()

    def publish(self, steps: Sequence[Step]) -> None:
        """Hand on the steps that this server has just appended."""
        match_id = steps[0].after.id
        if topic := self._topics.get(match_id):
            taken = [one.offer(step) for step in steps for one in topic.subscriptions]
            if not all(taken):
                self.refresh(match_id)

    def notice(self, match_id: str, head: str) -> None:
        """Read the log, unless every subscription has got to the event with this short hash."""
        if (topic := self._topics.get(match_id)) and not all(
            one.tail and short_hash(one.tail.hash) == head for one in topic.subscriptions
        ):
            self.refresh(match_id)

    def resync(self, match_id: str) -> None:
        self._to_resync.add(match_id)
        self._must_resync.set()

    def refresh(self, match_id: str) -> None:
        """Read the match's log again, as it may have changed."""
        if topic := self._topics.get(match_id):
            topic.is_stale = True
            if topic.reader is None or topic.reader.done():
                topic.reader = asyncio.create_task(self._read_while_stale(topic))

    async def poll(self, match_ids: Iterable[str] | None = None) -> None:
        """Compare the heads of those matches, or of all that are watched, with Redis's."""
        watched = [one for one in match_ids or self._topics if one in self._topics]
        for start in range(0, len(watched), MATCHES_PER_POLL):
            batch = watched[start : start + MATCHES_PER_POLL]
            with suppress(StoreError):
                for match_id, head in zip(batch, await self._log.head_hashes(batch), strict=True):
                    self.notice(match_id, short_hash(head or b""))

    async def keep_polling(self) -> None:
        while True:
            await asyncio.sleep(self._poll_ms / 1000)
            await self.poll()

    async def keep_listening(self) -> None:
        await self._notices.stay_subscribed(self, self._poll_ms)

    async def keep_resyncing(self) -> None:
        while True:
            await self._must_resync.wait()
            match_ids, self._to_resync = self._to_resync, set()
            await self.poll(match_ids)

    async def _read_while_stale(self, topic: Topic) -> None:
        while topic.is_stale:
            topic.is_stale = False
            try:
                head = await self._read_for_live(topic)
            except RequestError:
                # Each then reads for itself, and gets the error only if it concerns it.
                head = None
            for one in topic.subscriptions:
                if not (head and one.tail and one.tail.hash == head.hash):
                    one.fall_behind()
        topic.reader = None

    async def _read_for_live(self, topic: Topic) -> Match | None:
        """Offer all that follows the oldest live subscription, and return the log's head."""
        tails = [one.tail for one in topic.subscriptions if one.tail]
        if (head := min(tails, key=lambda tail: tail.seq, default=None)) is None:
            return None
        async for after in self._log.read(head.id, after=head):
            step = Step(head, after)
            self._log.cache.advance(head, [after])
            for one in topic.subscriptions:
                one.offer(step)
            head = after
        return head
