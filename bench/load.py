"""Connect four with both seats watching, on Turnfold and on boardgame.io, from one driver."""

import json
import statistics
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from bench.servers import Server, started, turnfold_server

NODE = Path(__file__).with_name("node")
MATCHES_IN_A_ROUND = 400
# FlatFile is so much slower that as many would take minutes.
FEWER_MATCHES = 100


@dataclass
class Round:
    latencies_ms: list[float]
    seconds: float
    moving_cpu: tuple[float, float]
    whole_cpu: tuple[float, float]
    lags_ms: dict[str, list[float]]
    """From a move to the feed, and to a player's list."""


@dataclass
class Entrant:
    name: str
    kind: str
    server: Server
    matches: int = MATCHES_IN_A_ROUND
    rounds: list[Round] = field(default_factory=list)

    def play(self, moves_a_second: float = 0) -> Round:
        command = ["node", "driver.js", self.kind, self.server.address]
        command += [str(self.matches), str(moves_a_second)]
        stages, clocks, pipe = [], [], subprocess.PIPE
        with subprocess.Popen(command, cwd=NODE, stdin=pipe, stdout=pipe, text=True) as driver:
            assert driver.stdin
            assert driver.stdout
            for line in driver.stdout:
                clocks.append(self.server.cpu_seconds())
                stages.append(json.loads(line))
                print(file=driver.stdin, flush=True)
        if driver.returncode:
            raise SystemExit(f"the driver failed against {self.name}")

        def spent(start: int, end: int) -> tuple[float, float]:
            return clocks[end][0] - clocks[start][0], clocks[end][1] - clocks[start][1]

        played = stages[2]
        return Round(
            played["latencies"], played["seconds"], spent(1, 2), spent(0, 3), played["lags"]
        )

    def figures(self) -> list[list[float]]:
        """For each round, moves for each: CPU-second; with the store's; with set-up; second."""
        return [
            [
                len(one.latencies_ms) / spent
                for spent in (one.moving_cpu[0], sum(one.moving_cpu), one.whole_cpu[0], one.seconds)
            ]
            for one in self.rounds
        ]

    def medians(self) -> list[float]:
        return [statistics.median(column) for column in zip(*self.figures(), strict=True)]


@contextmanager
def _peer(*arguments: str) -> Iterator[Server]:
    with started(
        ["node", str(NODE / "peer-server.js"), *arguments], NODE_ENV="production"
    ) as server:
        yield server


def install_driver() -> None:
    subprocess.run(["npm", "ci", "--silent", "--ignore-scripts"], cwd=NODE, check=True)


def main(rounds: str = "5") -> None:
    install_driver()
    with ExitStack() as stack:
        enter = stack.enter_context
        ours, files = enter(turnfold_server()), enter(tempfile.TemporaryDirectory())
        entrants = stream, unary, memory, flat_file = (
            Entrant("Turnfold, `PlayMatch`", "stream", ours),
            Entrant("Turnfold, `SubmitMove` and `WatchMatch`", "unary", ours),
            Entrant("boardgame.io, in memory", "peer", enter(_peer())),
            Entrant("boardgame.io, FlatFile", "peer", enter(_peer(files)), FEWER_MATCHES),
        )
        # They take turns, so that a busy minute falls on all alike. The first round warms them up.
        for number in range(1 + int(rounds)):
            for entrant in entrants:
                entrant.rounds += [entrant.play()][: bool(number)]
        print("| | moves per CPU-second | with the store's | with set-up | moves per second |")
        print("|---|---|---|---|---|")
        for entrant in entrants:
            print(f"| {entrant.name} | {' | '.join(f'{n:,.0f}' for n in entrant.medians())} |")
        print("\n| ratio | median | lowest | highest |\n|---|---|---|---|")
        for entrant in (stream, unary):
            _print_ratio("CPU", entrant, memory, 0)
            _print_ratio("CPU with the store's", entrant, flat_file, 1)
            _print_ratio("CPU with set-up", entrant, memory, 2)
        print(
            "\n| move to opponent | moves a second | median | 99th percentile |\n|---|---|---|---|"
        )
        lower = min(stream.medians()[3], memory.medians()[3]) / 2
        for entrant in (stream, unary, memory):
            own = entrant.medians()[3] / 2
            for rate in sorted({own, min(own, lower)}):
                _print_latency(entrant, rate, int(rounds))


def _print_ratio(what: str, ours: Entrant, peer: Entrant, column: int) -> None:
    ratios = [a[column] / b[column] for a, b in zip(ours.figures(), peer.figures(), strict=True)]
    figures = " | ".join(f"{pick(ratios):.2f}" for pick in (statistics.median, min, max))
    print(f"| {what}: {ours.name} to {peer.name} | {figures} |")


def _print_latency(entrant: Entrant, rate: float, rounds: int) -> None:
    cuts = [statistics.quantiles(entrant.play(rate).latencies_ms, n=100) for _ in range(rounds)]
    median, tail = (statistics.median(one[n] for one in cuts) for n in (49, 98))
    print(f"| {entrant.name} | {rate:,.0f} | {median:.1f} ms | {tail:.1f} ms |", flush=True)
