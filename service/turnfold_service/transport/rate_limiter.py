"""The rate limiter: what one client, and all clients together, may ask of this server."""

from collections import Counter

from turnfold_engine.rules.errors import RequestError
from turnfold_service.auth.principal import hash_token
from turnfold_service.errors import RateLimited, TooManyWatchers
from turnfold_service.settings import Settings
from turnfold_service.token_buckets import TokenBuckets

CALL_BURST_S = 2
# Each of these stores something new.
CREATING = ("CreateMatch", "FindMatch", "Rematch", "ReplaceGuestToken")
# Expensive calls count as several. These may fold a whole log, or read every partition.
WEIGHTS = {
    "GetMatch": 2,
    "PreviewMove": 2,
    "SendSignal": 2,
    "ListMatches": 5,
    "WatchMatch": 5,
    "PlayMatch": 5,
    "WatchEvents": 5,
    "ExportMatch": 20,
    "AuditMatch": 20,
    "ReviewMatch": 20,
    "GetHistory": 5,
}
WEIGHT_OF_AN_UPDATE = 0.25


class Quota:
    """How many of something are open, for each client and overall."""

    def __init__(self, what: str, each: int, overall: int) -> None:
        self._what, self._each, self._overall = what, each, overall
        self._open: Counter[str] = Counter()
        self.total = 0

    def check_room(self, client: str) -> None:
        if self.total >= self._overall:
            raise TooManyWatchers(f"this server has its {self._overall:,} {self._what}")
        if client and self._each and self._open[client] >= self._each:
            message = f"one address may have {self._each:,} {self._what} open; close one"
            raise TooManyWatchers(message)

    def take(self, client: str) -> None:
        self.total += 1
        self._open[client] += 1

    def give_back(self, client: str) -> None:
        self.total -= 1
        self._open[client] -= 1
        if not self._open[client]:
            del self._open[client]


class RateLimiter:
    """Counts each client's calls, new matches, watches and sockets against their limits."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        calls, creates = settings.calls_per_s, settings.creates_per_minute
        self._calls = TokenBuckets(calls, CALL_BURST_S * calls) if calls else None
        self._creates = TokenBuckets(creates / 60, creates) if creates else None
        exempt = [accepted for role, accepted in settings.secrets.items() if role != "key"]
        self._exempt_hashes = {hash_token(token) for accepted in exempt for token in accepted}
        self.streams = Quota("watches", settings.watchers_per_client, settings.max_watchers)
        self.sockets = Quota("sockets", settings.watchers_per_client, settings.max_watchers)
        self.has_client_limits = bool(calls or creates or settings.watchers_per_client)

    def is_exempt(self, token: str) -> bool:
        return hash_token(token) in self._exempt_hashes

    def unless_exempt(self, client: str, token: str) -> str:
        return "" if client and self.is_exempt(token) else client

    def admit(self, method: str, client: str) -> None:
        if self._calls and (wait_s := self._calls.take(client, WEIGHTS.get(method, 1))):
            raise _too_fast(f"{self._settings.calls_per_s} calls a second", wait_s)
        if self._creates and method in CREATING and (wait_s := self._creates.take(client)):
            raise _too_fast(f"{self._settings.creates_per_minute} new matches a minute", wait_s)

    def delay_s(self, client: str, weight: float) -> float:
        """Return how long to delay a stream's message, which is counted but never rejected."""
        return self._calls.take(client, weight, is_waiting=True) if self._calls else 0


def _too_fast(limit: str, wait_s: float) -> RequestError:
    message = f"one address may make {limit}; try again in {max(wait_s, 0.1):.1f} s"
    return RateLimited(message)
