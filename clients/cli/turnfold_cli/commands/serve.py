"""`turnfold serve`, and `turnfold up`, which is the same with workers."""

import asyncio
import gc
import json
import logging
import resource
import shlex
import signal
import sys
from argparse import Namespace
from contextlib import ExitStack, suppress

import uvloop

from turnfold_cli.environment import data_folder
from turnfold_cli.output.errors import warn_if_interpreted
from turnfold_cli.output.logs import start_logging
from turnfold_cli.service_settings import settings_from
from turnfold_engine.rules.registry import installed_games
from turnfold_local.data_folder import DataFolder
from turnfold_local.redis_process import RedisProcess, running_redis
from turnfold_local.worker_pool import WorkerPool
from turnfold_service.server import Replica, serving
from turnfold_service.settings import Settings

CHECK_CHILDREN_S = 1.0
# Python's 700 would have it search the objects of calls in flight many times a second.
ALLOCATIONS_PER_COLLECTION = 20_000
SPARE_FILES = 1024

logger = logging.getLogger(__name__)


def run(arguments: Namespace) -> int:
    start_logging(arguments.log_json)
    warn_if_interpreted()
    with ExitStack() as stack:
        folder, redis = None, None
        if not arguments.redis:
            folder = data_folder(arguments)
            redis = stack.enter_context(
                running_redis(folder.path, stack.enter_context(folder.locked()))
            )
        settings = settings_from(arguments, redis.url if redis else arguments.redis, folder)
        _allow_open_files(settings.max_watchers + SPARE_FILES)
        uvloop.run(_serve(arguments, settings, folder, redis))
    return 0


def _allow_open_files(wanted: int) -> None:
    """Each watcher may have a connection of its own, and the usual limit is 1,024."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    most = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
    if 0 <= soft < most:
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (most, hard))


async def _serve(
    arguments: Namespace, settings: Settings, folder: DataFolder | None, redis: RedisProcess | None
) -> None:
    stopping = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, stopping.set)
    async with serving(settings, installed_games()) as replica:
        gc.freeze()
        gc.set_threshold(ALLOCATIONS_PER_COLLECTION)
        flags = ["--server", replica.local_address, *["--log-json"] * arguments.log_json]
        if arguments.workers:
            flags += ["--pace-ms", str(arguments.pace_ms)]
        workers = WorkerPool(arguments.workers or 0, settings.worker_token, flags)
        try:
            if folder:
                folder.announce(address=replica.local_address, redis=settings.redis_url)
            _say_ready(arguments, replica, folder)
            while not await _is_set_within(stopping, CHECK_CHILDREN_S):
                if redis and redis.has_exited():
                    logger.error("Redis exited; starting it again")
                    redis.start()
                workers.keep_running()
        finally:
            # First, and off the loop, so that they can still give their jobs back.
            await asyncio.to_thread(workers.stop)


async def _is_set_within(event: asyncio.Event, timeout_s: float) -> bool:
    with suppress(TimeoutError):
        await asyncio.wait_for(event.wait(), timeout_s)
    return event.is_set()


def _say_ready(arguments: Namespace, replica: Replica, folder: DataFolder | None) -> None:
    if arguments.json or arguments.log_json:
        urls = {"http": replica.http_url, "metrics": replica.metrics_url}
        fields = {"status": "ready", "address": replica.address}
        print(json.dumps(fields | {name: url for name, url in urls.items() if url}), flush=True)
        return
    lines = [f"Turnfold is ready on {replica.address}. Ctrl-C stops it."]
    if replica.http_url:
        lines.append(f"Play in your browser at {replica.http_url}")
    if replica.metrics_url:
        lines.append(f"Metrics are at {replica.metrics_url}/metrics")
    if folder:
        lines.append(f"Matches are kept in {folder.path}")
    if arguments.workers:
        where = ["--data", str(arguments.data)] if arguments.data else []
        command = [sys.argv[0], "play", *(where if folder else ["--server", replica.local_address])]
        lines.append(f"To play in another terminal: {shlex.join(command)}")
    print("\n".join(lines), flush=True)
