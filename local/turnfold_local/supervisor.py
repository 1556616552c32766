"""Runs a server in this process, and keeps its children running: Redis, servers and workers."""

import asyncio
import logging
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress

import uvloop

from turnfold_local.data_folder import DataFolder
from turnfold_local.pool.pool import WorkerPool
from turnfold_local.prefork import Prefork
from turnfold_local.redis_process import RedisProcess, running_redis
from turnfold_local.server_process import serving_in_this_process
from turnfold_service.server import Server
from turnfold_service.settings import Settings

CHECK_CHILDREN_S = 0.5

logger = logging.getLogger(__name__)


class Supervisor(ExitStack):
    """Leaving its `with` block stops Redis and unlocks the data folder."""

    def __init__(
        self, workers: int, worker_flags: Sequence[str], start_logging: Callable[[], None]
    ) -> None:
        """`start_logging` is for the other server processes, and so must pickle."""
        super().__init__()
        self._prefork = Prefork(start_logging)
        self._workers = workers
        self._worker_flags = worker_flags
        self._folder: DataFolder | None = None
        self._redis: RedisProcess | None = None
        self._told = ""

    def start_redis(self, folder: DataFolder) -> str:
        """Takes the folder, and returns the URL of its Redis."""
        lock = self.enter_context(folder.locked())
        self._folder, self._redis = folder, self.enter_context(running_redis(folder.path, lock))
        return self._redis.url

    def serve(self, settings: Settings, on_ready: Callable[[Server], None]) -> None:
        """Serve until SIGINT or SIGTERM."""
        self.callback(self._prefork.wait)
        uvloop.run(self._serve(settings, on_ready))

    async def _serve(self, settings: Settings, on_ready: Callable[[Server], None]) -> None:
        async with serving_in_this_process(settings) as (server, stopping):
            flags = ["--server", server.local_address, *self._worker_flags]
            workers = WorkerPool(self._workers, settings.worker_token, flags)
            try:
                await self._prefork.start(settings, server)
                if self._folder:
                    self._folder.announce(address=server.local_address, redis=settings.redis_url)
                on_ready(server)
                while not await _is_set_within(stopping, CHECK_CHILDREN_S):
                    if self._redis and self._redis.has_exited():
                        self._restart(self._redis)
                    workers.keep_running()
                    self._prefork.keep_running()
            finally:
                # First, and off the loop, so that they can still give their jobs back.
                await asyncio.to_thread(workers.stop)
                self._prefork.terminate()

    def _restart(self, redis: RedisProcess) -> None:
        if not (trouble := redis.lack_of_room()):
            logger.error("Redis exited; starting it again")
            redis.start()
        elif trouble != self._told:
            logger.error("%s, and play will go on", trouble)
        self._told = trouble


async def _is_set_within(event: asyncio.Event, timeout_s: float) -> bool:
    with suppress(TimeoutError):
        async with asyncio.timeout(timeout_s):
            await event.wait()
    return event.is_set()
