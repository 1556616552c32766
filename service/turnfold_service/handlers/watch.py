"""WatchMatch. A watcher takes steps at its own pace, so a slow one holds nobody up."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import asynccontextmanager, suppress

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from turnfold.v1.match_service_pb2 import WatchMatchRequest, WatchMatchResponse
from turnfold_engine.match.events import Reissued
from turnfold_engine.match.match import Match
from turnfold_engine.rules.errors import RequestError
from turnfold_service.clock import now_ms
from turnfold_service.errors import (
    MalformedRequest,
    ShuttingDown,
    WrongToken,
)
from turnfold_service.handlers import auth, validation
from turnfold_service.live.encoding import Step
from turnfold_service.live.fanout import Fanout
from turnfold_service.live.subscription import Subscription
from turnfold_service.settings import Settings
from turnfold_service.store.log import history_lost
from turnfold_service.store.store import Store

TICK_S = 1.0
# A worker that restarts is back within this time, and its players need not be told.
NO_WORKER_AFTER_MS = 2_000


class Watcher:
    """Turns a subscription's steps into one caller's updates, with heartbeats between them."""

    __slots__ = (
        "_key",
        "_latest_only",
        "_token",
        "_viewer",
        "is_closing",
        "is_heartbeat_due",
        "no_worker",
        "quiet_s",
        "subscription",
        "wakeup",
    )

    def __init__(
        self,
        subscription: Subscription,
        viewer: int | None,
        token: str,
        receipt_key: Ed25519PrivateKey | None,
        latest_only: bool,
    ) -> None:
        self._viewer = viewer
        self._token = token
        self._key = receipt_key
        self._latest_only = latest_only
        self.subscription = subscription
        self.wakeup = subscription.wakeup
        self.quiet_s = 0.0
        self.no_worker = self.is_heartbeat_due = self.is_closing = False

    @property
    def seq(self) -> int:
        """Of the last event that it has been given."""
        return seen.seq if (seen := self.subscription.seen) else 0

    @property
    def has_ended(self) -> bool:
        return (seen := self.subscription.seen) is not None and seen.is_over

    async def next_update(self) -> bytes | None:
        """A WatchMatchResponse, or None if there is none until `wakeup` is set."""
        if self.has_ended:
            return None
        if self.is_closing:
            raise ShuttingDown("this server is stopping; call again")
        if step := await self._next_step():
            self.no_worker = False
            update = step.update(self._viewer, self._key)
        elif self.is_heartbeat_due:
            heartbeat = WatchMatchResponse(seq=self.seq, no_worker=self.no_worker, now_ms=now_ms())
            update = heartbeat.SerializeToString()
        else:
            return None
        self.quiet_s, self.is_heartbeat_due = 0, False
        return update

    def send_heartbeat(self) -> None:
        self.is_heartbeat_due = True
        self.wakeup.set()

    async def _next_step(self) -> Step | None:
        latest = None
        while step := await self.subscription.next_step():
            self._check_token(latest := step)
            if not self._latest_only:
                break
        return latest

    def _check_token(self, step: Step) -> None:
        if isinstance(event := step.after.event, Reissued) and step.before:
            held = auth.seat_of(step.before, self._token)
            if held == event.seat and auth.seat_of(step.after, self._token) is None:
                raise WrongToken("the operator has replaced this seat's token")


class Watches:
    def __init__(self, store: Store, fanout: Fanout, settings: Settings) -> None:
        self._store = store
        self._fanout = fanout
        self._heartbeat_s = settings.heartbeat_ms / 1000
        self._signing_key = settings.signing_key
        self._is_closing = False
        self.watchers: set[Watcher] = set()

    async def watch_match(self, request: WatchMatchRequest, token: str) -> AsyncGenerator[bytes]:
        async with self.open(request, token) as watcher:
            while not watcher.has_ended:
                if update := await watcher.next_update():
                    yield update
                else:
                    await watcher.wakeup.wait()

    @asynccontextmanager
    async def open(self, request: WatchMatchRequest, token: str) -> AsyncIterator[Watcher]:
        match_id = validation.match_id(request.match_id)
        viewer, start = await self._viewer_and_start(match_id, request, token)
        key = self._signing_key if request.with_receipt else None
        with self._fanout.subscribe(match_id, start) as subscription:
            # Most watches last long, and must not keep the position that they began at.
            del start
            watcher = Watcher(subscription, viewer, token, key, request.latest_only)
            watcher.is_closing = self._is_closing
            self.watchers.add(watcher)
            try:
                yield watcher
            finally:
                self.watchers.remove(watcher)

    async def keep_sending_heartbeats(self) -> None:
        """One timer for all watchers costs far less than one for each wait."""
        tick_s = min(TICK_S, self._heartbeat_s / 4)
        while True:
            await asyncio.sleep(tick_s)
            kept_waiting, since_ms = [], now_ms() - NO_WORKER_AFTER_MS
            for watcher in self.watchers:
                watcher.quiet_s += tick_s
                if watcher.quiet_s >= self._heartbeat_s:
                    watcher.send_heartbeat()
                seen = watcher.subscription.seen
                if seen and seen.event.time_ms < since_ms and seen.awaited_ai:
                    kept_waiting.append((watcher, seen))
            with suppress(RequestError, TimeoutError):
                async with asyncio.timeout(TICK_S):
                    await self._report_missing_workers(kept_waiting)

    def close(self) -> None:
        self._is_closing = True
        for watcher in self.watchers:
            watcher.is_closing = True
            watcher.wakeup.set()

    async def _viewer_and_start(
        self, match_id: str, request: WatchMatchRequest, token: str
    ) -> tuple[int | None, Match | None]:
        after_seq = request.after_seq
        after_hash = validation.after_hash(request.after_hash, after_seq)
        head = await self._store.log.load(match_id)
        as_seat = request.as_seat if request.HasField("as_seat") else None
        viewer = auth.authorise_viewer(head, token, as_seat)
        if after_seq == 0:
            return viewer, None
        if after_seq > head.seq and not after_hash:
            raise MalformedRequest(f"after_seq is {after_seq}, but the last event is {head.seq}")
        start = await self._store.log.earlier(head, after_seq)
        if after_hash not in ("", start.hash.hex()):
            raise history_lost(after_seq)
        return viewer, start

    async def _report_missing_workers(self, kept_waiting: list[tuple[Watcher, Match]]) -> None:
        for watcher, seen in kept_waiting:
            no_worker = await self._store.roster.lacks_worker(seen)
            if watcher.seq == seen.seq and no_worker != watcher.no_worker:
                watcher.no_worker = no_worker
                watcher.send_heartbeat()
