"""`turnfold`, with defects that only a running service can have, for the checks to find."""

import sys
from collections.abc import Sequence
from unittest.mock import patch

from bench.rig.service import Build
from turnfold.v1.match_pb2 import MATCH_STATUS_FINISHED
from turnfold.v1.worker_service_pb2 import ClaimJobRequest
from turnfold_cli.main import main
from turnfold_service.handlers import jobs
from turnfold_service.store import projector
from turnfold_service.store.outages import Outages
from turnfold_service.store.outbox import StoredEntry
from turnfold_service.store.players import Update, updates_for

PLANTED = Build((sys.executable, "-m", "bench.fault_run.planted"))

all_queues = jobs._queues


def queues_but_oregons(request: ClaimJobRequest, has_people: bool) -> Sequence[str]:
    return [name for name in all_queues(request, has_people) if "oregon" not in name]


def updates_but_the_end(entry: StoredEntry) -> list[Update]:
    return [] if entry.summary.status == MATCH_STATUS_FINISHED else updates_for(entry)


if __name__ == "__main__":
    with (
        patch.object(Outages, "given_back_ms", return_value=0),
        patch.object(jobs, "MAX_TRIES", 0),
        patch.object(jobs, "_queues", queues_but_oregons),
        patch.object(projector, "updates_for", updates_but_the_end),
    ):
        main()
