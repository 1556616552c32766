"""The one way that a match changes: load, decide, append, and again if another came first."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from turnfold_engine.match.match import Match
from turnfold_engine.rules.errors import RequestError
from turnfold_service.live.encoding import Step, steps_from
from turnfold_service.live.fanout import Fanout
from turnfold_service.metrics import Metrics
from turnfold_service.store.log import Appended, Lease, Log


class Change(NamedTuple):
    """What a use case makes of a match. With no events and no `made_at`, it is left as it is."""

    events: Sequence[Match] = ()
    viewer: int | None = None
    made_at: int = 0
    """The event in which an earlier try made this change."""
    lease: Lease | None = None


class Outcome(NamedTuple):
    step: Step
    """The last that the change brought. Only its view and its receipt may be asked for."""
    viewer: int | None
    seq: int
    """Of the first event that it brought, or 0 if it brought none."""

    @property
    def view(self) -> bytes:
        return self.step.view(self.viewer)


class Writer:
    def __init__(self, log: Log, feeds: Fanout, metrics: Metrics) -> None:
        self._log = log
        self._feeds = feeds
        self._metrics = metrics

    async def create(self, events: Sequence[Match]) -> Step:
        """The match as its creation left it. If it was there before, as that one did."""
        step = Step(None, events[-1])
        # Before the append, so that a game that raises has changed nothing.
        step.view(None)
        if appended := await self._log.append(None, events):
            self._count(appended, events)
            return step
        return Step(None, await self._log.outcome_of(events[-1].id, 1))

    async def change(self, match_id: str, decide: Callable[[Match], Change]) -> Outcome:
        # Going by the cache makes a move one round trip. The append checks what it was built on,
        # and any other answer is given only from a match that has just been read.
        match = self._log.last_known(match_id)
        while True:
            is_read = match is None
            match = match or await self._log.load(match_id)
            try:
                events, viewer, made_at, lease = decide(match)
            except RequestError:
                if is_read:
                    raise
            else:
                if events:
                    steps = steps_from(match, events)
                    # Before the append, so that a game that raises has changed nothing.
                    steps[-1].view(viewer)
                    if await self._append(match, events, steps, lease):
                        return Outcome(steps[-1], viewer, match.seq + 1)
                elif is_read:
                    if made_at and made_at != match.seq:
                        match = await self._log.outcome_of(match_id, made_at)
                    return Outcome(Step(None, match), viewer, made_at)
            match = None

    async def _append(
        self, head: Match, events: Sequence[Match], steps: Sequence[Step], lease: Lease | None
    ) -> Appended:
        feed, appended = self._feeds.by_match.get(head.id), Appended.NO
        if feed:
            feed.appends += 1
        try:
            appended = await self._log.append(head, events, lease)
        finally:
            if feed:
                self._feeds.appended(feed, steps if appended else ())
        self._count(appended, events)
        return appended

    def _count(self, appended: Appended, events: Sequence[Match]) -> None:
        if appended is Appended.NOW:
            for match in events:
                self._metrics.count_event(match.event)
