"""Times each call: logs one that is slow under an ID for its caller, and opens its span."""

import logging
import re
import secrets
import time
from contextlib import AbstractContextManager
from types import TracebackType
from typing import Any

from turnfold_common import tracing
from turnfold_engine.rules.text import normalise
from turnfold_service.metrics import Metrics
from turnfold_service.schema.keys import MATCH_ID
from turnfold_service.token_buckets import TokenBuckets

TRACEPARENT = re.compile(r"[0-9a-f]{2}-([0-9a-f]{32})-[0-9a-f]{16}-[0-9a-f]{2}")
PARENT_HEADER, ID_HEADER = "traceparent", "turnfold-trace-id"
# These wait on purpose: for a worker, or for every server's cache to lapse.
WAITING_CALLS = ("ClaimJob", "Analyze", "ReplaceGuestToken", "ErasePlayer", "DeleteMatch")
# An outage makes every call slow, and must not fill the disk too.
LINES_PER_S, LINES_AT_ONCE = 10, 200

logger = logging.getLogger(__name__)


class Trace:
    """What a transport hands to one call, and then reads the call's ID from."""

    __slots__ = ("id", "parent")

    def __init__(self, parent: str = "") -> None:
        self.parent = parent
        self.id = ""
        """It stays empty unless the log or a collector knows the call by it."""

    def named(self) -> str:
        """Return the call's ID. It is that of the caller's own trace, if they sent one."""
        if not self.id:
            given = TRACEPARENT.fullmatch(self.parent.strip())
            self.id = given[1] if given else secrets.token_hex(16)
        return self.id


class SlowCalls:
    """Counts and logs the calls that take too long."""

    def __init__(self, metrics: Metrics, slow_ms: int) -> None:
        self.slow_s = slow_ms / 1000
        self._metrics = metrics
        self._lines = TokenBuckets(LINES_PER_S, LINES_AT_ONCE)

    def note(self, method: str, match_id: str, trace: Trace, seconds: float, outcome: str) -> None:
        if method in WAITING_CALLS:
            return
        self._metrics.slow_calls.inc()
        if not self._lines.take(""):
            about = {"trace_id": trace.named()} | ({"match_id": match_id} if match_id else {})
            what = f"{method} of match {match_id}" if match_id else method
            message = "%s was slow: %.0f ms, %s, trace %s"
            logger.warning(message, what, 1000 * seconds, outcome, trace.id, extra=about)


class Observation:
    """One call, or one move in a stream, for the length of a `with` block."""

    __slots__ = ("_began", "_method", "_slow_calls", "_span", "_trace", "match_id")

    def __init__(self, slow_calls: SlowCalls, method: str, match_id: str, trace: Trace) -> None:
        self._slow_calls = slow_calls
        self._method = method
        self._trace = trace
        self._span: AbstractContextManager[Any] | None = None
        self.match_id = match_id

    @property
    def is_slow(self) -> bool:
        return time.perf_counter() - self._began > self._slow_calls.slow_s

    def __enter__(self) -> "Observation":
        self._began = time.perf_counter()
        # An idle worker's calls would be most of the spans. A job's wait has its own.
        if tracing.is_tracing() and self._method != "ClaimJob":
            match_id = _loggable(self.match_id)
            about = {"turnfold.match_id": match_id} if match_id else {}
            self._span = tracing.span(self._method, about, parent=self._trace.parent, kind="SERVER")
            if (span := self._span.__enter__()) and span.is_recording():
                self._trace.id = f"{span.get_span_context().trace_id:032x}"
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        frames: TracebackType | None,
    ) -> None:
        if self.is_slow:
            seconds = time.perf_counter() - self._began
            outcome = getattr(error, "reason", kind.__name__) if kind else "OK"
            self._slow_calls.note(
                self._method, _loggable(self.match_id), self._trace, seconds, outcome
            )
        if self._span:
            self._span.__exit__(kind, error, frames)


def _loggable(match_id: str) -> str:
    """Return the ID if it has the form of one, so that no other text of a user's is logged."""
    return match_id if MATCH_ID.fullmatch(match_id := normalise(match_id)) else ""
