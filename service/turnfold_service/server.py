"""Wires one replica together and runs it."""

import asyncio
import logging
import socket
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from turnfold.v1 import match_service_pb2, worker_service_pb2
from turnfold_engine.registry import Registry
from turnfold_service.analyses import Analyses
from turnfold_service.fields import MAX_REQUEST_BYTES
from turnfold_service.grpc_edge import service_handler
from turnfold_service.jobs import Jobs
from turnfold_service.matches import Matches
from turnfold_service.settings import ServiceError, Settings
from turnfold_service.store.connection import connect
from turnfold_service.store.log import Log
from turnfold_service.store.queues import Queues
from turnfold_service.store.wakeups import Wakeups
from turnfold_service.watching import Watching

MATCH_SERVICE = match_service_pb2.DESCRIPTOR.services_by_name["MatchService"]
WORKER_SERVICE = worker_service_pb2.DESCRIPTOR.services_by_name["WorkerService"]

SERVER_OPTIONS = {
    # By default a second server binds a busy port without complaint, and takes half the calls.
    "grpc.so_reuseport": 0,
    "grpc.max_receive_message_length": MAX_REQUEST_BYTES,
    # Half our clients' interval. The default, five minutes, would drop them as too_many_pings.
    "grpc.http2.min_ping_interval_without_data_ms": 5_000,
    "grpc.keepalive_permit_without_calls": 1,
    # Finds a watcher that vanished without closing its connection.
    "grpc.keepalive_time_ms": 60_000,
}
# Time for moves in flight. Watches never finish by themselves, and resume elsewhere.
SHUTDOWN_GRACE_S = 0.5

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Replica:
    address: str
    wakeups: Wakeups


@asynccontextmanager
async def serving(settings: Settings, games: Registry) -> AsyncIterator[Replica]:
    for failure in games.failures.values():
        logger.error("%s", failure)
    async with AsyncExitStack() as stack:
        connection = await connect(settings.redis_url)
        stack.push_async_callback(connection.redis.aclose)
        log = Log(connection, games)
        wakeups = Wakeups(connection, log, settings.poll_ms)
        stack.push_async_callback(_cancel, asyncio.create_task(wakeups.run()))
        matches = Matches(log, games, connection.token_key, settings)
        queues = Queues(connection)
        jobs = Jobs(log, queues, wakeups, settings)
        analyses = Analyses(log, queues, wakeups, settings)
        handlers = [
            service_handler(
                MATCH_SERVICE,
                ListGames=matches.list_games,
                CreateMatch=matches.create,
                JoinMatch=matches.join,
                GetMatch=matches.get,
                SubmitMove=matches.submit_move,
                WatchMatch=Watching(log, wakeups, settings).watch,
                Analyze=analyses.analyze,
                ListKeys=matches.list_keys,
                ExportMatch=matches.export,
            ),
            service_handler(
                WORKER_SERVICE,
                ClaimJob=jobs.claim,
                AnswerJob=jobs.answer,
                AnswerAnalysis=analyses.answer,
                ReturnJob=jobs.give_back,
            ),
        ]
        server = grpc.aio.server(handlers=handlers, options=list(SERVER_OPTIONS.items()))
        status = await _add_standard_services(server)
        address = _bind(server, settings.host, settings.port)
        await server.start()
        stack.push_async_callback(server.stop, SHUTDOWN_GRACE_S)
        stack.push_async_callback(status.enter_graceful_shutdown)
        yield Replica(address, wakeups)


async def _add_standard_services(server: grpc.aio.Server) -> health.aio.HealthServicer:
    ours = [MATCH_SERVICE.full_name, WORKER_SERVICE.full_name]
    status = health.aio.HealthServicer()
    health_pb2_grpc.add_HealthServicer_to_server(status, server)
    for name in ours:
        await status.set(name, health_pb2.HealthCheckResponse.SERVING)
    reflection.enable_server_reflection(
        [*ours, health.SERVICE_NAME, reflection.SERVICE_NAME], server
    )
    return status


def _bind(server: grpc.aio.Server, host: str, port: int) -> str:
    host = host.strip("[]")
    shown = f"[{host}]" if ":" in host else host
    try:
        # gRPC says only that binding failed, so ask the system for the cause first.
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        socket.create_server((host, port), family=family).close()
        return f"{shown}:{server.add_insecure_port(f'{shown}:{port}')}"
    except (OSError, RuntimeError) as error:
        cause = str(getattr(error, "strerror", error)).partition(" (")[0]
        # A script that waits for the word "ready" must not find it here.
        cause = cause.replace("already ", "")
        message = f"cannot listen on {shown}, port {port}: {cause}. Choose another with --port"
        raise ServiceError(message) from None


async def _cancel(task: asyncio.Task[None]) -> None:
    # redis-py can swallow a cancellation that meets one of its timeouts, so insist.
    while not task.done():
        task.cancel()
        await asyncio.wait([task], timeout=0.1)
