"""One watcher's place in one match. Only the fan-out makes these, and only it feeds them."""

from collections.abc import AsyncIterator

from turnfold.v1.match_service_pb2 import Signal
from turnfold_engine.match.match import Match
from turnfold_service.errors import HistoryLost
from turnfold_service.log.reader import Log, not_found
from turnfold_service.log.steps import Step
from turnfold_service.wakeup import WakeupEvent

# A watcher that is further behind reads the log, so however slow it is, it holds no more.
MAX_QUEUED_STEPS = 8


class Subscription:
    """Gives each step of a match once, in order, at the pace at which it is asked.

    It is either live, and is handed the steps that others have read or written, or it is behind,
    and reads the log for itself. It starts behind, and any doubt puts it back there.
    """

    __slots__ = (
        "_backlog",
        "_log",
        "_must_read",
        "_queue",
        "connected",
        "is_away",
        "match_id",
        "seat",
        "seen",
        "signals",
        "tail",
        "wakeup",
    )

    def __init__(self, log: Log, match_id: str, after: Match | None) -> None:
        self._log = log
        self._queue: list[Step] = []
        self._backlog: AsyncIterator[Match] | None = None
        self._must_read = True
        self.match_id = match_id
        self.seen = after
        """The match after the last step that was taken."""
        self.tail: Match | None = None
        """The same for the last that is queued, or None while it is behind."""
        self.wakeup = WakeupEvent()
        """It is set whenever `next_step` may have more to give."""
        self.seat: int | None = None
        """This seat counts as connected while the subscription lasts, unless it is away."""
        self.is_away = False
        self.connected = 0
        """It has a bit for each seat that is connected, on any server."""
        self.signals: tuple[Signal, ...] = ()

    @property
    def is_idle(self) -> bool:
        """Whether `next_step` is sure to give nothing."""
        return self.tail is not None and not self._queue

    async def next_step(self) -> Step | None:
        """Return the next step, or None if there is none yet.

        It raises HistoryLost after a loss.
        """
        if self._queue:
            step = self._queue.pop(0)
            self.seen = step.after
            return step
        while self._backlog or self._must_read:
            if after := await self._next_from_log():
                step, self.seen = Step(self.seen, after), after
                return step
        if self.tail is None:
            self._go_live()
        return None

    def offer(self, step: Step) -> bool:
        """Queue a step.

        Return False if it does not follow the last, so that only the log can help.
        """
        if self.tail is None or len(self._queue) == MAX_QUEUED_STEPS:
            self.fall_behind()
        elif step.before is not None and step.before.hash == self.tail.hash:
            self._queue.append(step)
            self.tail = step.after
            self.wakeup.set()
        else:
            return False
        return True

    def fall_behind(self) -> None:
        """Read the log once the queue is empty. A read that is under way does not count."""
        self.tail, self._must_read = None, True
        self.wakeup.set()

    async def _next_from_log(self) -> Match | None:
        if self._backlog is None:
            self._must_read = False
            self._backlog = self._log.read(self.match_id, after=self.seen)
        try:
            after = await anext(self._backlog, None)
        except HistoryLost:
            if await self._log.exists(self.match_id):
                raise
            raise not_found(self.match_id) from None
        if after is None:
            self._backlog = None
        return after

    def _go_live(self) -> None:
        # A match's idle watchers all share the cache's folded copy of it.
        cached = self._log.cache.get(self.match_id)
        if cached and self.seen and cached.match.hash == self.seen.hash:
            self.seen = cached.match
        self.tail = self.seen
