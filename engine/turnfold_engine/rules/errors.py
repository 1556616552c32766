"""Why a request was not carried out. The reasons are part of the API."""

from enum import Enum, auto

from turnfold_engine.rules.game import IllegalMove


class Reason(Enum):
    MALFORMED_REQUEST = auto()
    UNKNOWN_GAME = auto()
    BAD_OPTION = auto()
    BAD_SEATS = auto()
    MATCH_NOT_FOUND = auto()
    TOKEN_REQUIRED = auto()
    WRONG_TOKEN = auto()
    REQUEST_EXPIRED = auto()
    NO_OPEN_SEAT = auto()
    MATCH_OVER = auto()
    MATCH_NOT_STARTED = auto()
    MATCH_STARTED = auto()
    MATCH_NOT_OVER = auto()
    STALE_SEQ = auto()
    NOT_YOUR_TURN = auto()
    ILLEGAL_MOVE = auto()
    NOTHING_TO_UNDO = auto()
    HINTS_NOT_ALLOWED = auto()
    RATE_LIMITED = auto()
    TOO_MANY_WATCHERS = auto()
    TOO_MANY_MATCHES = auto()
    NO_WORKER = auto()
    HISTORY_LOST = auto()
    DAMAGED_LOG = auto()
    GAME_UNAVAILABLE = auto()
    GAME_FAULT = auto()
    SERVICE_FAULT = auto()
    NEWER_RELEASE = auto()
    SHUTTING_DOWN = auto()
    STORE_FULL = auto()
    STORE_UNAVAILABLE = auto()


class Refusal(Exception):
    """The message is for the caller, so it holds no secret."""

    def __init__(self, reason: Reason, message: str) -> None:
        super().__init__(reason, message)
        self.reason = reason

    def __str__(self) -> str:
        return str(self.args[1])


class BadEvent(Exception):
    """An event cannot follow those before it. The message may show a secret."""


class running_game:
    """Turns whatever a game's code raises into a refusal of this one request.

    A class, because a generator would cost more than many of the calls that it guards.
    """

    def __init__(self, name: str) -> None:
        self._name = name

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        if isinstance(error, IllegalMove):
            raise Refusal(Reason.ILLEGAL_MOVE, str(error)) from None
        if isinstance(error, Exception) and not isinstance(error, Refusal | BadEvent):
            # Only the type: the exception's own text might show a hidden card.
            message = f"the game {self._name!r} raised {type(error).__name__}"
            raise Refusal(Reason.GAME_FAULT, message) from error
