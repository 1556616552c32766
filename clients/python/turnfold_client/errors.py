"""The one exception that the clients raise."""

from typing import Any

import grpc
from google.rpc import error_details_pb2, status_pb2

from turnfold.v1.match_service_pb2 import MoveOutcome

CODES = {code.value[0]: code for code in grpc.StatusCode}


class TurnfoldError(Exception):
    """A refusal, or a server that stayed out of reach."""

    def __init__(self, message: str, code: grpc.StatusCode, reason: str) -> None:
        super().__init__(message, code, reason)
        self.code = code
        self.reason = reason
        """Such as "STALE_SEQ", as listed in the protos. Empty if the service sent no reply."""

    def __str__(self) -> str:
        return str(self.args[0])


def from_grpc(error: grpc.RpcError, address: str) -> TurnfoldError:
    info = error_details_pb2.ErrorInfo()
    metadata: Any = error.trailing_metadata()
    for key, value in metadata or ():
        if key == "grpc-status-details-bin":
            for detail in status_pb2.Status.FromString(value).details:
                detail.Unpack(info)
    message = error.details() or error.code().name
    if not info.reason and error.code() is grpc.StatusCode.UNAVAILABLE:
        message = f"cannot reach a Turnfold service at {address}: {message.rpartition(': ')[2]}"
    return TurnfoldError(message, error.code(), info.reason)


def from_outcome(outcome: MoveOutcome) -> TurnfoldError:
    code = CODES.get(outcome.code, grpc.StatusCode.UNKNOWN)
    return TurnfoldError(outcome.message, code, outcome.reason)
