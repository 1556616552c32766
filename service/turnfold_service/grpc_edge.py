"""Puts the use cases on gRPC: tokens in, statuses out."""

from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import aclosing
from typing import Any, NoReturn, TypeAlias

import grpc
from google.protobuf import any_pb2, message_factory
from google.protobuf.descriptor import ServiceDescriptor
from google.protobuf.message import DecodeError
from google.rpc import error_details_pb2, status_pb2
from grpc import StatusCode

from turnfold_engine.refusals import Reason, Refusal
from turnfold_service.faults import log_fault
from turnfold_service.fields import malformed

Context: TypeAlias = "grpc.aio.ServicerContext[Any, Any]"
UseCase: TypeAlias = Callable[[Any, str], Any]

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
    Reason.NO_WORKER: StatusCode.RESOURCE_EXHAUSTED,
    Reason.STALE_SEQ: StatusCode.ABORTED,
    Reason.HISTORY_LOST: StatusCode.DATA_LOSS,
    Reason.DAMAGED_LOG: StatusCode.DATA_LOSS,
    Reason.GAME_FAULT: StatusCode.INTERNAL,
    Reason.STORE_FULL: StatusCode.RESOURCE_EXHAUSTED,
    Reason.STORE_UNAVAILABLE: StatusCode.UNAVAILABLE,
}
# A status travels in a header, percent-encoded, and clients drop headers past 8 kB.
MAX_MESSAGE_LENGTH = 400


def service_handler(service: ServiceDescriptor, **use_cases: UseCase) -> grpc.GenericRpcHandler:
    """Serve each of the service's methods by the use case given under its name."""
    handlers: dict[str, grpc.RpcMethodHandler[Any, Any]] = {}
    for method in service.methods:
        request_type = message_factory.GetMessageClass(method.input_type)
        use_case = use_cases[method.name]
        if method.server_streaming:
            handlers[method.name] = grpc.unary_stream_rpc_method_handler(
                _streaming(use_case, request_type)
            )
        else:
            handlers[method.name] = grpc.unary_unary_rpc_method_handler(
                _unary(use_case, request_type)
            )
    return grpc.method_handlers_generic_handler(service.full_name, handlers)


def _unary(use_case: UseCase, request_type: Any) -> Callable[[bytes, Any], Awaitable[bytes]]:
    async def handle(data: bytes, context: Context) -> bytes:
        try:
            response = await use_case(_decode(request_type, data), _token(context))
        except Refusal as refusal:
            await _refuse(context, refusal)
        encoded: bytes = response.SerializeToString()
        return encoded

    return handle


def _streaming(use_case: UseCase, request_type: Any) -> Callable[[bytes, Any], Awaitable[None]]:
    async def handle(data: bytes, context: Context) -> None:
        try:
            responses: AsyncGenerator[Any] = use_case(_decode(request_type, data), _token(context))
            # Closed here and not by the collector, so that an abandoned watch ends at once.
            async with aclosing(responses):
                async for response in responses:
                    await context.write(response.SerializeToString())
        except Refusal as refusal:
            await _refuse(context, refusal)

    return handle


def _decode(request_type: Any, data: bytes) -> Any:
    try:
        return request_type.FromString(data)
    except DecodeError:
        raise malformed(f"the request is not a valid {request_type.__name__}") from None


def _token(context: Context) -> str:
    for key, value in context.invocation_metadata() or ():
        if key == "authorization":
            scheme, _, token = str(value).strip().partition(" ")
            if scheme.lower() != "bearer":
                raise Refusal(Reason.WRONG_TOKEN, "authorization must be 'Bearer TOKEN'")
            return token.strip()
    return ""


async def _refuse(context: Context, refusal: Refusal) -> NoReturn:
    log_fault(refusal)
    code, message = STATUS_BY_REASON[refusal.reason], str(refusal)[:MAX_MESSAGE_LENGTH]
    info = any_pb2.Any()
    info.Pack(error_details_pb2.ErrorInfo(reason=refusal.reason.name, domain=ERROR_DOMAIN))
    status = status_pb2.Status(code=code.value[0], message=message, details=[info])
    await context.abort(code, message, (("grpc-status-details-bin", status.SerializeToString()),))
