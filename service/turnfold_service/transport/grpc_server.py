"""Puts the methods on gRPC: tokens in, statuses out."""

from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import aclosing
from typing import Any, NoReturn, TypeAlias
from urllib.parse import unquote

import grpc
from google.protobuf import any_pb2
from google.rpc import status_pb2

from turnfold_engine.rules.errors import RequestError
from turnfold_service.handlers import auth
from turnfold_service.transport.methods import Method
from turnfold_service.transport.rate_limiter import RateLimiter
from turnfold_service.transport.statuses import STATUS_BY_ERROR, error_info, message_of

Context: TypeAlias = "grpc.aio.ServicerContext[Any, Any]"


def service_handler(methods: Sequence[Method], rate_limiter: RateLimiter) -> grpc.GenericRpcHandler:
    handlers: dict[str, grpc.RpcMethodHandler[Any, Any]] = {}
    for method in methods:
        if method.takes_stream:
            handlers[method.name] = grpc.stream_stream_rpc_method_handler(
                _streaming(method, rate_limiter)
            )
        elif method.gives_stream:
            handlers[method.name] = grpc.unary_stream_rpc_method_handler(
                _streaming(method, rate_limiter)
            )
        else:
            handlers[method.name] = grpc.unary_unary_rpc_method_handler(
                _unary(method, rate_limiter)
            )
    return grpc.method_handlers_generic_handler(methods[0].service_name, handlers)


def _unary(method: Method, rate_limiter: RateLimiter) -> Callable[[bytes, Any], Awaitable[bytes]]:
    async def handle(data: bytes, context: Context) -> bytes:
        try:
            return await method.call(data, *_caller(context, rate_limiter))
        except RequestError as error:
            await _reject(context, error)

    return handle


def _streaming(method: Method, rate_limiter: RateLimiter) -> Callable[[Any, Any], Awaitable[None]]:
    async def handle(sent: bytes | AsyncIterator[bytes], context: Context) -> None:
        try:
            # Closed here and not by the collector, so that an abandoned watch ends at once.
            async with aclosing(method.stream(sent, *_caller(context, rate_limiter))) as responses:
                async for response in responses:
                    await context.write(response)
                    # Or each idle watcher would keep its last update.
                    del response
        except RequestError as error:
            await _reject(context, error)

    return handle


def _caller(context: Context, rate_limiter: RateLimiter) -> tuple[str, str]:
    """Its token, and the client that it counts as."""
    authorization = own_header = forwarded = ""
    for key, value in context.invocation_metadata() or ():
        if key == "authorization":
            authorization = str(value)
        elif key == auth.TOKEN_HEADER:
            own_header = str(value)
        elif key == rate_limiter.client_header:
            forwarded = f"{forwarded},{value!s}" if forwarded else str(value)
    token = auth.token_in(authorization, own_header)
    if not rate_limiter.has_client_limits:
        return token, ""
    return token, rate_limiter.client(unquote(context.peer()).partition(":")[2], forwarded, token)


async def _reject(context: Context, error: RequestError) -> NoReturn:
    code, message, info = STATUS_BY_ERROR[type(error)], message_of(error), any_pb2.Any()
    info.Pack(error_info(error))
    status = status_pb2.Status(code=code.value[0], message=message, details=[info])
    await context.abort(code, message, (("grpc-status-details-bin", status.SerializeToString()),))
