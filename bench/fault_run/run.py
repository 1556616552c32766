"""One run: start the service on a store, inject each fault in turn, and check every match."""

import asyncio
import random
import time
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from bench.fault_run.follower import Follower
from bench.fault_run.injections import Fault, Scene
from bench.fault_run.ledger import Ledger, Problem, check
from bench.fault_run.workload import Workload
from bench.rig.process import TIMEOUT_S
from bench.rig.service import Service
from bench.rig.store import Store
from turnfold_client import Client, TurnfoldError
from turnfold_engine.rules.registry import installed_games
from turnfold_service.store.store import open_store

TABLES = 50
WORKERS = 2
FEED_TIMEOUT_S = 30


class Stall(NamedTuple):
    """The longest that any match went without an event, thinking included."""

    people_s: float
    with_ai_s: float


@dataclass
class Report:
    stalls: dict[str, list[Stall]] = field(default_factory=lambda: defaultdict(list))
    """One for each fault that play recovered from, by its kind."""
    counts: Counter[str] = field(default_factory=Counter)
    problems: list[Problem] = field(default_factory=list)
    duration_s: float = 0


def run(
    folder: Path, store: Store, replica_acks: int, faults: Mapping[Fault, int], seed: int
) -> Report:
    """The seed fixes the faults' order and their victims, but not what they interrupt."""
    report, chance, started = Report(), random.Random(seed), time.monotonic()
    schedule = list(Counter(faults).elements())
    chance.shuffle(schedule)
    with store, Service(folder, store.url, replica_acks, WORKERS) as service:
        with Follower(service) as follower:
            with Workload(service, TABLES, seed) as workload:
                _inject(schedule, Scene(store, service, workload, replica_acks, chance), report)
            follower.fill_in(workload.ledgers, FEED_TIMEOUT_S)
        report.problems += follower.problems
        report.problems += [problem for match in workload.matches for problem in match.problems]
        _check_matches(workload.ledgers, service, report)
        for match_id in asyncio.run(_stored(store.url)) - {
            one.match_id for one in workload.ledgers
        }:
            report.problems.append(Problem("doubled", f"nobody was told of match {match_id}"))
    for log in [*folder.glob("server-*.log"), *folder.glob("worker-*.log")]:
        if "Traceback" in log.read_text():
            report.problems.append(Problem("crashed", f"{log.name} holds a traceback"))
    report.duration_s = time.monotonic() - started
    return report


def _inject(schedule: list[Fault], scene: Scene, report: Report) -> None:
    workload = scene.workload
    if not workload.all_move_on():
        return
    for fault in schedule:
        scene.store.settle()
        began = time.monotonic()
        fault(scene)
        scene.store.settle()
        if not workload.all_move_on():
            return
        for process in scene.service.servers + scene.service.workers:
            process.check_alive()
        silences = (workload.longest_silence_s(began, has_ai=has_ai) for has_ai in (False, True))
        report.stalls[fault.__name__].append(Stall(*silences))


def _check_matches(ledgers: list[Ledger], service: Service, report: Report) -> None:
    with Client(service.address(0), connect_s=TIMEOUT_S, retry_s=TIMEOUT_S) as client:
        for ledger in ledgers:
            try:
                record = client.export_match(ledger.match_id, service.operator_token)
                ledger.record = record.encode()
            except TurnfoldError as error:
                what = f"match {ledger.match_id} and its {len(ledger.acknowledged)} moves"
                report.problems.append(Problem("lost", f"{what}: {error}"))
            else:
                report.problems += check(ledger, service.public_key, report.counts)
            report.counts["matches"] += 1
            report.counts["moves acknowledged"] += len(ledger.acknowledged)
            report.counts["events in the feed"] += len(ledger.in_feed)
            report.counts["updates watched"] += sum(map(len, ledger.seen.values()))


async def _stored(url: str) -> set[str]:
    async with open_store(url, installed_games()) as store:
        return {match_id async for match_id in store.inventory.match_ids()}
