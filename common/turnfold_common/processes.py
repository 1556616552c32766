"""A pool of processes that stops at once when its owner does."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager


@contextmanager
def process_pool(processes: int) -> Iterator[ProcessPoolExecutor]:
    pool = ProcessPoolExecutor(processes, multiprocessing.get_context("spawn"), _follow_the_parent)
    try:
        yield pool
    except BaseException:
        # Otherwise Ctrl-C would wait for the work under way, which may take minutes.
        for process in multiprocessing.active_children():
            process.terminate()
        raise
    finally:
        pool.shutdown(cancel_futures=True)


def outlive_hang_ups() -> None:
    """Ignore SIGHUP, which tools send to ask for a reload. Every child then ignores it too."""
    signal.signal(signal.SIGHUP, signal.SIG_IGN)


def _follow_the_parent() -> None:
    def exit_with_it() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=exit_with_it, daemon=True).start()
