"""Runs one replica: starts its edges and its chores, and drains them in order."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass

import grpc
from grpc_health.v1 import health as standard_health
from grpc_health.v1 import health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from turnfold_engine.rules.registry import Registry
from turnfold_service.edges.grpc_edge import service_handler
from turnfold_service.edges.health import Health
from turnfold_service.edges.listening import SERVER_OPTIONS, bind_grpc, check_tls, joined, listen
from turnfold_service.settings import Settings
from turnfold_service.store.connection import Connection, connected
from turnfold_service.store.requirements import risks
from turnfold_service.use_cases import UseCases

# For calls in flight, and for a watcher that has stopped reading.
SHUTDOWN_GRACE_S = 2
RESTART_CHORE_S = 1

logger = logging.getLogger(__name__)


@dataclass
class Replica:
    connection: Connection
    use_cases: UseCases
    address: str = ""
    local_address: str = ""
    """For this machine's own workers and commands, without TLS."""
    http_url: str = ""
    metrics_url: str = ""


@asynccontextmanager
async def serving(settings: Settings, games: Registry) -> AsyncIterator[Replica]:
    for failure in games.failures.values():
        logger.error("%s", failure)
    if settings.tls:
        check_tls(settings.tls)
    async with AsyncExitStack() as stack:
        connection = await stack.enter_async_context(
            connected(settings.redis_url, settings.replica_acks)
        )
        for risk in await risks(connection.routes, settings.replica_acks):
            logger.warning("%s", risk)
        use_cases = UseCases(connection, games, settings)
        health = Health(connection, [methods[0].service_name for methods in use_cases.services])
        use_cases.metrics.watchers.set_function(lambda: use_cases.gate.stream_count)
        use_cases.metrics.store_up.set_function(lambda: health.is_store_up)
        for chore in (*use_cases.chores, health.follow_store):
            stack.push_async_callback(_cancel, asyncio.create_task(_keep_running(chore)))
        replica = Replica(connection, use_cases)
        await _start_http(stack, replica, health, settings)
        await _start_grpc(stack, replica, health, settings)
        yield replica
        # A load balancer takes a moment to stop sending calls here, so go on serving them.
        await health.drain()
        await asyncio.sleep(settings.drain_s)
        use_cases.close_streams()


async def _start_grpc(
    stack: AsyncExitStack, replica: Replica, health: Health, settings: Settings
) -> None:
    services, gate = replica.use_cases.services, replica.use_cases.gate
    handlers = [service_handler(methods, gate) for methods in services]
    server = grpc.aio.server(handlers=handlers, options=list(SERVER_OPTIONS.items()))
    await health.publish()
    health_pb2_grpc.add_HealthServicer_to_server(health.servicer, server)
    names = [methods[0].service_name for methods in services]
    reflection.enable_server_reflection(
        [*names, standard_health.SERVICE_NAME, reflection.SERVICE_NAME], server
    )
    replica.address = bind_grpc(server, settings.host, settings.port, settings.tls)
    if not settings.tls:
        replica.local_address = _reachable(replica.address)
    elif settings.has_local_clients:
        # The certificate names the public host, and so would not pass for loopback.
        replica.local_address = bind_grpc(server, "127.0.0.1", 0, None)
    await server.start()
    stack.push_async_callback(server.stop, SHUTDOWN_GRACE_S)


async def _start_http(
    stack: AsyncExitStack, replica: Replica, health: Health, settings: Settings
) -> None:
    if settings.http_port is None and settings.metrics_port is None:
        return
    # Imported here, so that a replica without these ports starts sooner.
    from turnfold_service.edges.http_server import serving_http
    from turnfold_service.edges.probes import probe_app
    from turnfold_service.edges.web_edge import web_app

    use_cases, host, tls = replica.use_cases, settings.host, settings.tls
    if settings.metrics_port is not None:
        listener = stack.enter_context(listen(host, settings.metrics_port, "--metrics-port"))
        replica.metrics_url = f"http://{_reachable(joined(host, listener.getsockname()[1]))}"
        app = probe_app(health, use_cases.metrics, use_cases.operating)
        await stack.enter_async_context(serving_http(app, listener, None, SHUTDOWN_GRACE_S))
    if settings.http_port is not None:
        listener = stack.enter_context(listen(host, settings.http_port, "--http-port"))
        address = _reachable(joined(host, listener.getsockname()[1]))
        replica.http_url = f"{'https' if tls else 'http'}://{address}"
        methods = [method for service in use_cases.services for method in service]
        app = web_app(methods, use_cases.gate, settings.cors_origins)
        await stack.enter_async_context(serving_http(app, listener, tls, SHUTDOWN_GRACE_S))


def _reachable(address: str) -> str:
    host, _, port = address.rpartition(":")
    return {"0.0.0.0": "127.0.0.1", "[::]": "[::1]"}.get(host, host) + f":{port}"


async def _keep_running(chore: Callable[[], Awaitable[None]]) -> None:
    while True:
        try:
            await chore()
        except Exception:
            logger.exception("%s failed, and starts again", chore.__qualname__)
            await asyncio.sleep(RESTART_CHORE_S)


async def _cancel(task: asyncio.Task[None]) -> None:
    # redis-py can swallow a cancellation that meets one of its timeouts, so insist.
    while not task.done():
        task.cancel()
        await asyncio.wait([task], timeout=0.1)
