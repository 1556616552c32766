"""The one way that a match changes: load, decide, fold, append, publish."""

import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from typing import Protocol, TypeVar

import msgspec

from turnfold_engine.match import fairness
from turnfold_engine.match.decide import delayed
from turnfold_engine.match.events import Event
from turnfold_engine.match.fold import begin_new, fold_new
from turnfold_engine.match.match import Match
from turnfold_engine.match.people import NOBODY, People
from turnfold_engine.rules.errors import RequestError
from turnfold_service.auth.principal import Principal
from turnfold_service.errors import StoreError
from turnfold_service.log.append import Appended, Appender, Part
from turnfold_service.log.cache import Head
from turnfold_service.log.reader import Log
from turnfold_service.log.steps import Step, Viewer, steps_from
from turnfold_service.metrics import Metrics
from turnfold_service.redis.clock import now_ms

SeatT = TypeVar("SeatT", bound=int | None)

# The rules run on the event loop, so every other call waits this long.
SLOW_RULES_S = 0.05


class Timekeeper(Protocol):
    """Knows what the log cannot: the outages. clocks/timekeeper.py implements it."""

    @property
    def is_behind(self) -> bool: ...

    async def catch_up(self) -> None:
        """Learn of any outage that has just ended."""

    def fallen_flag(self, match: Match, first: Event) -> Sequence[Event]:
        """Return the timeout that must come before this event, if there is one."""

    def stamped(self, match: Match, events: Sequence[Event]) -> Sequence[Event]:
        """Return the events with any time that is given back to the running clocks."""

    def latest_ms(self, match: Match) -> int:
        """Return the time by which the match's last event must be stored, or 0 for any time."""

    def amendment(self, match: Match, seat: int | None) -> bytes:
        """Return the fields of an encoded MatchView that outages since its event have changed."""


class Change(msgspec.Struct, frozen=True):
    """What a handler makes of a match. With no events, the match is left as it is."""

    events: Sequence[Event] = ()
    seat: int | None = None
    """The caller gets this seat's view."""
    made_at: int = 0
    """If the request is a repeat, this is the seq of the event that its first try appended."""
    people: People | None = None
    """These are the match's people from then on, if the events change them."""


class Outcome(msgspec.Struct, frozen=True):
    """What a change came to, as its caller may see it."""

    step: Step
    """The last that the change brought. Only its view and its receipt may be asked for."""
    viewer: Viewer
    seq: int
    """This is the seq of the first event that the change brought, or 0 if it brought none."""
    is_superseded: bool = False
    """Whether this is a repeat, and the match has moved on since the first try."""
    amendment: bytes = b""

    @property
    def view(self) -> bytes:
        return self.step.view(self.viewer) + self.amendment


@dataclass
class Writer:
    """Makes each change to a match. A caller of None is the service itself."""

    _log: Log
    _appender: Appender
    _timekeeper: Timekeeper
    _metrics: Metrics
    on_append: list[Callable[[Sequence[Step]], Awaitable[None] | None]] = field(
        default_factory=list
    )
    """Each is given the steps of every append. The reply waits for any awaitable from it."""
    on_unknown_outcome: list[Callable[[str], None]] = field(default_factory=list)
    """Each is given the ID of a match whose append failed, and may have been stored even so."""

    async def create(
        self, caller: Principal, events: Sequence[Event], seed: bytes, people: People = NOBODY
    ) -> Outcome:
        """Create a match, and return it as it was created, by this request or an earlier one.

        It raises MatchNotFound if the match was created before, and is gone.
        """
        matches = begin_new(self._log.games, events, seed)
        viewer = _viewer(caller, matches[-1], people, caller.seat_in(matches[-1], people))
        if step := await self._append(None, matches, NOBODY, people, viewer, None):
            return self._outcome(step, viewer, 1)
        match = await self._log.outcome_of(matches[0].id, 1)
        people = await self._log.people.of(match)
        viewer = _viewer(caller, match, people, caller.seat_in(match, people))
        return self._outcome(Step(None, match), viewer, 0)

    async def change(
        self, match_id: str, caller: Principal | None, decide: Callable[[Match, People], Change]
    ) -> Outcome:
        """Append what `decide` makes of the match.

        It is called again if another change came first.
        """
        return await self._commit(
            match_id, caller, lambda head, people: decide(head.match, people), None
        )

    def change_once(
        self,
        match_id: str,
        caller: Principal | None,
        request_id: str,
        authorise: Callable[[Match, People], SeatT],
        decide: Callable[[Match, SeatT, str], Sequence[Event]],
        part: Part | None = None,
    ) -> Awaitable[Outcome]:
        """Make a seat's or a referee's change. A repeated request_id gets the first outcome.

        `authorise` returns the seat. `decide` takes that seat, and the digest to put in its event.
        """

        def decide_unless_repeated(head: Head, people: People) -> Change:
            seat = authorise(head.match, people)
            digest = fairness.request_digest(seat, request_id)
            # A retry looks stale, so recognise it before deciding.
            if made_at := head.seq_of_request(digest):
                return Change((), seat, made_at)
            return Change(decide(head.match, seat, digest), seat)

        return self._commit(match_id, caller, decide_unless_repeated, part)

    async def _commit(
        self,
        match_id: str,
        caller: Principal | None,
        decide: Callable[[Head, People], Change],
        part: Part | None,
    ) -> Outcome:
        # Going by the cache makes a move one round trip. The append checks what it was built on,
        # and any other answer is given only from a match that has just been read.
        cached = self._log.cache.get(match_id)
        while True:
            head = cached or await self._log.load_head(match_id, caller)
            match, is_fresh, cached = head.match, cached is None, None
            before = await self._log.people.of(match)
            if match.deadline_ms and self._timekeeper.is_behind:
                await self._timekeeper.catch_up()
            try:
                if caller:
                    # A stream's caller was let in long ago, and the load may have taken a while.
                    await caller.confirmed_in(match, before)
                began = time.perf_counter()
                change = decide(head, before)
            except RequestError as error:
                if is_fresh or isinstance(error, StoreError):
                    raise
                continue
            if events := change.events:
                if match.deadline_ms:
                    if timeout := self._timekeeper.fallen_flag(match, events[0]):
                        matches, viewer = fold_new(match, timeout), Viewer(None, before, False)
                        await self._append(match, matches, before, before, viewer, None)
                        continue
                    events = self._timekeeper.stamped(match, events)
                matches, people = fold_new(match, events), change.people or before
                if (took_s := time.perf_counter() - began) > SLOW_RULES_S:
                    self._metrics.count_stall(match.game.name, match.id, took_s)
                viewer = _viewer(caller, matches[-1], people, change.seat)
                if step := await self._append(match, matches, before, people, viewer, part):
                    return self._outcome(step, viewer, match.seq + 1)
            elif is_fresh:
                viewer, made_at = _viewer(caller, match, before, change.seat), change.made_at
                if is_superseded := made_at not in (0, match.seq):
                    match = await self._log.outcome_of(match_id, made_at)
                return self._outcome(Step(None, match), viewer, made_at, is_superseded)

    def _outcome(
        self, step: Step, viewer: Viewer, seq: int, is_superseded: bool = False
    ) -> Outcome:
        amendment = self._timekeeper.amendment(step.after, viewer.seat)
        return Outcome(step, viewer, seq, is_superseded, amendment)

    async def _append(
        self,
        head: Match | None,
        matches: Sequence[Match],
        people_before: People,
        people: People,
        viewer: Viewer,
        part: Part | None,
        *,
        was_held_up: bool = False,
    ) -> Step | None:
        """Append, and return the last step, or None if another append came first."""
        steps, last = steps_from(head, matches), matches[-1]
        # The view is made before the append, so that a game that raises has changed nothing.
        steps[-1].view(viewer)
        # A second try has no limit, since the first may only have met a Redis whose clock is ahead.
        latest_ms = 0 if was_held_up else self._timekeeper.latest_ms(last)
        try:
            appended = await self._appender.append(
                head, matches, people_before, people, part, latest_ms
            )
        except BaseException:
            for resync in self.on_unknown_outcome:
                resync(last.id)
            raise
        if appended is Appended.TOO_LATE:
            # A write that was held up on its way must not use up the wait that it begins.
            events = delayed(head, [match.event for match in matches], now_ms())
            matches = (
                fold_new(head, events) if head else begin_new(self._log.games, events, last.seed)
            )
            return await self._append(
                head, matches, people_before, people, viewer, part, was_held_up=True
            )
        if not appended:
            return None
        if appended is Appended.NOW:
            for match in matches:
                self._metrics.count_event(match)
        for listener in self.on_append:
            if pending := listener(steps):
                await pending
        return steps[-1]


def _viewer(caller: Principal | None, match: Match, people: People, seat: int | None) -> Viewer:
    if caller is None or not match.pseudonyms:
        return Viewer(seat, people, False)
    return Viewer(seat, people, seat is not None or caller.sees_ids_in(match, people))
