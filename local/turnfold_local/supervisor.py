"""Runs a server in this process, with Redis and workers as children that it keeps running."""

import asyncio
import gc
import logging
import resource
import signal
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress

import uvloop

from turnfold_engine.rules.registry import installed_games
from turnfold_local.data_folder import DataFolder
from turnfold_local.redis_process import RedisProcess, running_redis
from turnfold_local.worker_pool import WorkerPool
from turnfold_service.server import Server, serving
from turnfold_service.settings import Settings

CHECK_CHILDREN_S = 1.0
# Python's 700 would have it search the objects of calls in flight many times a second.
ALLOCATIONS_PER_COLLECTION = 20_000
SPARE_FILES = 1024

logger = logging.getLogger(__name__)


class Supervisor(ExitStack):
    """Leaving its `with` block stops Redis and unlocks the data folder."""

    def __init__(self, workers: int, worker_flags: Sequence[str]) -> None:
        super().__init__()
        self._workers = workers
        self._worker_flags = worker_flags
        self._folder: DataFolder | None = None
        self._redis: RedisProcess | None = None

    def start_redis(self, folder: DataFolder) -> str:
        """Takes the folder, and returns the URL of its Redis."""
        lock = self.enter_context(folder.locked())
        self._folder, self._redis = folder, self.enter_context(running_redis(folder.path, lock))
        return self._redis.url

    def serve(self, settings: Settings, on_ready: Callable[[Server], None]) -> None:
        """Until SIGINT or SIGTERM, even if the parent process had them ignored."""
        _allow_open_files(settings.max_watchers + SPARE_FILES)
        uvloop.run(self._serve(settings, on_ready))

    async def _serve(self, settings: Settings, on_ready: Callable[[Server], None]) -> None:
        stopping = asyncio.Event()
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, stopping.set)
        async with serving(settings, installed_games()) as server:
            gc.freeze()
            gc.set_threshold(ALLOCATIONS_PER_COLLECTION)
            flags = ["--server", server.local_address, *self._worker_flags]
            workers = WorkerPool(self._workers, settings.worker_token, flags)
            try:
                if self._folder:
                    self._folder.announce(address=server.local_address, redis=settings.redis_url)
                on_ready(server)
                while not await _is_set_within(stopping, CHECK_CHILDREN_S):
                    if self._redis and self._redis.has_exited():
                        logger.error("Redis exited; starting it again")
                        self._redis.start()
                    workers.keep_running()
            finally:
                # First, and off the loop, so that they can still give their jobs back.
                await asyncio.to_thread(workers.stop)


def _allow_open_files(wanted: int) -> None:
    """Each watcher may have a connection of its own, and the usual limit is 1,024."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    most = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
    if 0 <= soft < most:
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (most, hard))


async def _is_set_within(event: asyncio.Event, timeout_s: float) -> bool:
    with suppress(TimeoutError):
        await asyncio.wait_for(event.wait(), timeout_s)
    return event.is_set()
