"""The newest steps of each watched match, read and folded once for all of its watchers.

A feed only saves work. A watcher that it cannot serve reads the log for itself.
"""

import asyncio
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from turnfold_engine.match.match import Match
from turnfold_engine.rules.errors import RequestError
from turnfold_service.live.encoding import Step
from turnfold_service.store.keys import short_hash
from turnfold_service.store.log import Log
from turnfold_service.wakeup import WakeupEvent

STEPS_KEPT = 6
# Few, because moves wait behind each batch.
MATCHES_PER_POLL = 40


class Feed:
    __slots__ = ("appends", "bells", "head", "heard", "is_behind", "reader", "recent")

    def __init__(self) -> None:
        self.head: Match | None = None
        """None if the log may no longer hold what the watchers have seen."""
        self.recent: deque[Step] = deque(maxlen=STEPS_KEPT)
        self.bells: set[WakeupEvent] = set()
        self.appends = 0
        """How many this replica has under way. Their notices may come before their replies."""
        self.heard: list[str] = []
        self.reader: asyncio.Task[None] | None = None
        self.is_behind = False

    def step_after(self, seen: Match) -> Step | None:
        for step in reversed(self.recent):
            if step.before is not None and step.before.hash == seen.hash:
                return step
        return None

    def extend(self, step: Step) -> bool:
        if self.head is None or step.before is None or step.before.hash != self.head.hash:
            return False
        self.head = step.after
        self.recent.append(step)
        self.ring()
        return True

    def has(self, short: str) -> bool:
        if self.head is not None and short_hash(self.head.hash) == short:
            return True
        return any(short_hash(step.after.hash) == short for step in self.recent)

    def ring(self) -> None:
        for bell in self.bells:
            bell.ring()


class Fanout:
    def __init__(self, log: Log, poll_ms: int) -> None:
        self._log = log
        self._poll_s = poll_ms / 1000
        self.by_match: dict[str, Feed] = {}

    @contextmanager
    def following(self, match_id: str, bell: WakeupEvent) -> Iterator[Feed]:
        feed = self.by_match.get(match_id) or self.by_match.setdefault(match_id, Feed())
        feed.bells.add(bell)
        try:
            yield feed
        finally:
            feed.bells.remove(bell)
            if not feed.bells:
                del self.by_match[match_id]

    def vouch(self, feed: Feed, head: Match) -> Match:
        """Tell the feed of a head just read from the log. Gives the copy that others share."""
        if (known := self._log.last_known(head.id)) and known.hash == head.hash:
            head = known
        if feed.head is None:
            feed.head = head
        elif feed.head.hash == head.hash:
            return feed.head
        else:
            # These may be newer than that head, or lost in a failover. Only the log can say.
            feed.recent.clear()
        self._catch_up(feed)
        return head

    def appended(self, feed: Feed, steps: Sequence[Step]) -> None:
        """End an append that `feed.appends` counted. It has steps only if it succeeded."""
        feed.appends -= 1
        for step in steps:
            if not feed.extend(step):
                feed.heard.append(short_hash(step.after.hash))
        if feed.heard and not feed.appends:
            heard, feed.heard = feed.heard, []
            if not all(map(feed.has, heard)):
                self._catch_up(feed)

    def notice(self, match_id: str, short_hash: str) -> None:
        if (feed := self.by_match.get(match_id)) is None:
            return
        if not short_hash:
            feed.ring()
        elif feed.appends:
            feed.heard.append(short_hash)
        elif not feed.has(short_hash):
            self._catch_up(feed)

    async def keep_polling(self) -> None:
        while True:
            await asyncio.sleep(self._poll_s)
            await self.poll()

    async def poll(self) -> None:
        watched = list(self.by_match)
        for start in range(0, len(watched), MATCHES_PER_POLL):
            batch = watched[start : start + MATCHES_PER_POLL]
            with suppress(RequestError):
                for match_id, head in zip(batch, await self._log.head_hashes(batch), strict=True):
                    if (feed := self.by_match.get(match_id)) and feed.head:
                        if feed.head.hash != head:
                            self._catch_up(feed)
                        elif not any(bell.is_rung for bell in feed.bells):
                            # Most matches are idle, and their watchers have had these.
                            feed.recent.clear()

    def _catch_up(self, feed: Feed) -> None:
        feed.is_behind = True
        if feed.reader is None:
            feed.reader = asyncio.create_task(self._read(feed))

    async def _read(self, feed: Feed) -> None:
        try:
            while feed.is_behind and (before := feed.head):
                feed.is_behind = False
                async for after in self._log.read(before.id, after=before):
                    if feed.extend(Step(before, after)):
                        self._log.remember(after)
                    elif not feed.has(short_hash(after.hash)):
                        feed.is_behind = True
                    before = after
        except RequestError:
            feed.head = None
            feed.recent.clear()
        finally:
            feed.reader = None
        if feed.head is None:
            feed.ring()
