"""Pub/sub, by which one server wakes the watchers and idle workers of the others.

A channel is named after the key with the news, so a server hears only what its clients wait for.
A notice only saves a wait. The key says what happened, and a slow poll finds what was missed.
"""

import secrets
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Protocol

from turnfold_service.errors import StoreError
from turnfold_service.redis.connection import Connection, command_request
from turnfold_service.redis.subscriber import Subscriber
from turnfold_service.schema.keys import MATCH_ID_LENGTH, Keys, ready_key
from turnfold_service.wakeup import WakeupEvent

# This begins a notice that is not about the match's log. Any other begins with a hash.
WORDS = "@"


def short_hash(head_hash: bytes) -> str:
    return head_hash[:6].hex()


class HeadListener(Protocol):
    """Hears of changes that other servers make to the matches that this one watches."""

    def notice(self, match_id: str, head: str) -> None:
        """Take note that another process has changed the match, to a head with this short hash."""

    def resync(self, match_id: str) -> None:
        """Check the match against the log, since its notices may have been missed."""


class Notices:
    """Subscribes to the channels that this server's clients wait on, and wakes those clients."""

    def __init__(self, connection: Connection, keys: Keys) -> None:
        self._connection = connection
        self._keys = keys
        self.origin = secrets.token_hex(6)
        """It names this server in its notices."""
        self._subscriber = Subscriber(connection.routes, self._hear)
        self._listener: HeadListener | None = None
        self.hearers: dict[str, Callable[[str, str, str], None]] = {}
        """By verb, each takes a match's ID, the server that speaks of it, and the words."""
        self.on_resync: list[Callable[[str], None]] = []
        """Each is given the ID of a match of which something may have been missed."""
        self._waiters: dict[str, set[WakeupEvent]] = {}
        self.idle_workers: dict[WakeupEvent, Collection[str]] = {}

    async def stay_subscribed(self, listener: HeadListener, poll_ms: int) -> None:
        self._listener = listener
        await self._subscriber.run(poll_ms / 1000)

    def channel_of(self, match_id: str) -> str:
        return self._keys.of(match_id).stream(match_id)

    def watch(self, match_id: str) -> None:
        self._subscriber.want(self.channel_of(match_id))

    def unwatch(self, match_id: str) -> None:
        self._subscriber.release(self.channel_of(match_id))

    @contextmanager
    def waiting_for(self, *channels: str) -> Iterator[WakeupEvent]:
        """Give an event that is set at any news on these channels: a match's, or a feed's."""
        wakeup = WakeupEvent()
        for channel in channels:
            self._waiters.setdefault(channel, set()).add(wakeup)
            self._subscriber.want(channel)
        try:
            yield wakeup
        finally:
            for channel in channels:
                self._subscriber.release(channel)
                self._waiters[channel].remove(wakeup)
                if not self._waiters[channel]:
                    del self._waiters[channel]

    @contextmanager
    def waiting_for_job(self, queues: Collection[str]) -> Iterator[WakeupEvent]:
        wakeup = WakeupEvent()
        channels = self.idle_workers[wakeup] = set(map(ready_key, queues))
        for channel in channels:
            self._subscriber.want(channel)
        try:
            yield wakeup
        finally:
            for channel in self.idle_workers.pop(wakeup):
                self._subscriber.release(channel)

    def of_append(self, channel: str, head_hash: bytes) -> tuple[str, int]:
        """Return an append's notice, and how many of the channel's subscribers do not need it."""
        is_ours = channel not in self._waiters and self._subscriber.is_listening(channel)
        return f"{short_hash(head_hash)} {self.origin}", int(is_ours)

    async def announce(self, match_id: str, head_hash: bytes = b"") -> None:
        """Tell the other servers of a change to a match that is no append."""
        with suppress(StoreError):
            await self._connection.call(
                "SPUBLISH", self.channel_of(match_id), short_hash(head_hash)
            )

    async def tell(self, words_by_match: Mapping[str, tuple[str, str]]) -> list[str]:
        """Send a verb and its words to those who watch each match. Return the IDs that failed."""
        answers = await self._connection.send_each(
            [
                command_request(
                    "SPUBLISH", self.channel_of(one), f"{WORDS}{self.origin} {verb} {words}"
                )
                for one, (verb, words) in words_by_match.items()
            ]
        )
        results = zip(words_by_match, answers, strict=True)
        return [match_id for match_id, answer in results if isinstance(answer, StoreError)]

    def _hear(self, channel: str, message: str | None) -> None:
        if channel.startswith(ready_key("")):
            self._wake_a_worker(channel)
        elif message and message.startswith(WORDS):
            origin, _, rest = message.removeprefix(WORDS).partition(" ")
            verb, _, words = rest.partition(" ")
            if origin != self.origin and (hear := self.hearers.get(verb)):
                hear(channel[-MATCH_ID_LENGTH:], origin, words)
        else:
            for wakeup in self._waiters.get(channel, ()):
                wakeup.set()
            if self._listener and ":match:" in channel:
                head, _, origin = (message or "").partition(" ")
                if message is None:
                    for resync in (self._listener.resync, *self.on_resync):
                        resync(channel[-MATCH_ID_LENGTH:])
                # Our own writer tells the listener itself, and the notice may overtake its reply.
                elif head and origin != self.origin:
                    self._listener.notice(channel[-MATCH_ID_LENGTH:], head)

    def _wake_a_worker(self, channel: str) -> None:
        """Wake one idle worker, which is all that one job needs."""
        for wakeup, channels in self.idle_workers.items():
            if channel in channels and not wakeup.is_set:
                wakeup.set()
                return
