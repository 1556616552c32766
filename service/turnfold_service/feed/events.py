"""WatchEvents: the backend's feed of all matches, or a player's feed of their own."""

import asyncio
from collections.abc import AsyncGenerator, Callable, Sequence

from turnfold.v1 import match_service_pb2 as pb
from turnfold.v1.match_pb2 import MatchSummary
from turnfold_service import validation
from turnfold_service.auth import policy
from turnfold_service.auth.principal import Principal
from turnfold_service.errors import MalformedRequest, ShuttingDown
from turnfold_service.feed.listings import Listings, place_of
from turnfold_service.feed.lists import disclosed
from turnfold_service.feed.parts import WHOLE, Part
from turnfold_service.feed.reader import FeedEvent, FeedReader, Retention, Wish
from turnfold_service.log.reader import Log
from turnfold_service.redis.clock import now_ms
from turnfold_service.schema.database import Database
from turnfold_service.settings import Settings
from turnfold_service.wakeup import WakeupEvent

# A token that has ended is sent nothing more, and its stream is closed within this time.
CHECK_TOKEN_EVERY_S = 1.0


class Feeds:
    """Serves WatchEvents."""

    def __init__(
        self,
        database: Database,
        log: Log,
        listings: Listings,
        retention: Retention,
        amend: Callable[[MatchSummary], None],
        settings: Settings,
    ) -> None:
        """`amend` puts a summary's deadlines off by the outages since it was stored."""
        self._amend = amend
        self._database = database
        self._listings = listings
        self._notices = log.notices
        self._retention = retention
        self._heartbeat_s = settings.heartbeat_ms / 1000
        self._poll_s = min(settings.poll_ms, retention.margin_ms) / 1000
        self._is_closing = False
        self._streams: dict[WakeupEvent, Principal] = {}
        self._sending_ms: dict[WakeupEvent, int] = {}
        """For each backend that is being sent events, this is when the first reached the feed."""

    async def watch_events(
        self, request: pb.WatchEventsRequest, caller: Principal
    ) -> AsyncGenerator[pb.WatchEventsResponse]:
        policy.authorise(caller, policy.FOLLOW)
        wish, cursor = _wish_in(request, caller), validation.cursor(request.cursor)
        reader = FeedReader(self._database, self._retention, wish, cursor)
        clock = asyncio.get_running_loop().time
        heartbeat_at = sent_at = clock()
        with self._notices.waiting_for(*reader.channels) as wakeup:
            self._streams[wakeup] = caller
            try:
                while True:
                    await self._check(caller)
                    if events := await reader.read():
                        if not wish.digest:
                            self._sending_ms[wakeup] = events[0].time_ms
                        for response in await self._responses(events, caller):
                            await self._check(caller)
                            yield response
                        sent_at = clock()
                    if reader.is_caught_up:
                        self._sending_ms.pop(wakeup, None)
                        if clock() >= heartbeat_at:
                            yield pb.WatchEventsResponse(cursor=reader.cursor)
                            heartbeat_at = (sent_at := clock()) + self._heartbeat_s
                        await wakeup.wait_at_most(min(heartbeat_at - clock(), self._poll_s))
                    elif clock() >= sent_at + self._heartbeat_s:
                        # A client takes a long silence for a lost stream.
                        yield pb.WatchEventsResponse(cursor=reader.cursor)
                        sent_at = clock()
            finally:
                del self._streams[wakeup]
                self._sending_ms.pop(wakeup, None)

    def reader_lag_s(self) -> float:
        """Return how far the slowest of this server's backends is behind the feed."""
        now = now_ms()
        return (now - min([now, *self._sending_ms.values()])) / 1000

    async def keep_checking_tokens(self) -> None:
        while True:
            await asyncio.sleep(CHECK_TOKEN_EVERY_S)
            for wakeup, caller in self._streams.items():
                if caller.is_in_doubt:
                    wakeup.set()

    def close(self) -> None:
        self._is_closing = True
        for wakeup in self._streams:
            wakeup.set()

    async def _check(self, caller: Principal) -> None:
        if self._is_closing:
            raise ShuttingDown("this server is stopping; call again")
        await caller.confirm()

    async def _responses(
        self, events: Sequence[FeedEvent], caller: Principal
    ) -> list[pb.WatchEventsResponse]:
        """Add each event's names from its match's listing and people, since the feed holds none."""
        places = {event.summary.match_id: place_of(event.summary) for event in events}
        found = await self._listings.describe_all(places.values())
        described, responses = dict(zip(places, found, strict=True)), []
        for kind, summary, cursor, last_hash, _ in events:
            listed, people = described[summary.match_id]
            for seat, now in zip(summary.seats, listed.seats if listed else (), strict=False):
                if (seat.open, seat.pseudonym) == (now.open, now.pseudonym):
                    seat.name = now.name
            self._amend(summary)
            responses.append(
                pb.WatchEventsResponse(
                    cursor=cursor,
                    kind=kind,
                    hash=last_hash,
                    summary=disclosed(summary, people, caller),
                )
            )
        return responses


def _wish_in(request: pb.WatchEventsRequest, caller: Principal) -> Wish:
    part, kinds = Part.asked(request.part, request.parts), frozenset(request.kinds)
    if caller.player and part != WHOLE:
        raise MalformedRequest("a player's feed has no parts")
    # A kind that only a later release knows is let through, so that a rollout breaks no reader.
    if pb.EVENT_KIND_UNSPECIFIED in kinds:
        raise MalformedRequest("kinds cannot hold EVENT_KIND_UNSPECIFIED")
    return Wish(caller.player.digest if caller.player else "", kinds, part)
