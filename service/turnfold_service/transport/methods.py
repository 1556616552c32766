"""A handler behind the rate limiter and the metrics. Each transport calls these, and no more."""

import asyncio
import logging
import time
import traceback
from collections.abc import AsyncGenerator, AsyncIterator, Callable
from contextlib import aclosing
from typing import Any, TypeAlias

from google.protobuf import message_factory
from google.protobuf.descriptor import MethodDescriptor, ServiceDescriptor

from turnfold.v1.match_service_pb2 import MoveOutcome
from turnfold_engine.rules.errors import RequestError
from turnfold_service.auth.identity import Identities
from turnfold_service.auth.principal import Principal
from turnfold_service.errors import ServiceFault
from turnfold_service.metrics import Metrics
from turnfold_service.observing import Observation, SlowCalls, Trace
from turnfold_service.transport.decoding import Json, decoded
from turnfold_service.transport.rate_limiter import WEIGHT_OF_AN_UPDATE, RateLimiter
from turnfold_service.transport.statuses import code_of, message_of

# Takes a request and its caller. It gives messages, or their bytes if it has them already.
Handler: TypeAlias = Callable[[Any, Principal], Any]

logger = logging.getLogger(__name__)


class Method:
    """One RPC, which admits a call, decodes it, finds its caller and runs its handler."""

    def __init__(
        self,
        descriptor: MethodDescriptor,
        handler: Handler,
        identities: Identities,
        rate_limiter: RateLimiter,
        metrics: Metrics,
        slow_calls: SlowCalls,
    ) -> None:
        self.name = descriptor.name
        self.takes_stream: bool = descriptor.client_streaming
        self.gives_stream: bool = descriptor.server_streaming
        self.service_name = descriptor.containing_service.full_name
        self.request_type: Any = message_factory.GetMessageClass(descriptor.input_type)
        self.response_name: str = descriptor.output_type.full_name
        self._response_type: Any = message_factory.GetMessageClass(descriptor.output_type)
        self._names_match = "match_id" in descriptor.input_type.fields_by_name
        self._names_parent = "traceparent" in descriptor.input_type.fields_by_name
        self._finds_match = (
            "view" in descriptor.output_type.fields_by_name and not self._names_match
        )
        self._slow_calls = slow_calls
        self._handler = handler
        self._identify = identities.identify
        self._rate_limiter = rate_limiter
        self._metrics = metrics
        self._durations = metrics.call_seconds.labels(self.name)

    async def call(self, sent: bytes | Json, token: str, client: str, trace: Trace) -> bytes:
        started = time.perf_counter()
        try:
            if client:
                self._rate_limiter.admit(self.name, client)
            request = decoded(sent, self.request_type)
            if self._names_parent:
                trace.parent = request.traceparent or trace.parent
            match_id = request.match_id if self._names_match else ""
            with Observation(self._slow_calls, self.name, match_id, trace) as observation:
                response = _encoded(await self._handler(request, await self._identify(token)))
                if self._finds_match and observation.is_slow:
                    observation.match_id = self._response_type.FromString(response).view.match_id
                return response
        except Exception as error:
            raise self._as_request_error(error, trace) from None
        finally:
            self._durations.observe(time.perf_counter() - started)

    async def stream(
        self, sent: bytes | Json | AsyncIterator[bytes | Json], token: str, client: str
    ) -> AsyncGenerator[bytes]:
        limiter = self._rate_limiter
        try:
            if client:
                limiter.admit(self.name, client)
            if isinstance(sent, (bytes, Json)):
                request = decoded(sent, self.request_type)
            else:
                request = self._paced(sent, client)
            limiter.streams.check_room(client)
            limiter.streams.take(client)
            try:
                async with aclosing(
                    self._handler(request, await self._identify(token))
                ) as responses:
                    async for response in responses:
                        yield _encoded(response)
                        del response
                        if client and (wait_s := limiter.delay_s(client, WEIGHT_OF_AN_UPDATE)):
                            await asyncio.sleep(wait_s)
            finally:
                limiter.streams.give_back(client)
        except Exception as error:
            raise self._as_request_error(error, Trace()) from None

    async def _paced(
        self, messages: AsyncIterator[bytes | Json], client: str
    ) -> AsyncIterator[Any]:
        async for data in messages:
            if client and (wait_s := self._rate_limiter.delay_s(client, 1)):
                await asyncio.sleep(wait_s)
            yield decoded(data, self.request_type)

    def _as_request_error(self, error: Exception, trace: Trace) -> RequestError:
        if not isinstance(error, RequestError):
            # Neither the caller nor the log gets its text, which might show a hidden card.
            frames = "".join(traceback.format_tb(error.__traceback__)).rstrip()
            kind, about = type(error).__name__, {"trace_id": trace.named()}
            logger.error(
                "%s raised %s, trace %s\n%s", self.name, kind, trace.id, frames, extra=about
            )
            error = ServiceFault(f"the service failed; its log says where, under trace {trace.id}")
        self._metrics.count_error(self.name, error)
        return error


def methods_of(
    identities: Identities,
    rate_limiter: RateLimiter,
    metrics: Metrics,
    slow_calls: SlowCalls,
    service: ServiceDescriptor,
    **handlers: Handler,
) -> list[Method]:
    """Return each of the service's methods, served by the handler that is given under its name."""
    return [
        Method(method, handlers[method.name], identities, rate_limiter, metrics, slow_calls)
        for method in service.methods
    ]


def rejected_move(metrics: Metrics, error: RequestError) -> MoveOutcome:
    """Turn a move's error into the message in which PlayMatch carries it."""
    metrics.count_error("PlayMatch", error)
    return MoveOutcome(code=code_of(error), reason=error.reason, message=message_of(error))


def _encoded(response: Any) -> bytes:
    return response if isinstance(response, bytes) else response.SerializeToString()
