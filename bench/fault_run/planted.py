"""`turnfold`, with defects that only a running service can have, for the checks to find."""

import sys
from collections.abc import Sequence
from unittest.mock import patch

from rig.service import Build
from turnfold.v1.match_pb2 import MATCH_STATUS_FINISHED
from turnfold_cli.main import main
from turnfold_service.auth.accounts import Accounts
from turnfold_service.clocks.outages import Outages
from turnfold_service.feed import projector
from turnfold_service.feed.player_lists import Update, updates_for
from turnfold_service.jobs import workers
from turnfold_service.jobs.names import Queue
from turnfold_service.log.outbox import StoredEntry
from turnfold_service.log.people import PeopleStore

PLANTED = Build((sys.executable, "-m", "bench.fault_run.planted"))

all_queues = workers._queues_for


def queues_but_oregons(abilities: tuple[bytes, ...]) -> Sequence[Queue]:
    return [queue for queue in all_queues(abilities) if queue.game != "oregon"]


def updates_but_the_end(entry: StoredEntry) -> list[Update]:
    return [] if entry.summary.status == MATCH_STATUS_FINISHED else updates_for(entry)


if __name__ == "__main__":
    with (
        patch.object(Accounts, "confirm"),
        patch.object(PeopleStore, "remove"),
        patch.object(Outages, "given_back_ms", return_value=0),
        patch.object(Outages, "down_ms", return_value=0),
        patch.object(workers, "MAX_TRIES", 0),
        patch.object(workers, "_queues_for", queues_but_oregons),
        patch.object(projector, "updates_for", updates_but_the_end),
    ):
        main()
