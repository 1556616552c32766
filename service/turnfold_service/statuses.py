"""How a refusal is told, alike on every edge."""

from google.rpc.error_details_pb2 import ErrorInfo
from grpc import StatusCode

from turnfold_engine.rules.errors import Reason, Refusal

ERROR_DOMAIN = "turnfold"
STATUS_BY_REASON = {
    Reason.MALFORMED_REQUEST: StatusCode.INVALID_ARGUMENT,
    Reason.UNKNOWN_GAME: StatusCode.INVALID_ARGUMENT,
    Reason.BAD_OPTION: StatusCode.INVALID_ARGUMENT,
    Reason.BAD_SEATS: StatusCode.INVALID_ARGUMENT,
    Reason.ILLEGAL_MOVE: StatusCode.INVALID_ARGUMENT,
    Reason.MATCH_NOT_FOUND: StatusCode.NOT_FOUND,
    Reason.TOKEN_REQUIRED: StatusCode.UNAUTHENTICATED,
    Reason.WRONG_TOKEN: StatusCode.UNAUTHENTICATED,
    Reason.REQUEST_EXPIRED: StatusCode.ALREADY_EXISTS,
    Reason.NO_OPEN_SEAT: StatusCode.FAILED_PRECONDITION,
    Reason.MATCH_OVER: StatusCode.FAILED_PRECONDITION,
    Reason.MATCH_NOT_STARTED: StatusCode.FAILED_PRECONDITION,
    Reason.MATCH_NOT_OVER: StatusCode.FAILED_PRECONDITION,
    Reason.NOT_YOUR_TURN: StatusCode.FAILED_PRECONDITION,
    Reason.GAME_UNAVAILABLE: StatusCode.FAILED_PRECONDITION,
    Reason.HINTS_NOT_ALLOWED: StatusCode.FAILED_PRECONDITION,
    Reason.MATCH_STARTED: StatusCode.FAILED_PRECONDITION,
    Reason.NOTHING_TO_UNDO: StatusCode.FAILED_PRECONDITION,
    Reason.RATE_LIMITED: StatusCode.RESOURCE_EXHAUSTED,
    Reason.TOO_MANY_WATCHERS: StatusCode.RESOURCE_EXHAUSTED,
    Reason.TOO_MANY_MATCHES: StatusCode.RESOURCE_EXHAUSTED,
    Reason.NO_WORKER: StatusCode.RESOURCE_EXHAUSTED,
    Reason.STALE_SEQ: StatusCode.ABORTED,
    Reason.HISTORY_LOST: StatusCode.DATA_LOSS,
    Reason.DAMAGED_LOG: StatusCode.DATA_LOSS,
    Reason.GAME_FAULT: StatusCode.INTERNAL,
    Reason.SERVICE_FAULT: StatusCode.INTERNAL,
    Reason.NEWER_RELEASE: StatusCode.UNAVAILABLE,
    Reason.SHUTTING_DOWN: StatusCode.UNAVAILABLE,
    Reason.STORE_FULL: StatusCode.RESOURCE_EXHAUSTED,
    Reason.STORE_UNAVAILABLE: StatusCode.UNAVAILABLE,
}
# A status travels in a header, percent-encoded, and clients drop headers past 8 kB.
MAX_MESSAGE_LENGTH = 400


def told(refusal: Refusal) -> str:
    return str(refusal)[:MAX_MESSAGE_LENGTH]


def error_info(refusal: Refusal) -> ErrorInfo:
    return ErrorInfo(reason=refusal.reason.name, domain=ERROR_DOMAIN)
