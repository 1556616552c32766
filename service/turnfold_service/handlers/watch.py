"""WatchMatch. A watcher takes steps at its own pace, so a slow one holds nobody up."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import suppress

from turnfold.v1.match_service_pb2 import WatchMatchRequest, WatchMatchResponse
from turnfold_engine.match.events import Reissued
from turnfold_engine.match.match import Match
from turnfold_engine.rules.errors import RequestError
from turnfold_service.clock import now_ms
from turnfold_service.errors import HistoryLost, MalformedRequest, ShuttingDown, WrongToken
from turnfold_service.handlers import auth, validation
from turnfold_service.live.encoding import Step
from turnfold_service.live.fanout import Fanout
from turnfold_service.settings import Settings
from turnfold_service.store.log import Log, history_lost, not_found
from turnfold_service.store.roster import Roster
from turnfold_service.wakeup import WakeupEvent

TICK_S = 1.0
# A worker that restarts is back within this time, and its players need not be told.
NO_WORKER_AFTER_MS = 2_000


class Watcher(WakeupEvent):
    __slots__ = ("is_heartbeat_due", "match_id", "no_worker", "quiet_s", "seen", "viewer")

    def __init__(self, match_id: str, viewer: int | None, seen: Match | None) -> None:
        super().__init__()
        self.match_id = match_id
        self.viewer = viewer
        self.seen = seen
        self.quiet_s = 0.0
        self.no_worker = False
        self.is_heartbeat_due = False


class Watching:
    def __init__(self, log: Log, feeds: Fanout, roster: Roster, settings: Settings) -> None:
        self._log = log
        self._feeds = feeds
        self._roster = roster
        self._heartbeat_s = settings.heartbeat_ms / 1000
        self._signing_key = settings.signing_key
        self._is_closing = False
        self.watchers: set[Watcher] = set()

    async def watch(self, request: WatchMatchRequest, token: str) -> AsyncGenerator[bytes]:
        updates = self.follow(await self.admit(request, token), request, token)
        try:
            async for update in updates:
                if update:
                    yield update
        finally:
            await updates.aclose()

    async def admit(self, request: WatchMatchRequest, token: str) -> Watcher:
        after_hash = validation.after_hash(request.after_hash, request.after_seq)
        head = await self._log.load(validation.match_id(request.match_id))
        as_seat = request.as_seat if request.HasField("as_seat") else None
        viewer = auth.authorise_viewer(head, token, as_seat)
        if request.after_seq == 0:
            return Watcher(head.id, viewer, None)
        if request.after_seq > head.seq and not after_hash:
            message = f"after_seq is {request.after_seq}, but the last event is {head.seq}"
            raise MalformedRequest(message)
        start = await self._log.earlier(head, request.after_seq)
        if after_hash not in ("", start.hash.hex()):
            raise history_lost(request.after_seq)
        return Watcher(head.id, viewer, start)

    async def follow(
        self, watcher: Watcher, request: WatchMatchRequest, token: str
    ) -> AsyncGenerator[bytes]:
        """Each WatchMatchResponse until the match's last, and an empty one before each wait."""
        latest_only, with_receipt = request.latest_only, request.with_receipt
        step: Step | None
        self.watchers.add(watcher)
        try:
            # Following starts before the first read, so no event can fall between the two.
            with self._feeds.following(watcher.match_id, watcher) as feed:
                must_read = True
                while not (watcher.seen and watcher.seen.is_over):
                    if self._is_closing:
                        raise ShuttingDown("this replica is stopping; call again")
                    if must_read or watcher.seen is None or feed.head is None:
                        async for step in self._read(watcher, token, latest_only=latest_only):
                            yield self._update(watcher, step, with_receipt)
                        assert watcher.seen is not None
                        watcher.seen, must_read = self._feeds.vouch(feed, watcher.seen), False
                        if watcher.seen.is_over:
                            break
                    elif feed.head.hash == watcher.seen.hash:
                        if watcher.is_heartbeat_due:
                            yield self._heartbeat(watcher, watcher.seen)
                    elif step := feed.step_after(watcher.seen):
                        self._check_token(watcher, step.after, token)
                        watcher.seen = step.after
                        if not latest_only or step.after is feed.head:
                            yield self._update(watcher, step, with_receipt)
                        continue
                    else:
                        must_read = True
                        continue
                    # Most watchers wait for long, and should hold nothing meanwhile.
                    step = None
                    yield b""
                    await watcher.wait()
        finally:
            self.watchers.remove(watcher)

    async def keep_time(self) -> None:
        """One timer for all watchers costs far less than one for each wait."""
        tick_s = min(TICK_S, self._heartbeat_s / 4)
        while True:
            await asyncio.sleep(tick_s)
            kept_waiting, since_ms = [], now_ms() - NO_WORKER_AFTER_MS
            for watcher in self.watchers:
                watcher.quiet_s += tick_s
                if watcher.quiet_s >= self._heartbeat_s:
                    watcher.is_heartbeat_due = True
                    watcher.ring()
                if (seen := watcher.seen) and seen.event.time_ms < since_ms and seen.awaited_ai:
                    kept_waiting.append((watcher, seen))
            with suppress(RequestError, TimeoutError):
                async with asyncio.timeout(TICK_S):
                    await self._tell_of_workers(kept_waiting)

    def close(self) -> None:
        self._is_closing = True
        for watcher in self.watchers:
            watcher.ring()

    async def _tell_of_workers(self, kept_waiting: list[tuple[Watcher, Match]]) -> None:
        for watcher, seen in kept_waiting:
            no_worker = await self._roster.lacks_worker(seen)
            if watcher.seen is seen and no_worker != watcher.no_worker:
                watcher.no_worker, watcher.is_heartbeat_due = no_worker, True
                watcher.ring()

    async def _read(
        self, watcher: Watcher, token: str, *, latest_only: bool
    ) -> AsyncGenerator[Step]:
        step = None
        try:
            async for after in self._log.read(watcher.match_id, after=watcher.seen):
                self._check_token(watcher, after, token)
                step, watcher.seen = Step(watcher.seen, after), after
                if not latest_only:
                    yield step
        except RequestError as error:
            if isinstance(error, HistoryLost) and not await self._log.exists(watcher.match_id):
                raise not_found(watcher.match_id) from None
            raise
        if latest_only and step:
            yield step

    def _check_token(self, watcher: Watcher, after: Match, token: str) -> None:
        if isinstance(after.event, Reissued) and (before := watcher.seen):
            held = auth.seat_of(before, token)
            if held == after.event.seat and auth.seat_of(after, token) is None:
                raise WrongToken("the operator has replaced this seat's token")

    def _update(self, watcher: Watcher, step: Step, with_receipt: bool) -> bytes:
        watcher.quiet_s, watcher.is_heartbeat_due, watcher.no_worker = 0, False, False
        update = step.update(watcher.viewer)
        if with_receipt:
            update += step.receipt(WatchMatchResponse.RECEIPT_FIELD_NUMBER, self._signing_key)
        return update

    def _heartbeat(self, watcher: Watcher, seen: Match) -> bytes:
        watcher.quiet_s, watcher.is_heartbeat_due = 0, False
        heartbeat = WatchMatchResponse(seq=seen.seq, no_worker=watcher.no_worker, now_ms=now_ms())
        return heartbeat.SerializeToString()
