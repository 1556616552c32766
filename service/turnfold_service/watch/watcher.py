"""One watch. It takes steps at its own pace, so a slow one holds nobody up."""

from typing import NamedTuple

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from turnfold.v1.match_service_pb2 import WatchMatchRequest, WatchMatchResponse
from turnfold_engine.match.clocks import deadline_of
from turnfold_engine.match.events import Joined, Reissued, Reserved, Vacated
from turnfold_engine.match.match import Match
from turnfold_engine.views.wire import nested
from turnfold_service.auth import policy
from turnfold_service.auth.principal import Principal
from turnfold_service.clocks.timekeeper import Timekeeper
from turnfold_service.errors import (
    ShuttingDown,
    WrongToken,
)
from turnfold_service.log.people import PeopleStore
from turnfold_service.log.steps import VIEW_FIELD, Viewer
from turnfold_service.redis.clock import now_ms
from turnfold_service.watch.line import LINE
from turnfold_service.watch.presence import Presence
from turnfold_service.watch.subscription import Subscription

HEARTBEATS_PER_TURN = 8
SEAT_CHANGES = (Joined, Reserved, Vacated, Reissued)


class Admission(NamedTuple):
    """A caller who has been let in to watch."""

    caller: Principal
    viewer: Viewer
    seq: int
    """This is the seq of the head by which the caller was authorised."""


class Surroundings(NamedTuple):
    """The parts of the server that all of its watchers share."""

    people: PeopleStore
    timekeeper: Timekeeper
    presence: Presence


class Watcher:
    """Turns a subscription's steps into one caller's updates, with heartbeats between them."""

    __slots__ = (
        "_admitted_at",
        "_around",
        "_given_back_ms",
        "_in_view_ms",
        "_key",
        "_latest_only",
        "_told_connected",
        "_viewer",
        "caller",
        "find_again",
        "follows_clock",
        "has_ended",
        "is_closing",
        "is_heartbeat_due",
        "line",
        "no_worker",
        "quiet_s",
        "subscription",
        "wakeup",
    )

    def __init__(
        self,
        subscription: Subscription,
        around: Surroundings,
        admission: Admission,
        receipt_key: Ed25519PrivateKey | None,
        request: WatchMatchRequest,
    ) -> None:
        self._around = around
        self.caller, self._viewer, self._admitted_at = admission
        self._key = receipt_key
        self._latest_only = request.latest_only
        self.follows_clock = request.clock_heartbeats
        seen = subscription.seen
        self._in_view_ms = around.timekeeper.shown_ms(seen, self._viewer.seat) if seen else 0
        """The caller's view has so much time given back, and its last heartbeat the rest."""
        self._given_back_ms = 0
        self._told_connected = 0 if request.presence else None
        """These seats were in the last heartbeat. It is None if the caller did not ask for them."""
        self.subscription = subscription
        subscription.seat = self._viewer.seat
        self.has_ended = seen is not None and seen.is_over
        self.wakeup = subscription.wakeup
        self.line = LINE.get()
        self.quiet_s = 0.0
        self.no_worker = self.find_again = self.is_heartbeat_due = self.is_closing = False

    @property
    def seq(self) -> int:
        """The seq of the last event that the watcher has been given."""
        return seen.seq if (seen := self.subscription.seen) else 0

    async def next_update(self) -> bytes | None:
        """Return an encoded WatchMatchResponse, or None if there is none until `wakeup` is set."""
        if self.has_ended:
            return None
        if self.is_closing:
            raise ShuttingDown("this server is stopping; call again")
        latest, subscription = None, self.subscription
        while not subscription.is_idle and (step := await subscription.next_step()):
            latest, match = step, step.after
            self.has_ended = match.is_over
            is_plain = not isinstance(match.event, SEAT_CHANGES)
            if not (is_plain and self._around.people.cached(match) is self._viewer.people):
                await self._update_viewer(match)
            if not self._latest_only:
                break
        # This comes after the steps were taken, so that a token that has ended sees nothing newer.
        if latest or self.caller.is_in_doubt:
            await self.caller.confirm()
        if latest:
            update = latest.update(self._viewer, self._key) + self._amendment(latest.after)
            self.no_worker, self._given_back_ms = False, 0
        elif self.is_heartbeat_due or self._has_table_news:
            update, self.is_heartbeat_due = self._heartbeat(), False
        else:
            return None
        if self.is_heartbeat_due or self._has_table_news:
            self.wakeup.set()
        self.quiet_s = 0
        return update

    @property
    def follows_presence(self) -> bool:
        return self._told_connected is not None

    def follow_clock(self, seen: Match) -> None:
        """Send a heartbeat if time has been given back, or if a quiet watch could cost a turn."""
        clock = seen.created.clock
        is_too_quiet = clock and self.quiet_s >= max(clock.first_turn_s / HEARTBEATS_PER_TURN, 1)
        if is_too_quiet or self._owed_since_view_ms(seen) != self._given_back_ms:
            self.send_heartbeat()

    def send_heartbeat(self) -> None:
        self.is_heartbeat_due = True
        self.wakeup.set()

    @property
    def _has_table_news(self) -> bool:
        subscription = self.subscription
        return bool(subscription.signals) or self._told_connected not in (
            None,
            subscription.connected,
        )

    def _amendment(self, match: Match) -> bytes:
        """Return what outages have changed in a view, unless it is only history."""
        timekeeper, seat, self._in_view_ms = self._around.timekeeper, self._viewer.seat, 0
        if match.seq < self._admitted_at or not (amendment := timekeeper.amendment(match, seat)):
            return b""
        self._in_view_ms = timekeeper.shown_ms(match, seat)
        return nested(VIEW_FIELD, amendment)

    def _owed_since_view_ms(self, seen: Match) -> int:
        return self._around.timekeeper.owed_ms(seen, self._viewer.seat) - self._in_view_ms

    def _heartbeat(self) -> bytes:
        subscription, seat = self.subscription, self._viewer.seat
        heartbeat = WatchMatchResponse(seq=self.seq, no_worker=self.no_worker, now_ms=now_ms())
        if (seen := subscription.seen) and self.follows_clock:
            heartbeat.given_back_ms = self._given_back_ms = self._owed_since_view_ms(seen)
            if due_ms := deadline_of(seen, seat) or seen.deadline_ms or seen.start_by_ms:
                heartbeat.deadline_ms = due_ms + self._in_view_ms + self._given_back_ms
                heartbeat.outage = self._around.timekeeper.is_behind
        if self.follows_presence:
            self._told_connected = seats = subscription.connected
            heartbeat.connected.extend(n for n in range(seats.bit_length()) if seats >> n & 1)
            heartbeat.find_again = self.find_again
        if subscription.signals:
            heartbeat.signal.CopyFrom(subscription.signals[0])
            subscription.signals = subscription.signals[1:]
        return heartbeat.SerializeToString()

    async def _update_viewer(self, match: Match) -> None:
        viewer = self._viewer
        if (
            match.pseudonyms
            and (people := await self._around.people.of(match)) is not viewer.people
        ):
            viewer = Viewer(viewer.seat, people, viewer.sees_ids)
        if match.seq > self._admitted_at and isinstance(match.event, SEAT_CHANGES):
            caller, people = self.caller, viewer.people
            seat = caller.seat_in(match, people)
            # A watch that kept a seat which has changed hands would show the next occupant's cards.
            if viewer.seat is not None and seat != viewer.seat:
                if isinstance(match.event, Reissued):
                    raise WrongToken("the operator has replaced this seat's token")
                raise WrongToken("this token's seat has been freed")
            if isinstance(match.event, Vacated):
                # One who has declined a private match may no longer see it.
                policy.authorise(caller, policy.WATCH, match, people)
            if seat is not None:
                self.caller, self.subscription.seat = caller.invited_by(""), seat
                self._around.presence.note_change(match.id)
            viewer = Viewer(seat, people, caller.sees_ids_in(match, people))
        self._viewer = viewer
