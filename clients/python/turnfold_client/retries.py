"""When to try again, and after how long."""

import random
import time
from collections.abc import Callable, Collection

import grpc

from turnfold_client.errors import TurnfoldError

CONNECT_S = 3
RETRY_S = 300
MAX_PAUSE_S = 1.0

# Each leaves the outcome unknown. A server that shuts down cancels its open calls.
RETRYABLE_CODES = (
    grpc.StatusCode.UNAVAILABLE,
    grpc.StatusCode.DEADLINE_EXCEEDED,
    grpc.StatusCode.CANCELLED,
)


class RetryBudget:
    """How long a call may keep failing: briefly at first, as the address may be wrong."""

    def __init__(
        self,
        connect_s: float,
        retry_s: float,
        *,
        reasons: Collection[str] = ("RATE_LIMITED",),
        on_first_retry: Callable[[TurnfoldError], None] = lambda error: None,
    ) -> None:
        """`reasons` are retried whatever their status."""
        self.limit_s = connect_s
        self.reasons = reasons
        self.on_first_retry = on_first_retry
        self._retry_s = retry_s

    def server_answered(self) -> None:
        self.limit_s = self._retry_s

    def exhaust(self) -> None:
        self.limit_s = self._retry_s = 0


class Backoff:
    """The failures in a row of one call or stream."""

    def __init__(
        self, budget: RetryBudget, network_codes: Collection[grpc.StatusCode] = RETRYABLE_CODES
    ) -> None:
        """`network_codes` are retried when they come with no reason."""
        self._budget = budget
        self._network_codes = network_codes
        self._failing_since: float | None = None

    def succeeded(self) -> None:
        self._failing_since = None
        self._budget.server_answered()

    def pause_after(self, error: TurnfoldError) -> float:
        """Seconds to wait before the next try. Raises the error if there is to be none."""
        if error.reason:
            self._budget.server_answered()
        now = time.monotonic()
        failing_s = 0 if self._failing_since is None else now - self._failing_since
        if not self._is_retryable(error) or failing_s >= self._budget.limit_s:
            raise error
        if self._failing_since is None:
            self._failing_since = now
            self._budget.on_first_retry(error)
        # The jitter keeps callers from returning all at once.
        return min(0.05 + failing_s / 2, MAX_PAUSE_S) * random.uniform(0.5, 1)

    def _is_retryable(self, error: TurnfoldError) -> bool:
        codes = RETRYABLE_CODES if error.reason else self._network_codes
        return error.code in codes or error.reason in self._budget.reasons
