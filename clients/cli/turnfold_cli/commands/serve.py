"""`turnfold serve`, and `turnfold up`, which is the same with workers."""

import asyncio
import json
import logging
import os
import shlex
import signal
import sys
from argparse import Namespace
from contextlib import ExitStack, suppress

from turnfold_cli.environment import data_folder, secret, signing_key
from turnfold_cli.reporting import CommandError, start_logging, warn_if_interpreted
from turnfold_cli.worker_pool import WorkerPool
from turnfold_engine.registry import installed_games
from turnfold_service.embedded.data_folder import DataFolder
from turnfold_service.embedded.redis_process import RedisProcess, running_redis
from turnfold_service.server import serving
from turnfold_service.settings import Settings
from turnfold_service.signing import read_public_keys

CHECK_CHILDREN_S = 1.0

logger = logging.getLogger(__name__)


def run(arguments: Namespace) -> int:
    start_logging()
    warn_if_interpreted()
    worker_token, operator_token = secret("worker"), secret("operator")
    with ExitStack() as stack:
        folder, redis = None, None
        if not arguments.redis:
            folder = data_folder(arguments)
            redis = stack.enter_context(
                running_redis(folder.path, stack.enter_context(folder.locked()))
            )
            worker_token = worker_token or folder.token("worker")
            operator_token = operator_token or folder.token("operator")
        elif arguments.workers:
            worker_token = worker_token or os.urandom(16).hex()
        if not worker_token:
            logger.warning("TURNFOLD_WORKER_TOKEN is not set, so no AI worker can connect")
        elif worker_token == operator_token:
            raise CommandError("the worker token must differ from the operator's, which sees all")
        key = signing_key(arguments)
        if key is None:
            logger.warning("with no --signing-key, records are not signed and no receipt is given")
        retired = read_public_keys(arguments.retired_keys) if arguments.retired_keys else []
        settings = Settings(
            signing_key=key,
            retired_keys=retired + (folder.public_keys() if folder else []),
            redis_url=redis.url if redis else arguments.redis,
            host=arguments.host,
            port=arguments.port,
            worker_token=worker_token,
            operator_token=operator_token,
        )
        asyncio.run(_serve(arguments, settings, folder, redis))
    return 0


async def _serve(
    arguments: Namespace, settings: Settings, folder: DataFolder | None, redis: RedisProcess | None
) -> None:
    stopping = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, stopping.set)
    async with serving(settings, installed_games()) as replica:
        address = replica.address.replace("0.0.0.0:", "127.0.0.1:").replace("[::]:", "[::1]:")
        flags = ["--server", address]
        if arguments.workers:
            flags += ["--pace-ms", str(arguments.pace_ms)]
        workers = WorkerPool(arguments.workers or 0, settings.worker_token, flags)
        try:
            if folder:
                folder.announce(address=address, redis=settings.redis_url)
            _say_ready(arguments, replica.address, address, folder)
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


def _say_ready(
    arguments: Namespace, listening: str, address: str, folder: DataFolder | None
) -> None:
    if arguments.json:
        print(json.dumps({"status": "ready", "address": listening}), flush=True)
        return
    lines = [f"Turnfold is ready on {listening}. Ctrl-C stops it."]
    if folder:
        lines.append(f"Matches are kept in {folder.path}")
    if arguments.workers:
        where = ["--data", str(arguments.data)] if arguments.data else []
        command = [sys.argv[0], "play", *(where if folder else ["--server", address])]
        lines.append(f"To play, in another terminal: {shlex.join(command)}")
    print("\n".join(lines), flush=True)
