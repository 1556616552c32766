"""Why the service rejects a request, beyond the engine's reasons."""

import logging
import traceback

from turnfold_engine.rules.errors import GameFault, GameUnavailable, RequestError

logger = logging.getLogger(__name__)


class MalformedRequest(RequestError):
    reason = "MALFORMED_REQUEST"


class UnknownMethod(RequestError):
    reason = "UNKNOWN_METHOD"


class MatchNotFound(RequestError):
    reason = "MATCH_NOT_FOUND"


class TokenRequired(RequestError):
    reason = "TOKEN_REQUIRED"


class WrongToken(RequestError):
    reason = "WRONG_TOKEN"


class RequestExpired(RequestError):
    reason = "REQUEST_EXPIRED"


class MatchNotOver(RequestError):
    reason = "MATCH_NOT_OVER"


class HintsNotAllowed(RequestError):
    reason = "HINTS_NOT_ALLOWED"


class RateLimited(RequestError):
    reason = "RATE_LIMITED"


class TooManyWatchers(RequestError):
    reason = "TOO_MANY_WATCHERS"


class TooManyMatches(RequestError):
    reason = "TOO_MANY_MATCHES"


class TooManySignals(RequestError):
    reason = "TOO_MANY_SIGNALS"


class NoWorker(RequestError):
    reason = "NO_WORKER"


class HistoryLost(RequestError):
    reason = "HISTORY_LOST"


class DamagedLog(RequestError):
    reason = "DAMAGED_LOG"


class RulesDiffer(GameUnavailable):
    """A match's log is intact, but the installed rules would not have written it."""

    def __init__(self, match_id: str, game: str, rules_version: int) -> None:
        super().__init__(
            f"match {match_id} is intact, but was played under other rules than the installed "
            f"version {rules_version} of {game}; install the rules that it was played under"
        )
        self.version_name = f"{game}:{rules_version}"


class ServiceFault(RequestError):
    reason = "SERVICE_FAULT"


class NewerRelease(RequestError):
    reason = "NEWER_RELEASE"


class ShuttingDown(RequestError):
    reason = "SHUTTING_DOWN"


class TokenExpired(RequestError):
    reason = "TOKEN_EXPIRED"


class JwksUnavailable(RequestError):
    reason = "JWKS_UNAVAILABLE"


class NotAllowed(RequestError):
    reason = "NOT_ALLOWED"


class GuestsNotAllowed(RequestError):
    reason = "GUESTS_NOT_ALLOWED"


class RematchNotAllowed(RequestError):
    reason = "REMATCH_NOT_ALLOWED"


class AlreadySeated(RequestError):
    reason = "ALREADY_SEATED"


class PlayerErased(RequestError):
    reason = "PLAYER_ERASED"


class CursorExpired(RequestError):
    reason = "CURSOR_EXPIRED"


class ArchiveUnavailable(RequestError):
    reason = "ARCHIVE_UNAVAILABLE"


class StoreError(RequestError):
    """Redis is the trouble, and not the request or its match."""


class StoreFull(StoreError):
    reason = "STORE_FULL"


class StoreUnavailable(StoreError):
    reason = "STORE_UNAVAILABLE"


def log_game_fault(error: RequestError) -> None:
    """Log where a game raised, and not the exception's text, which might show a hidden card."""
    if isinstance(error, GameFault):
        frames = traceback.format_tb((error.__cause__ or error).__traceback__)
        logger.error("%s\n%s", error, "".join(frames).rstrip())
