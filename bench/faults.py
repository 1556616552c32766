"""The long fault run: `python -m bench faults [SET-UP...] [--seed N] [--logs DIR]`."""

import sys
import tempfile
from argparse import ArgumentParser
from collections import Counter
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from statistics import median
from typing import NamedTuple

from bench.fault_run import injections as inject
from bench.fault_run.run import Report, run
from bench.rig.cluster import Cluster
from bench.rig.sentinel import Sentinel
from bench.rig.store import Store

PROBLEMS_SHOWN = 10


class Plan(NamedTuple):
    store: Callable[[Path], Store]
    replica_acks: int
    faults: Mapping[inject.Fault, int]


SAFE = {
    "single": Plan(
        Store,
        0,
        {
            inject.kill_server: 14,
            inject.terminate_server: 8,
            inject.kill_worker: 4,
            inject.freeze_worker: 4,
            inject.kill_redis: 16,
            inject.flush_scripts: 14,
            inject.fill_redis: 12,
        },
    ),
    "sentinel": Plan(
        Sentinel,
        1,
        {
            inject.kill_server: 8,
            inject.terminate_server: 4,
            inject.kill_worker: 2,
            inject.freeze_worker: 2,
            inject.kill_redis: 4,
            inject.kill_redis_replica: 4,
            inject.flush_scripts: 12,
            inject.fill_redis: 8,
            inject.fail_over_dead: 6,
            inject.fail_over_alive: 8,
            inject.fail_over_lagging: 4,
        },
    ),
    "cluster": Plan(
        partial(Cluster, replicas=1),
        1,
        {
            inject.kill_server: 6,
            inject.terminate_server: 4,
            inject.kill_worker: 1,
            inject.freeze_worker: 1,
            inject.kill_redis: 3,
            inject.flush_scripts: 12,
            inject.fill_redis: 8,
            inject.fail_over_dead: 4,
            inject.fail_over_alive: 5,
            inject.fail_over_lagging: 2,
            inject.move_slot: 26,
        },
    ),
}
# Run only when named. The first two are expected to lose moves.
OTHERS = {
    "no-acks": Plan(Sentinel, 0, {inject.fail_over_alive: 3}),
    "one-ack-of-two-alive": Plan(partial(Sentinel, replicas=2), 1, {inject.fail_over_alive: 3}),
    "one-ack-of-two-dead": Plan(partial(Sentinel, replicas=2), 1, {inject.fail_over_dead: 5}),
    "two-acks-of-two": Plan(
        partial(Sentinel, replicas=2),
        2,
        {inject.fail_over_alive: 3, inject.fail_over_dead: 2, inject.fail_over_lagging: 1},
    ),
    "unhurried-sentinel": Plan(
        partial(Sentinel, is_hurried=False),
        1,
        {inject.fail_over_alive: 2, inject.fail_over_dead: 2},
    ),
}
PLANS = SAFE | OTHERS


def main(*words: str) -> None:
    parser = ArgumentParser(prog="python -m bench faults")
    parser.add_argument("names", nargs="*", metavar="SET-UP", help=", ".join(PLANS))
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--logs", type=Path, help="a new folder, to keep logs and data in")
    arguments = parser.parse_args(words)
    if unknown := set(arguments.names) - PLANS.keys():
        parser.error(f"there is no set-up {min(unknown)!r}; choose from {', '.join(PLANS)}")
    reports = []
    with tempfile.TemporaryDirectory() as scratch:
        for name in dict.fromkeys(arguments.names or SAFE):
            plan, folder = PLANS[name], (arguments.logs or Path(scratch)).resolve() / name
            folder.mkdir(parents=True)
            store = plan.store(folder)
            reports.append(run(folder, store, plan.replica_acks, plan.faults, arguments.seed))
            print(f"\n{name}, with --replica-acks {plan.replica_acks}\n")
            _print_stalls(reports[-1])
            _print_totals(reports[-1:])
    if len(reports) > 1:
        print("\nIn all")
        _print_totals(reports)
    sys.exit(any(report.problems for report in reports))


def _print_stalls(report: Report) -> None:
    print("| fault | times | stall, median and worst | the same with an AI |\n|---|---|---|---|")
    for kind, stalls in sorted(report.stalls.items()):
        columns = [f"{median(s):.1f} s, {max(s):.1f} s" for s in zip(*stalls, strict=True)]
        print(f"| {kind.replace('_', ' ')} | {len(stalls)} | {' | '.join(columns)} |")


def _print_totals(reports: list[Report]) -> None:
    faults = sum(len(stalls) for report in reports for stalls in report.stalls.values())
    counts = sum((report.counts for report in reports), Counter[str]())
    problems = [problem for report in reports for problem in report.problems]
    print(f"\n{faults} faults in {sum(report.duration_s for report in reports):.0f} s")
    for name, count in sorted(counts.items()):
        print(f"{count:,} {name}")
    print(f"{len(problems)} problems", dict(Counter(kind for kind, _ in problems)) or "")
    for kind, detail in problems[:PROBLEMS_SHOWN]:
        print(f"  {kind}: {detail}")
    sys.stdout.flush()
