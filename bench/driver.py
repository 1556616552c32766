"""Runs the Node driver against some servers, and reads their CPU clocks between its stages."""

import json
import os
import statistics
import subprocess
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple

from bench.servers import BACKEND_TOKEN, Deployment

NODE = Path(__file__).with_name("node")


class Plan(NamedTuple):
    transport: Literal["socket", "json", "grpc", "peer"]
    call: Literal["PlayMatch", "SubmitMove"] = "PlayMatch"
    """SubmitMove goes with WatchMatch."""
    game: str = "connect-four"
    matches: int = 400
    at_once: int = 100
    moves_a_second: float = 0
    players: bool = True
    receipts: bool = False
    follower: bool = False
    """Whether a backend follows the feed."""
    seats_apart: bool = False
    """Whether each seat picks a server for itself, or both go to one."""
    idle: bool = False
    """Whether it only opens the matches."""
    ranked: bool = False
    """Whether the matches have a bank, and their watches ask for presence."""


class Rates(NamedTuple):
    """Moves for each second."""

    server_cpu: float
    all_cpu: float
    """With Redis's."""
    wall: float


@dataclass
class Round:
    rates: Rates
    latencies_ms: list[float]
    lags_ms: dict[str, list[float]]
    """From a move to the feed, and to a player's list."""


@dataclass
class Entrant:
    name: str
    deployment: Deployment
    plan: Plan
    rounds: list[Round] = field(default_factory=list)

    def play(self, **changes: Any) -> Round:
        with driving(self.deployment, self.plan._replace(**changes)) as stages:
            clocks, reports = zip(*[(self.deployment.cpu_seconds(), one) for one in stages])  # noqa: B905
        played, moving = reports[2], [clocks[2][n] - clocks[1][n] for n in (0, 1)]
        spent = moving[0], sum(moving), played["seconds"]
        rates = Rates._make(len(played["latencies"]) / one for one in spent)
        return Round(rates, played["latencies"], played["lags"])

    @property
    def median(self) -> Rates:
        columns = zip(*[one.rates for one in self.rounds], strict=True)
        return Rates._make(map(statistics.median, columns))

    def ratio_to(self, other: "Entrant", rate: Callable[[Rates], float]) -> str:
        """The median of the rounds' own ratios, and their range."""
        pairs = zip(self.rounds, other.rounds, strict=True)
        ratios = [rate(ours.rates) / rate(theirs.rates) for ours, theirs in pairs]
        return f"{statistics.median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f})"


def take_turns(entrants: Sequence[Entrant], rounds: int) -> None:
    """So that a busy minute falls on all alike. A first round warms them up."""
    for number in range(1 + rounds):
        for entrant in entrants:
            entrant.rounds += [entrant.play()][: bool(number)]


@contextmanager
def driving(deployment: Deployment, plan: Plan) -> Iterator[Iterator[Any]]:
    """Each stage's report. The driver goes on to a stage only when that is asked for."""
    servers = [{"address": one.address, "http": one.http} for one in deployment.servers]
    command = ["node", "driver.js", json.dumps(plan._asdict() | {"servers": servers})]
    environment, pipe = os.environ | {"TURNFOLD_BACKEND_TOKEN": BACKEND_TOKEN}, subprocess.PIPE
    with subprocess.Popen(
        command, cwd=NODE, env=environment, stdin=pipe, stdout=pipe, text=True
    ) as driver:

        def stages() -> Iterator[Any]:
            for line in driver.stdout or ():
                yield json.loads(line)
                print(file=driver.stdin, flush=True)

        yield stages()
    if driver.returncode:
        raise SystemExit(f"the driver failed at {plan}")


def install_driver() -> None:
    subprocess.run(["npm", "ci", "--silent", "--ignore-scripts"], cwd=NODE, check=True)
