"""Replaces the first release's servers and workers under load: `python -m bench upgrade [RUNS]`."""

import random
import sys
import tempfile
import time
from pathlib import Path

from bench.fault_run.follower import Follower
from bench.fault_run.verdict import Report, judge
from bench.fault_run.workload import Workload
from bench.rig.first_release import first_release
from bench.rig.service import SERVERS, Build, Service
from bench.rig.store import Store
from turnfold_common.processes import process_pool

WORKERS = 2
STEP_S = 8
STUCK_S = 15
QUIET_S = 60


def main(runs: str = "5") -> None:
    report = Report()
    with tempfile.TemporaryDirectory() as scratch:
        if (old := first_release(Path(scratch))) is None:
            sys.exit("this copy lacks the first release's commit")
        for seed in range(int(runs)):
            (folder := Path(scratch, f"run-{seed}")).mkdir()
            # gRPC's asyncio clients cannot outlive the event loop that first used them.
            with process_pool(1) as pool:
                report = pool.submit(upgrade, folder, old, seed, report).result()
    print(f"all matches moved on within {max(report.recoveries_s):.1f} s of each replacement")
    report.print_findings()
    sys.exit(bool(report.problems))


def upgrade(folder: Path, old: Build, seed: int, report: Report) -> Report:
    """In a random order, each by SIGTERM."""
    with Store(folder) as store, Service(folder, store.url, 0, WORKERS, build=old) as service:
        steps = [(service.servers, service.new_server, number) for number in range(SERVERS)]
        steps += [(service.workers, service.new_worker, number) for number in range(WORKERS)]
        random.Random(seed).shuffle(steps)
        old_servers, workload = set(service.servers), Workload(service, seed)
        for match in workload.matches:
            match.is_plain = True
        with workload:
            for processes, start, number in steps:
                time.sleep(STEP_S)
                processes[number].terminate()
                processes[number] = start(number)
                report.recoveries_s.append(workload.wait_for_recovery(STUCK_S))
                processes[number].wait_to_say("is ready")
                if old_servers and old_servers.isdisjoint(service.servers):
                    old_servers.clear()
                    _use_all_that_is_new(workload)
            time.sleep(3 * STEP_S)
        with Follower(service) as follower:
            judge(report, service, store.url, workload, follower, QUIET_S)
    return report


def _use_all_that_is_new(workload: Workload) -> None:
    for ledger in workload.ledgers:
        ledger.has_whole_feed = False
    for match in workload.matches:
        match.is_plain = False
