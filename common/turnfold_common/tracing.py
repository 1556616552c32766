"""OpenTelemetry spans, which cost next to nothing unless a collector has been named."""

import logging
import os
import time
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from opentelemetry.trace import Span, Tracer

ENDPOINT_VARIABLES = "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", "OTEL_EXPORTER_OTLP_ENDPOINT"
PROTOCOL_VARIABLES = "OTEL_EXPORTER_OTLP_TRACES_PROTOCOL", "OTEL_EXPORTER_OTLP_PROTOCOL"
NO_SPAN = nullcontext()

_tracer: "Tracer | None" = None

logger = logging.getLogger(__name__)


def start_tracing(service_name: str) -> None:
    """Send this process's spans to the collector in OpenTelemetry's own variables, if any."""
    global _tracer
    if _tracer or not _first_set(ENDPOINT_VARIABLES):
        return
    try:
        from opentelemetry.exporter.otlp.proto.grpc import trace_exporter as over_grpc
        from opentelemetry.exporter.otlp.proto.http import trace_exporter as over_http
        from opentelemetry.sdk.resources import Resource
        from opentelemetry.sdk.trace import TracerProvider
        from opentelemetry.sdk.trace.export import BatchSpanProcessor
    except ImportError:
        # A platform may set the variable for every program, so this is no reason not to start.
        logger.warning('nothing is traced without the extra otel: pip install ".[otel]"')
        return
    is_grpc = _first_set(PROTOCOL_VARIABLES) == "grpc"
    exporter = over_grpc.OTLPSpanExporter() if is_grpc else over_http.OTLPSpanExporter()
    name = os.environ.get("OTEL_SERVICE_NAME") or service_name
    provider = TracerProvider(resource=Resource.create({"service.name": name}))
    provider.add_span_processor(BatchSpanProcessor(exporter))
    _tracer = provider.get_tracer("turnfold")


def is_tracing() -> bool:
    return _tracer is not None


def span(
    name: str,
    attributes: Mapping[str, str | int] = {},
    *,
    parent: str = "",
    kind: str = "INTERNAL",
    began_ms_ago: int = 0,
) -> AbstractContextManager["Span | None"]:
    """Open a span under that traceparent, or else under the one that is open."""
    return _span(_tracer, name, attributes, parent, kind, began_ms_ago) if _tracer else NO_SPAN


def traceparent() -> str:
    """Return what another process needs to go on under the open span, if there is one."""
    if not _tracer:
        return ""
    from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

    TraceContextTextMapPropagator().inject(headers := dict[str, str]())
    return headers.get("traceparent", "")


@contextmanager
def _span(
    tracer: "Tracer",
    name: str,
    attributes: Mapping[str, str | int],
    parent: str,
    kind: str,
    began_ms_ago: int,
) -> Iterator["Span"]:
    from opentelemetry.trace import SpanKind, StatusCode
    from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

    with tracer.start_as_current_span(
        name,
        TraceContextTextMapPropagator().extract({"traceparent": parent}) if parent else None,
        SpanKind[kind],
        attributes,
        start_time=time.time_ns() - 1_000_000 * began_ms_ago,
        # An exception's text might show a hidden card.
        record_exception=False,
        set_status_on_exception=False,
    ) as opened:
        try:
            yield opened
        except Exception as error:
            opened.set_attribute("error.type", getattr(error, "reason", type(error).__name__))
            opened.set_status(StatusCode.ERROR)
            raise


def _first_set(variables: tuple[str, ...]) -> str:
    return next(filter(None, (os.environ.get(name, "").strip() for name in variables)), "")
