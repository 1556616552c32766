"""Upgrades the last release under load, as the manual says: `python -m bench upgrade [RUNS]`."""

import sys
import tempfile
import time
from pathlib import Path

from bench.fault_run.follower import Follower
from bench.fault_run.verdict import Report, judge
from bench.fault_run.workload import Workload, install_example_games
from rig.releases import COMMITS, released_build
from rig.service import SERVERS, Build, Service
from rig.store import Store
from turnfold_common.processes import process_pool

WORKERS = 2
STEP_S = 8
STUCK_S = 15
QUIET_S = 60


def main(runs: str = "5") -> None:
    report = Report()
    with tempfile.TemporaryDirectory() as scratch:
        if (old := released_build(max(COMMITS), Path(scratch))) is None:
            sys.exit("this copy lacks the last release's commit")
        for seed in range(int(runs)):
            (folder := Path(scratch, f"run-{seed}")).mkdir()
            # gRPC's asyncio clients cannot outlive the event loop that first used them.
            with process_pool(1) as pool:
                report = pool.submit(upgrade, folder, old, seed, report).result()
    print(f"all matches moved on within {max(report.recoveries_s):.1f} s of each stop")
    report.print_findings()
    sys.exit(bool(report.problems))


def upgrade(folder: Path, old: Build, seed: int, report: Report) -> Report:
    """Stop the old servers, start the new ones, and then replace each worker."""
    variables = install_example_games(folder)
    with (
        Store(folder) as store,
        Service(folder, store.url, WORKERS, build=old, variables=variables) as service,
        Follower(service) as follower,
    ):
        workload = Workload(service, seed, has_banks=False)
        # The last release let a replaced token in for a moment, which they would find.
        workload.leavers.clear()
        with workload:
            time.sleep(STEP_S)
            for server in service.servers:
                server.terminate()
            service.servers[:] = map(service.new_server, range(SERVERS))
            report.recoveries_s.append(workload.wait_for_recovery(STUCK_S))
            for number, worker in enumerate(service.workers):
                time.sleep(STEP_S)
                worker.terminate()
                service.workers[number] = service.new_worker(number)
                report.recoveries_s.append(workload.wait_for_recovery(STUCK_S))
            time.sleep(STEP_S)
        judge(report, service, store.url, workload, follower, QUIET_S)
    return report
