"""The one way that a match changes: load, decide, fold, append, publish."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from turnfold_engine.match import fairness
from turnfold_engine.match.events import Event
from turnfold_engine.match.fold import begin_new, fold_new
from turnfold_engine.match.match import Match
from turnfold_engine.rules.errors import RequestError
from turnfold_engine.rules.registry import Registry
from turnfold_service.live.encoding import Step, steps_from
from turnfold_service.live.fanout import Fanout
from turnfold_service.metrics import Metrics
from turnfold_service.store.head import Head
from turnfold_service.store.log import Appended, Lease, Log


class Change(NamedTuple):
    """What a handler makes of a match. With no events, the match is left as it is."""

    events: Sequence[Event] = ()
    viewer: int | None = None
    made_at: int = 0
    """For a repeated request, the seq of the event that its first try appended."""


class Outcome(NamedTuple):
    step: Step
    """The last that the change brought. Only its view and its receipt may be asked for."""
    viewer: int | None
    seq: int
    """Of the first event that it brought, or 0 if it brought none."""
    is_superseded: bool = False
    """Whether this is a repeat, and the match has moved on since the first try."""

    @property
    def view(self) -> bytes:
        return self.step.view(self.viewer)


class Writer:
    def __init__(self, log: Log, games: Registry, fanout: Fanout, metrics: Metrics) -> None:
        self._log = log
        self._games = games
        self._fanout = fanout
        self._metrics = metrics

    async def create(self, events: Sequence[Event], seed: bytes) -> Outcome:
        """The match as its creation left it. If it was there before, as that one did."""
        matches = begin_new(self._games, events, seed)
        if step := await self._append(None, matches, None, None):
            return Outcome(step, None, 1)
        return Outcome(Step(None, await self._log.outcome_of(matches[0].id, 1)), None, 0)

    async def change(self, match_id: str, decide: Callable[[Match], Change]) -> Outcome:
        """`decide` is called again if another change came first."""
        return await self._commit(match_id, lambda head: decide(head.match), None)

    async def change_once(
        self,
        match_id: str,
        request_id: str,
        authorise: Callable[[Match], int],
        decide: Callable[[Match, int, str], Sequence[Event]],
        lease: Lease | None = None,
    ) -> Outcome:
        """An idempotent change by one seat: a repeat of its request_id gets the first outcome.

        `authorise` gives the seat. `decide` takes that, and the digest to put in its event.
        """

        def decide_unless_repeated(head: Head) -> Change:
            seat = authorise(head.match)
            digest = fairness.request_digest(seat, request_id)
            # A retry looks stale, so recognise it before deciding.
            if made_at := head.seq_of_request(digest):
                return Change((), seat, made_at)
            return Change(decide(head.match, seat, digest), seat)

        return await self._commit(match_id, decide_unless_repeated, lease)

    async def _commit(
        self, match_id: str, decide: Callable[[Head], Change], lease: Lease | None
    ) -> Outcome:
        # Going by the cache makes a move one round trip. The append checks what it was built on,
        # and any other answer is given only from a match that has just been read.
        cached = self._log.cache.get(match_id)
        while True:
            head = cached or await self._log.load_head(match_id)
            match, is_fresh, cached = head.match, cached is None, None
            try:
                events, viewer, made_at = decide(head)
            except RequestError:
                if is_fresh:
                    raise
                continue
            if events:
                if step := await self._append(match, fold_new(match, events), viewer, lease):
                    return Outcome(step, viewer, match.seq + 1)
            elif is_fresh:
                if is_superseded := made_at not in (0, match.seq):
                    match = await self._log.outcome_of(match_id, made_at)
                return Outcome(Step(None, match), viewer, made_at, is_superseded)

    async def _append(
        self, head: Match | None, matches: Sequence[Match], viewer: int | None, lease: Lease | None
    ) -> Step | None:
        """The last step, or None if another append came first."""
        steps = steps_from(head, matches)
        # Before the append, so that a game that raises has changed nothing.
        steps[-1].view(viewer)
        try:
            appended = await self._log.append(head, matches, lease)
        except BaseException:
            # Redis may have stored it even so, and we do not act on our own notices.
            self._fanout.refresh(matches[0].id)
            raise
        if not appended:
            return None
        self._fanout.publish(steps)
        if appended is Appended.NOW:
            for match in matches:
                self._metrics.count_event(match.event)
        return steps[-1]
