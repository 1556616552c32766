"""Runs one server: starts its transports and its background tasks, and drains them in order."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING

import grpc
from grpc_health.v1 import health as standard_health
from grpc_health.v1 import health_pb2_grpc

from turnfold_engine.rules.registry import Registry
from turnfold_service.app import App, started_app
from turnfold_service.settings import Settings
from turnfold_service.transport.gate import Gate
from turnfold_service.transport.grpc_server import service_handler
from turnfold_service.transport.health import Health
from turnfold_service.transport.ports import (
    SERVER_OPTIONS,
    bind_grpc,
    free_port,
    joined,
    listen,
)
from turnfold_service.transport.reflection import reflection_handlers

if TYPE_CHECKING:
    from turnfold_service.transport.certificate import Certificate

# Calls in flight get this long to end, and so does a watcher that has stopped reading.
SHUTDOWN_GRACE_S = 2
RESTART_TASK_S = 1

logger = logging.getLogger(__name__)


@dataclass
class Server:
    """A running server, with the addresses on which it listens."""

    app: App
    health: Health
    certificate: "Certificate | None"
    port: int = 0
    http_port: int | None = None
    address: str = ""
    local_address: str = ""
    """This machine's own workers and commands call this address, which has no TLS."""
    http_url: str = ""
    metrics_url: str = ""


@asynccontextmanager
async def serving(settings: Settings, games: Registry) -> AsyncIterator[Server]:
    for failure in games.failures.values():
        logger.error("%s", failure)
    certificate = None
    if settings.tls:
        # It is imported here, so that a server without TLS starts sooner.
        from turnfold_service.transport.certificate import Certificate

        certificate = Certificate(settings.tls)
    async with AsyncExitStack() as stack:
        app = await stack.enter_async_context(started_app(settings, games))
        for task in app.background_tasks:
            stack.push_async_callback(_cancel, asyncio.create_task(_keep_running(task)))
        server = Server(app, health := app.health, certificate)
        if certificate:
            app.metrics.follow_certificate(lambda: certificate.current().expires.timestamp())
        await _start_http(stack, server, health, settings)
        await _start_grpc(stack, server, health, settings)
        yield server
        # A load balancer takes a moment to stop sending calls here, so go on serving them.
        await health.drain()
        await asyncio.sleep(settings.drain_s)
        app.close_streams()


async def _start_grpc(
    stack: AsyncExitStack, server: Server, health: Health, settings: Settings
) -> None:
    services, gate = server.app.services, Gate(settings, server.app.rate_limiter)
    handlers = [service_handler(methods, gate) for methods in services]
    names = [methods[0].service_name for methods in services]
    handlers += reflection_handlers([*names, standard_health.SERVICE_NAME])
    options = SERVER_OPTIONS | {
        "grpc.so_reuseport": int(settings.processes > 1),
        "grpc.max_connection_age_ms": settings.connection_age_ms,
    }
    grpc_server = grpc.aio.server(handlers=handlers, options=list(options.items()))
    await health.publish()
    health_pb2_grpc.add_HealthServicer_to_server(health.servicer, grpc_server)
    port = _port_to_bind(settings, settings.port, "--port")
    credentials = server.certificate.grpc_credentials() if server.certificate else None
    server.port = bind_grpc(grpc_server, settings.host, port, credentials)
    server.address = joined(settings.host, server.port)
    if not settings.tls:
        server.local_address = _reachable(server.address)
    elif settings.has_local_clients:
        # The certificate names the public host, and so would not pass for loopback.
        server.local_address = f"127.0.0.1:{bind_grpc(grpc_server, '127.0.0.1', 0, None)}"
    await grpc_server.start()
    stack.push_async_callback(grpc_server.stop, SHUTDOWN_GRACE_S)


async def _start_http(
    stack: AsyncExitStack, server: Server, health: Health, settings: Settings
) -> None:
    if settings.http_port is None and settings.metrics_port is None:
        return
    # They are imported here, so that a server without these ports starts sooner.
    from turnfold_service.transport.connect import web_app
    from turnfold_service.transport.http_server import serving_http
    from turnfold_service.transport.private_metrics import with_private_metrics
    from turnfold_service.transport.probes import probe_app
    from turnfold_service.transport.websocket import Sockets

    app, host = server.app, settings.host
    tls = server.certificate.http_context() if server.certificate else None
    if settings.metrics_port is not None:
        listener = stack.enter_context(listen(host, settings.metrics_port, "--metrics-port"))
        server.metrics_url = f"http://{_reachable(joined(host, listener.getsockname()[1]))}"
        probes = probe_app(health, app.metrics, app.status)
        probes = with_private_metrics(probes, settings)
        await stack.enter_async_context(serving_http(probes, listener, None, SHUTDOWN_GRACE_S))
    if settings.http_port is not None:
        port = _port_to_bind(settings, settings.http_port, "--http-port")
        listener = listen(host, port, "--http-port", is_shared=settings.processes > 1)
        server.http_port = stack.enter_context(listener).getsockname()[1]
        address = _reachable(joined(host, listener.getsockname()[1]))
        server.http_url = f"{'https' if tls else 'http'}://{address}"
        methods = [method for service in app.services for method in service]
        gate = Gate(settings, app.rate_limiter)
        web = web_app(methods, gate, app.identities, settings.origins)
        sockets = Sockets(methods, gate, settings.origins)
        await stack.enter_async_context(
            serving_http(web, listener, tls, SHUTDOWN_GRACE_S, sockets.protocol_for)
        )
        stack.push_async_callback(_cancel, asyncio.create_task(_keep_running(sockets.keep_pinging)))
        stack.push_async_callback(sockets.close, SHUTDOWN_GRACE_S)


def _port_to_bind(settings: Settings, port: int, flag: str) -> int:
    # gRPC would say only that binding failed, so the system is asked even for a port of our own.
    if settings.is_prefork_child or (port == 0 and settings.processes == 1):
        return port
    return free_port(settings.host, port, flag)


def _reachable(address: str) -> str:
    host, _, port = address.rpartition(":")
    return {"0.0.0.0": "127.0.0.1", "[::]": "[::1]"}.get(host, host) + f":{port}"


async def _keep_running(task: Callable[[], Awaitable[None]]) -> None:
    while True:
        try:
            await task()
        except Exception:
            logger.exception("%s failed, and starts again", task.__qualname__)
            await asyncio.sleep(RESTART_TASK_S)


async def _cancel(task: asyncio.Task[None]) -> None:
    # redis-py can swallow a cancellation that meets one of its timeouts, so insist.
    while not task.done():
        task.cancel()
        await asyncio.wait([task], timeout=0.1)
