"""Why the engine rejects a request. The service's errors.py adds the reasons that are its own."""

from typing import ClassVar

from turnfold_engine.rules.game import IllegalMove


class RequestError(Exception):
    """A request was not carried out. The message is for the caller, so it shows no hidden card."""

    reason: ClassVar[str]
    """The name that clients see, which is part of the API."""


class UnknownGame(RequestError):
    reason = "UNKNOWN_GAME"


class BadOption(RequestError):
    reason = "BAD_OPTION"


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


class GameUnavailable(RequestError):
    reason = "GAME_UNAVAILABLE"


class GameFault(RequestError):
    reason = "GAME_FAULT"


class BadEvent(Exception):
    """An event cannot follow those before it. The message may show a hidden card."""


class running_game:
    """Turns whatever a game's code raises into an error for this one request.

    A class, because a generator would cost more than many of the calls that it guards.
    """

    def __init__(self, name: str) -> None:
        self._name = name

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        if isinstance(error, IllegalMove):
            raise MoveRejected(str(error)) from None
        if isinstance(error, Exception) and not isinstance(error, RequestError | BadEvent):
            # Only the type: the exception's own text might show a hidden card.
            message = f"the game {self._name!r} raised {type(error).__name__}"
            raise GameFault(message) from error
