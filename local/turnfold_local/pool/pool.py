"""Keeps worker processes going, so that a game that hangs, crashes or leaks harms only itself.

Such a game becomes a *suspect*. For a while the pool's own workers leave its jobs to a few more,
which are *quarantined*: they play nothing else, so no other game's job is lost with them.
"""

import logging
import os
import signal
import subprocess
import sys
import time
from collections.abc import Sequence
from typing import Literal

from turnfold_local.pool.child import Child
from turnfold_local.pool.metrics import PoolMetrics

CHECK_S = 0.25
EXIT_S = 3.0
# A worker's status once it has named a fault that a new start would not mend, such as its token.
FATAL_STATUS = 1
# A worker is replaced this long after its job's time, and killed later if it has not come back.
# It may only have been slow to start, and nobody but the suspects waits for it meanwhile.
OVERDUE_S, KILL_AFTER_S = 0.5, 20.0
SUSPECT_FOR_S = 300.0
# These come from an operator or the kernel, and say nothing of the job.
FROM_OUTSIDE = (0, -signal.SIGKILL, -signal.SIGTERM)

logger = logging.getLogger(__name__)


class WorkerPool:
    """Use it from a thread that outlives the workers, and call `keep_running` often."""

    def __init__(self, size: int, token: str, flags: Sequence[str], *, quiet: bool = True) -> None:
        """Each worker gets the flags."""
        self._size = size
        self._command = [sys.executable, "-P", "-m", "turnfold_cli", "worker", *flags]
        self._command.append("--processes=0")
        # A worker gets its own token, and neither the operator's nor the way to Redis.
        kept = {name: text for name, text in os.environ.items() if not name.startswith("TURNFOLD_")}
        self._environment = kept | {"TURNFOLD_WORKER_TOKEN": token}
        self._is_quiet = quiet
        self._children: list[Child] = []
        self._suspect_until: dict[str, float] = {}
        self._can_load = False
        self.has_given_up = False
        self.checked_at = time.monotonic()
        self.metrics = PoolMetrics(lambda: len(self._suspect_until))
        self.keep_running()

    @property
    def is_ready(self) -> bool:
        return any(child.is_ready for child in self._serving(is_quarantined=False))

    def run_until_one_gives_up(self) -> None:
        try:
            while not self.has_given_up:
                self.keep_running()
                time.sleep(CHECK_S)
        finally:
            self.stop()

    def keep_running(self) -> None:
        now, suspects = time.monotonic(), set(self._suspect_until)
        self._suspect_until = {game: end for game, end in self._suspect_until.items() if end > now}
        for child in list(self._children):
            self._check(child)
        if suspects != set(self._suspect_until):
            for child in self._children:
                child.assign(list(self._suspect_until))
        # The first must load before the rest start, or each would report the same mistake.
        self._can_load |= any(child.is_loaded for child in self._children)
        self._fill(self._size if self._can_load else min(self._size, 1), is_quarantined=False)
        self._fill(max(self._size // 2, 1) if self._suspect_until else 0, is_quarantined=True)
        self.checked_at = now

    def stop(self) -> None:
        """Blocks while they answer or give back their jobs, so the service must still be up."""
        for child in self._children:
            child.ask_to_stop()
        deadline = time.monotonic() + EXIT_S
        for child in self._children:
            try:
                child.process.wait(deadline - time.monotonic())
            except subprocess.TimeoutExpired:
                child.process.kill()
                child.process.wait()

    def _check(self, child: Child) -> None:
        status, work = child.exit_status(), child.work
        if child.has_leaked and child.stopping_since is None:
            ((game, grown),) = child.growth.most_common(1)
            self._blame(game, "leak", f"jobs have made a worker grow by {grown / 1e6:.0f} MB")
            child.ask_to_stop()
        if status is not None:
            self._children.remove(child)
            if child.stopping_since is None:
                self._note_exit(child, status)
        elif child.stopping_since is not None:
            if time.monotonic() > child.stopping_since + EXIT_S:
                child.process.kill()
        elif work and work.overdue_s > (KILL_AFTER_S if child.is_quarantined else OVERDUE_S):
            what = f"match {work.job.match_id}: its job is {work.overdue_s:.1f} s overdue"
            self._blame(work.job.game, "hang", what)
            if child.is_quarantined:
                child.ask_to_stop()
            child.is_quarantined = True
            child.assign(list(self._suspect_until))

    def _note_exit(self, child: Child, status: int) -> None:
        if (work := child.work) and status not in FROM_OUTSIDE:
            what = f"match {work.job.match_id}: its job ended a worker with status {status}"
            self._blame(work.job.game, "crash", what)
        elif status == FATAL_STATUS:
            self.has_given_up = True
        else:
            logger.error("a worker exited with status %d; starting another", status)
            self.metrics.replacements.labels("", "exit").inc()

    def _blame(self, game: str, cause: Literal["hang", "crash", "leak"], what: str) -> None:
        logger.error("%s %s; replacing it, and keeping that game apart from others", game, what)
        self.metrics.replacements.labels(game, cause).inc()
        self._suspect_until[game] = time.monotonic() + SUSPECT_FOR_S

    def _serving(self, *, is_quarantined: bool) -> list[Child]:
        return [
            child
            for child in self._children
            if child.is_quarantined == is_quarantined and child.stopping_since is None
        ]

    def _fill(self, wanted: int, *, is_quarantined: bool) -> None:
        serving = self._serving(is_quarantined=is_quarantined)
        for child in serving[wanted:]:
            child.ask_to_stop()
        for _ in range(len(serving), wanted):
            child = Child(self._command, self._environment, self._is_quiet, self.metrics.count_job)
            child.is_quarantined = is_quarantined
            child.assign(list(self._suspect_until))
            self._children.append(child)
