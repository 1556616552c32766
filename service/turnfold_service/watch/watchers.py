"""WatchMatch: lets callers in to watch, and sends every watcher's heartbeats."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field

from turnfold.v1.match_service_pb2 import WatchMatchRequest
from turnfold_engine.match.match import Match
from turnfold_engine.rules.errors import RequestError
from turnfold_service import validation
from turnfold_service.auth.principal import Principal
from turnfold_service.clocks.timekeeper import Timekeeper
from turnfold_service.errors import (
    MalformedRequest,
)
from turnfold_service.jobs.registry import WorkerRegistry
from turnfold_service.log.reader import Log, history_lost
from turnfold_service.log.reading import read_match
from turnfold_service.redis.clock import now_ms
from turnfold_service.settings import Settings
from turnfold_service.watch.fanout import Fanout
from turnfold_service.watch.presence import Presence
from turnfold_service.watch.watcher import Admission, Surroundings, Watcher

TICK_S = 1.0
# A worker that restarts is back within this time, and its players need not be told.
NO_WORKER_AFTER_MS = 2_000


@dataclass
class Watches:
    """Serves WatchMatch, and keeps all of this server's watchers."""

    _log: Log
    _fanout: Fanout
    _presence: Presence
    _timekeeper: Timekeeper
    _registry: WorkerRegistry
    _settings: Settings
    _is_closing: bool = False
    watchers: set[Watcher] = field(default_factory=set)

    def __post_init__(self) -> None:
        self._surroundings = Surroundings(self._log.people, self._timekeeper, self._presence)

    async def watch_match(
        self, request: WatchMatchRequest, caller: Principal
    ) -> AsyncGenerator[bytes]:
        async with self.open(request, caller) as watcher:
            while not watcher.has_ended:
                if update := await watcher.next_update():
                    yield update
                    del update
                    # Whatever else calls for an update sets the wakeup.
                    if watcher.has_ended or not watcher.subscription.is_idle:
                        continue
                await watcher.wakeup.wait()

    @asynccontextmanager
    async def open(self, request: WatchMatchRequest, caller: Principal) -> AsyncIterator[Watcher]:
        match_id = validation.match_id(request.match_id)
        admission, start = await self._admit(request, caller.invited_by(request.invitation))
        key = self._settings.signing_key if request.with_receipt else None
        with self._fanout.subscribe(match_id, start) as subscription:
            # Most watches last long, and must not keep the position that they began at.
            del start
            watcher = Watcher(subscription, self._surroundings, admission, key, request)
            watcher.is_closing = self._is_closing
            self.watchers.add(watcher)
            self._presence.note_change(match_id)
            try:
                yield watcher
            finally:
                self.watchers.remove(watcher)
                self._presence.note_change(match_id)

    async def keep_sending_heartbeats(self) -> None:
        """Send every watcher's heartbeats. One timer for all costs far less than one for each."""
        heartbeat_s = self._settings.heartbeat_ms / 1000
        tick_s = min(TICK_S, heartbeat_s / 4)
        while True:
            await asyncio.sleep(tick_s)
            kept_waiting, since_ms = [], now_ms() - NO_WORKER_AFTER_MS
            for watcher in self.watchers:
                watcher.quiet_s += tick_s
                if watcher.quiet_s >= heartbeat_s:
                    watcher.send_heartbeat()
                elif watcher.caller.is_in_doubt:
                    watcher.wakeup.set()
                subscription, line = watcher.subscription, watcher.line
                if line and line.is_silent != subscription.is_away:
                    subscription.is_away = line.is_silent
                    self._presence.note_change(subscription.match_id)
                seen = subscription.seen
                if seen and watcher.follows_clock and (seen.created.clock or seen.start_by_ms):
                    watcher.follow_clock(seen)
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

    async def _admit(
        self, request: WatchMatchRequest, caller: Principal
    ) -> tuple[Admission, Match | None]:
        """Let the caller in, and return with that the match from which the watch goes on."""
        after_seq = request.after_seq
        after_hash = validation.after_hash(request.after_hash, after_seq)
        read = await read_match(self._log, request.match_id, caller)
        head = read.match
        if head.deadline_ms and self._timekeeper.is_behind:
            await self._timekeeper.catch_up()
        viewer = read.viewer(request.as_seat if request.HasField("as_seat") else None)
        if after_seq > head.seq and not after_hash:
            raise MalformedRequest(f"after_seq is {after_seq}, but the last event is {head.seq}")
        start = await self._log.earlier(head, after_seq) if after_seq else None
        if start and after_hash not in ("", start.hash.hex()):
            raise history_lost(after_seq)
        return Admission(read.caller, viewer, head.seq), start

    async def _report_missing_workers(self, kept_waiting: list[tuple[Watcher, Match]]) -> None:
        for watcher, seen in kept_waiting:
            no_worker = await self._registry.lacks_worker(seen)
            if watcher.seq == seen.seq and no_worker != watcher.no_worker:
                watcher.no_worker = no_worker
                watcher.send_heartbeat()
