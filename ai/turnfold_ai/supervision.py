"""A worker's side of its pool's supervision. A worker that has no pool tells nobody."""

import os
import resource
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from multiprocessing.connection import Connection

import msgspec

from turnfold.v1 import worker_service_pb2 as pb
from turnfold_common.worker_line import DESCRIPTOR_VARIABLE, Assignment, Began, Ended, Line, Report

BYTES_PER_RSS_UNIT = 1 if sys.platform == "darwin" else 1024


class Supervision:
    """Tells the pool what the worker is doing, and hears which games it is to play."""

    def __init__(self) -> None:
        self._line: Line[Report, Assignment] | None = None
        self._assignment = Assignment()
        if descriptor := os.environ.pop(DESCRIPTOR_VARIABLE, ""):
            self._line = Line(Connection(int(descriptor)), msgspec.json.Decoder(Assignment))

    def tell(self, report: Report) -> None:
        if self._line:
            self._line.tell(report)

    def assigned(self, abilities: Sequence[pb.Ability]) -> Sequence[pb.Ability]:
        """Return those to announce. A worker with only suspect games has no others to protect."""
        while self._line and self._line.has_message and (heard := self._line.hear()):
            self._assignment = heard
        suspects, is_quarantined = self._assignment.suspects, self._assignment.is_quarantined
        return [one for one in abilities if (one.game in suspects) == is_quarantined] or abilities

    @contextmanager
    def timing(self, job: pb.Job) -> Iterator[None]:
        """A plug-in that exits does not end the job, so the pool knows whom to blame."""
        self.begin(job)
        try:
            yield
        except Exception:
            self.end()
            raise
        self.end()

    def begin(self, job: pb.Job) -> None:
        self.tell(Began(job.view.game, job.view.match_id, job.time_left_ms))

    def end(self) -> None:
        self.tell(Ended(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * BYTES_PER_RSS_UNIT))
