"""One worker process, and what it has last said of itself."""

import subprocess
import threading
import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from multiprocessing import Pipe
from typing import NamedTuple

import msgspec

from turnfold_common.worker_line import (
    DESCRIPTOR_VARIABLE,
    Assignment,
    Began,
    Ended,
    Line,
    Loaded,
    Ready,
    Report,
)
from turnfold_local.die_with_parent import dying_with_parent

LAST_REPORTS_S = 0.5
MAX_GROWTH_BYTES = 256 * 2**20


class Work(NamedTuple):
    """A job that a worker is in the middle of."""

    job: Began
    since: float

    @property
    def overdue_s(self) -> float:
        return time.monotonic() - self.since - self.job.limit_ms / 1000


class Child:
    """A thread of its own reads its reports, so that a busy worker never waits for the pool."""

    def __init__(
        self,
        command: Sequence[str],
        environment: Mapping[str, str],
        is_quiet: bool,
        on_job: Callable[[str, float], None],
    ) -> None:
        """`on_job` is given the game and the seconds of each job that ends."""
        ours, theirs = Pipe()
        with theirs:
            self.process = subprocess.Popen(
                dying_with_parent(*command),
                env={**environment, DESCRIPTOR_VARIABLE: str(theirs.fileno())},
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL if is_quiet else None,
                start_new_session=True,
            )
        self.is_loaded = self.is_ready = self.is_quarantined = False
        self.work: Work | None = None
        self.growth: Counter[str] = Counter()
        """The bytes by which each game's jobs have raised its peak of memory."""
        self.stopping_since: float | None = None
        self._peak_bytes = 0
        self._on_job = on_job
        self._line = Line[Assignment, Report](ours, msgspec.json.Decoder(Report))
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()

    @property
    def has_leaked(self) -> bool:
        return self.growth.total() > MAX_GROWTH_BYTES

    def assign(self, suspects: list[str]) -> None:
        self._line.tell(Assignment(suspects, self.is_quarantined))

    def ask_to_stop(self) -> None:
        if self.stopping_since is None:
            self.stopping_since = time.monotonic()
            self.process.terminate()

    def exit_status(self) -> int | None:
        if (status := self.process.poll()) is not None:
            self._listener.join(LAST_REPORTS_S)
        return status

    def _listen(self) -> None:
        while report := self._line.hear():
            match report:
                case Loaded():
                    self.is_loaded = True
                case Ready():
                    self.is_ready = True
                case Began():
                    self.work = Work(report, time.monotonic())
                case Ended(peak_bytes) if work := self.work:
                    game, grown = work.job.game, peak_bytes - self._peak_bytes
                    # A game's first job may rightly load a model, however large.
                    growth = self.growth.copy()
                    growth[game] += grown if game in growth else 0
                    self.growth, self._peak_bytes, self.work = growth, peak_bytes, None
                    # By the pool's next look, quick jobs could have leaked a gigabyte more.
                    if self.has_leaked:
                        self.process.terminate()
                    self._on_job(game, time.monotonic() - work.since)
