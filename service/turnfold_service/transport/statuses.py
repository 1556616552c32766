"""The status and the details of each error, alike on every transport."""

from google.rpc.error_details_pb2 import ErrorInfo
from grpc import StatusCode

from turnfold_engine.rules.errors import (
    BadComponents,
    BadOption,
    BadSeats,
    CannotReclaim,
    GameFault,
    GameUnavailable,
    MatchNotStarted,
    MatchOver,
    MatchPaused,
    MatchStarted,
    MoveRejected,
    NoClock,
    NoOffer,
    NoOpenSeat,
    NothingToUndo,
    NotYourTurn,
    OfferNotAllowed,
    OfferOpen,
    RequestError,
    StaleSeq,
    TooManyChanges,
    UnknownGame,
)
from turnfold_service.errors import (
    AlreadySeated,
    ArchiveUnavailable,
    CursorExpired,
    DamagedLog,
    GuestsNotAllowed,
    HintsNotAllowed,
    HistoryLost,
    JwksUnavailable,
    MalformedRequest,
    MatchNotFound,
    MatchNotOver,
    NewerRelease,
    NotAllowed,
    NoWorker,
    PlayerErased,
    RateLimited,
    RematchNotAllowed,
    RequestExpired,
    RulesDiffer,
    ServiceFault,
    ShuttingDown,
    StoreFull,
    StoreUnavailable,
    TokenExpired,
    TokenRequired,
    TooManyMatches,
    TooManySignals,
    TooManyWatchers,
    UnknownMethod,
    WrongToken,
)

ERROR_DOMAIN = "turnfold"
STATUS_BY_ERROR: dict[type[RequestError], StatusCode] = {
    MalformedRequest: StatusCode.INVALID_ARGUMENT,
    UnknownGame: StatusCode.INVALID_ARGUMENT,
    BadComponents: StatusCode.INVALID_ARGUMENT,
    BadOption: StatusCode.INVALID_ARGUMENT,
    BadSeats: StatusCode.INVALID_ARGUMENT,
    MoveRejected: StatusCode.INVALID_ARGUMENT,
    UnknownMethod: StatusCode.UNIMPLEMENTED,
    MatchNotFound: StatusCode.NOT_FOUND,
    TokenRequired: StatusCode.UNAUTHENTICATED,
    WrongToken: StatusCode.UNAUTHENTICATED,
    RequestExpired: StatusCode.ALREADY_EXISTS,
    NoOpenSeat: StatusCode.FAILED_PRECONDITION,
    MatchOver: StatusCode.FAILED_PRECONDITION,
    MatchNotStarted: StatusCode.FAILED_PRECONDITION,
    MatchNotOver: StatusCode.FAILED_PRECONDITION,
    NotYourTurn: StatusCode.FAILED_PRECONDITION,
    GameUnavailable: StatusCode.FAILED_PRECONDITION,
    RulesDiffer: StatusCode.FAILED_PRECONDITION,
    HintsNotAllowed: StatusCode.FAILED_PRECONDITION,
    MatchStarted: StatusCode.FAILED_PRECONDITION,
    NothingToUndo: StatusCode.FAILED_PRECONDITION,
    MatchPaused: StatusCode.FAILED_PRECONDITION,
    OfferNotAllowed: StatusCode.FAILED_PRECONDITION,
    OfferOpen: StatusCode.FAILED_PRECONDITION,
    NoOffer: StatusCode.FAILED_PRECONDITION,
    CannotReclaim: StatusCode.FAILED_PRECONDITION,
    NoClock: StatusCode.FAILED_PRECONDITION,
    TooManySignals: StatusCode.RESOURCE_EXHAUSTED,
    RateLimited: StatusCode.RESOURCE_EXHAUSTED,
    TooManyWatchers: StatusCode.RESOURCE_EXHAUSTED,
    TooManyMatches: StatusCode.RESOURCE_EXHAUSTED,
    NoWorker: StatusCode.RESOURCE_EXHAUSTED,
    StaleSeq: StatusCode.ABORTED,
    HistoryLost: StatusCode.DATA_LOSS,
    DamagedLog: StatusCode.DATA_LOSS,
    GameFault: StatusCode.INTERNAL,
    ServiceFault: StatusCode.INTERNAL,
    NewerRelease: StatusCode.UNAVAILABLE,
    ShuttingDown: StatusCode.UNAVAILABLE,
    TokenExpired: StatusCode.UNAUTHENTICATED,
    JwksUnavailable: StatusCode.UNAVAILABLE,
    NotAllowed: StatusCode.PERMISSION_DENIED,
    GuestsNotAllowed: StatusCode.FAILED_PRECONDITION,
    RematchNotAllowed: StatusCode.FAILED_PRECONDITION,
    AlreadySeated: StatusCode.FAILED_PRECONDITION,
    PlayerErased: StatusCode.FAILED_PRECONDITION,
    TooManyChanges: StatusCode.RESOURCE_EXHAUSTED,
    CursorExpired: StatusCode.OUT_OF_RANGE,
    ArchiveUnavailable: StatusCode.UNAVAILABLE,
    StoreFull: StatusCode.RESOURCE_EXHAUSTED,
    StoreUnavailable: StatusCode.UNAVAILABLE,
}
# A status travels in a header, percent-encoded, and clients drop headers past 8 kB.
MAX_MESSAGE_LENGTH = 400


def code_of(error: RequestError) -> int:
    """Return the status as the number that a message carries."""
    return STATUS_BY_ERROR[type(error)].value[0]


def message_of(error: RequestError) -> str:
    # A message may quote a request, whose JSON can hold a lone surrogate that UTF-8 cannot.
    return str(error)[:MAX_MESSAGE_LENGTH].encode(errors="backslashreplace").decode()


def error_info(error: RequestError) -> ErrorInfo:
    return ErrorInfo(reason=error.reason, domain=ERROR_DOMAIN)
