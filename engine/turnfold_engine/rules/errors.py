"""Why the engine rejects a request. The service's errors.py adds the reasons that are its own."""

from typing import ClassVar


class RequestError(Exception):
    """A request was not carried out. The message is for the caller, so it shows no hidden card."""

    reason: ClassVar[str]
    """The name that clients see, which is part of the API."""


class UnknownGame(RequestError):
    reason = "UNKNOWN_GAME"


class BadOption(RequestError):
    reason = "BAD_OPTION"


class BadComponents(RequestError):
    """A set of components breaks a rule. The message names the key, and then the rule."""

    reason = "BAD_COMPONENTS"


class BadSeats(RequestError):
    reason = "BAD_SEATS"


class NoOpenSeat(RequestError):
    reason = "NO_OPEN_SEAT"


class TooManyChanges(RequestError):
    reason = "TOO_MANY_CHANGES"


class MatchOver(RequestError):
    reason = "MATCH_OVER"


class MatchNotStarted(RequestError):
    reason = "MATCH_NOT_STARTED"


class MatchStarted(RequestError):
    reason = "MATCH_STARTED"


class StaleSeq(RequestError):
    reason = "STALE_SEQ"


class NotYourTurn(RequestError):
    reason = "NOT_YOUR_TURN"


class MoveRejected(RequestError):
    reason = "ILLEGAL_MOVE"


class NothingToUndo(RequestError):
    reason = "NOTHING_TO_UNDO"


class MatchPaused(RequestError):
    reason = "MATCH_PAUSED"


class OfferNotAllowed(RequestError):
    reason = "OFFER_NOT_ALLOWED"


class OfferOpen(RequestError):
    reason = "OFFER_OPEN"


class NoOffer(RequestError):
    reason = "NO_OFFER"


class CannotReclaim(RequestError):
    reason = "CANNOT_RECLAIM"


class NoClock(RequestError):
    reason = "NO_CLOCK"


class GameUnavailable(RequestError):
    reason = "GAME_UNAVAILABLE"


class GameFault(RequestError):
    reason = "GAME_FAULT"


class BadEvent(Exception):
    """An event cannot follow those before it. The message may show a hidden card."""
