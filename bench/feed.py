"""Readers who catch up on the feed, alone and in parts: `python -m bench feed [ROUNDS]`."""

import statistics
from collections.abc import Sequence
from concurrent.futures import Executor
from functools import partial
from typing import Any, NamedTuple

import grpc

from bench.driver import Entrant, Plan, install_driver
from bench.servers import AS_BACKEND, WITH_LIMITS, Deployment, cpu_seconds, deployed
from turnfold.v1 import match_service_pb2 as pb
from turnfold.v1.match_service_pb2_grpc import MatchServiceStub
from turnfold_common.processes import process_pool

SERVERS = 4
FILLS = 8
WAYS: dict[str, Sequence[dict[str, Any]]] = {
    "one reader": [{}],
    "four readers of a part each, on four servers": [
        {"part": part, "parts": SERVERS} for part in range(SERVERS)
    ],
    "one reader of only `ENDED`": [{"kinds": [pb.EVENT_KIND_ENDED]}],
}


class Reading(NamedTuple):
    events: list[int]
    """Those sent to each reader."""
    server_s: list[float]
    """The CPU of each reader's server."""
    redis_s: float

    @property
    def slowest(self) -> float:
        return min(n / spent for n, spent in zip(self.events, self.server_s, strict=True))


def main(rounds: str = "5") -> None:
    install_driver()
    with deployed(*WITH_LIMITS, servers=SERVERS) as deployment, process_pool(SERVERS) as readers:
        for _ in range(FILLS):
            Entrant("filling", deployment, Plan("socket")).play()
        # The first round warms up.
        _, *played = [
            [_read(deployment, readers, wishes) for wishes in WAYS.values()]
            for _ in range(1 + int(rounds))
        ]
    (total,) = played[0][0].events
    assert all(sum(parts.events) == total for _, parts, _ in played)
    print(f"| {total:,} events | sent, for each CPU-second of the slowest reader's server ", end="")
    print("| to one reader | of the feed, for each CPU-second of all the servers and Redis |")
    print("|---|---|---|---|")
    for number, name in enumerate(WAYS):
        own = [one[number] for one in played]
        ratios = [one[number].slowest / one[0].slowest for one in played]
        covered = [total / (sum(one.server_s) + one.redis_s) for one in own]
        print(
            f"| {name} | {statistics.median(one.slowest for one in own):,.0f} "
            f"| {statistics.median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f}) "
            f"| {statistics.median(covered):,.0f} |"
        )


def _read(deployment: Deployment, readers: Executor, wishes: Sequence[dict[str, Any]]) -> Reading:
    servers = deployment.servers[: len(wishes)]
    clocks = [*(one.process for one in servers), *deployment.redis_processes]
    before = list(map(cpu_seconds, clocks))
    events = list(
        readers.map(partial(_catch_up, AS_BACKEND), [one.address for one in servers], wishes)
    )
    *server_s, redis_s = [cpu_seconds(one) - then for one, then in zip(clocks, before, strict=True)]
    return Reading(events, server_s, redis_s)


def _catch_up(metadata: tuple[tuple[str, str], ...], address: str, wish: dict[str, Any]) -> int:
    """Return the number of events before the first heartbeat."""
    with grpc.insecure_channel(address) as channel:
        feed = MatchServiceStub(channel).WatchEvents(
            pb.WatchEventsRequest(**wish), metadata=metadata
        )
        return next(n for n, message in enumerate(feed) if not message.HasField("summary"))
