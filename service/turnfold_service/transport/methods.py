"""A use case behind its limits and its metrics. Each edge calls these, and nothing else."""

import logging
import time
import traceback
from collections.abc import AsyncGenerator, AsyncIterator, Callable
from contextlib import aclosing
from typing import Any, TypeAlias

from google.protobuf import message_factory
from google.protobuf.descriptor import MethodDescriptor, ServiceDescriptor

from turnfold_engine.rules.errors import RequestError
from turnfold_service.errors import ServiceFault
from turnfold_service.metrics import Metrics
from turnfold_service.transport.decoding import Json, decoded
from turnfold_service.transport.rate_limiter import WEIGHT_OF_AN_UPDATE, RateLimiter

# Takes a request and a token. It gives messages, or their bytes if it has them already.
UseCase: TypeAlias = Callable[[Any, str], Any]

logger = logging.getLogger(__name__)


class Method:
    def __init__(
        self, descriptor: MethodDescriptor, use_case: UseCase, gate: RateLimiter, metrics: Metrics
    ) -> None:
        self.descriptor = descriptor
        self.name = descriptor.name
        self.service_name = descriptor.containing_service.full_name
        self.request_type: Any = message_factory.GetMessageClass(descriptor.input_type)
        self.response_type: Any = message_factory.GetMessageClass(descriptor.output_type)
        self._use_case = use_case
        self._gate = gate
        self._metrics = metrics
        self._durations = metrics.call_seconds.labels(self.name)

    async def call(self, sent: bytes | Json, token: str, client: str) -> bytes:
        started = time.perf_counter()
        try:
            if client:
                self._gate.admit(self.name, client)
            return _encoded(await self._use_case(decoded(sent, self.request_type), token))
        except Exception as error:
            raise self._as_request_error(error) from None
        finally:
            self._durations.observe(time.perf_counter() - started)

    async def stream(
        self, sent: bytes | Json | AsyncIterator[bytes], token: str, client: str
    ) -> AsyncGenerator[bytes]:
        try:
            if client:
                self._gate.admit(self.name, client)
            if isinstance(sent, (bytes, Json)):
                request = decoded(sent, self.request_type)
            else:
                request = self._paced(sent, client)
            with self._gate.streaming(client):
                async with aclosing(self._use_case(request, token)) as responses:
                    async for response in responses:
                        yield _encoded(response)
                        del response
                        if client:
                            await self._gate.pace(client, WEIGHT_OF_AN_UPDATE)
        except Exception as error:
            raise self._as_request_error(error) from None

    async def _paced(self, messages: AsyncIterator[bytes], client: str) -> AsyncIterator[Any]:
        async for data in messages:
            if client:
                await self._gate.pace(client, 1)
            yield decoded(data, self.request_type)

    def _as_request_error(self, error: Exception) -> RequestError:
        if not isinstance(error, RequestError):
            # Neither the caller nor the log gets its text, which might show a hidden card.
            frames = "".join(traceback.format_tb(error.__traceback__)).rstrip()
            logger.error("%s raised %s\n%s", self.name, type(error).__name__, frames)
            error = ServiceFault("the service failed; its log says where")
        self._metrics.count_error(self.name, error)
        return error


def methods_of(
    service: ServiceDescriptor, gate: RateLimiter, metrics: Metrics, **app: UseCase
) -> list[Method]:
    """Each of the service's methods, served by the use case given under its name."""
    return [Method(method, app[method.name], gate, metrics) for method in service.methods]


def _encoded(response: Any) -> bytes:
    return response if isinstance(response, bytes) else response.SerializeToString()
