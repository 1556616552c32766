"""What any process that runs a server sets up: its open files, signals and garbage collector."""

import asyncio
import gc
import resource
import signal
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress

from turnfold_common.errors import SetupError
from turnfold_common.tracing import start_tracing
from turnfold_engine.rules.registry import installed_games
from turnfold_service.server import Server, serving
from turnfold_service.settings import Settings

# Python's first of 700 would have it search the calls in flight many times a second. The middle
# generation stays small, so that its pause is short, and the oldest is seldom searched.
GC_THRESHOLDS = 20_000, 1, 100
SPARE_FILES = 1024
START_GRACE_S = 2


@asynccontextmanager
async def serving_in_this_process(
    settings: Settings,
) -> AsyncIterator[tuple[Server, asyncio.Event]]:
    """Run a server, and give it with an event that SIGINT and SIGTERM always set."""
    _allow_open_files(settings.max_watchers + SPARE_FILES)
    start_tracing("turnfold-server")
    stopping, loop = asyncio.Event(), asyncio.get_running_loop()
    # A start may wait for ever, as for an identity provider's keys, so a signal ends that too.
    starting: asyncio.Timeout | None = None

    def stop() -> None:
        if starting and not stopping.is_set():
            starting.reschedule(loop.time() + START_GRACE_S)
        stopping.set()

    for number in (signal.SIGINT, signal.SIGTERM):
        loop.add_signal_handler(number, stop)
    async with AsyncExitStack() as stack:
        try:
            async with asyncio.timeout(None) as starting:
                server = await stack.enter_async_context(serving(settings, installed_games()))
        except TimeoutError:
            if stopping.is_set():
                raise SetupError("the server was stopped before it could serve") from None
            raise
        finally:
            starting = None
        gc.freeze()
        gc.set_threshold(*GC_THRESHOLDS)
        yield server, stopping


def _allow_open_files(wanted: int) -> None:
    """Raise the limit on open files, since each watcher may have a connection of its own."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    most = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
    if 0 <= soft < most:
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (most, hard))
