"""Matches with both seats watching, on Turnfold and on boardgame.io, from one driver.

`python -m bench load [ROUNDS [TURNFOLD]]`. Given another build's command, it compares only a
browser's move with that build's. `load ROUNDS ranked` compares only a move with and without a bank,
and `load ROUNDS json` only the socket's two forms.
"""

import statistics
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from bench.driver import NODE, Entrant, Plan, install_driver, take_turns
from bench.servers import WITH_LIMITS, Deployment, deployed, running_store, started

PLANS = {
    "socket, `PlayMatch`": Plan("socket"),
    "the same, with receipts": Plan("socket", receipts=True),
    "the same, with a backend following": Plan("socket", follower=True),
    "socket, `SubmitMove`": Plan("socket", "SubmitMove"),
    "socket, `SubmitMove`, with receipts": Plan("socket", "SubmitMove", receipts=True),
    "gRPC, `PlayMatch`": Plan("grpc"),
    "gRPC, `PlayMatch`, with receipts": Plan("grpc", receipts=True),
    "gRPC, `SubmitMove`": Plan("grpc", "SubmitMove"),
    "gRPC, `SubmitMove`, with receipts": Plan("grpc", "SubmitMove", receipts=True),
    "Oregon: socket, `PlayMatch`": Plan("socket", game="oregon", matches=100),
    "Oregon, with receipts": Plan("socket", game="oregon", matches=100, receipts=True),
}
BROWSERS = "socket, `SubmitMove`, with receipts"
OREGON = "Oregon, with receipts"
TIMED = ("socket, `PlayMatch`", "socket, `SubmitMove`", "gRPC, `PlayMatch`")


@contextmanager
def _peer(*arguments: str) -> Iterator[Deployment]:
    command = ["node", str(NODE / "peer-server.js"), *arguments]
    with started(command, NODE_ENV="production") as server:
        yield Deployment([server])


def main(rounds: str = "5", other_build: str = "") -> None:
    install_driver()
    if other_build == "ranked":
        _compare_change(int(rounds), "with a bank and presence", [TIMED[0], BROWSERS], ranked=True)
    elif other_build == "json":
        _compare_change(int(rounds), "in JSON", [TIMED[0], BROWSERS, OREGON], transport="json")
    elif other_build:
        _compare_builds(int(rounds), other_build)
    else:
        _compare_with_peer(int(rounds))


def _compare_change(rounds: int, heading: str, names: list[str], **change: Any) -> None:
    print(f"| | plain | {heading} | its cost, to the plain one's |")
    print("|---|---|---|---|")
    with deployed(*WITH_LIMITS) as turnfold:
        for name in names:
            plain = Entrant(name, turnfold, PLANS[name])
            changed = Entrant(name, turnfold, PLANS[name]._replace(**change))
            take_turns([plain, changed], rounds)
            cells = [f"{one.median.all_cpu:,.0f}" for one in (plain, changed)]
            cells.append(plain.ratio_to(changed, lambda rates: rates.all_cpu))
            print(f"| {name} | {' | '.join(cells)} |", flush=True)


def _compare_builds(rounds: int, other_build: str) -> None:
    """Both use one Redis process, each with a database of its own."""
    print("| Redis | build | server | with its store | a second | server, to the other's |")
    print("|---|---|---|---|---|---|")
    for is_durable in (False, True):
        with (
            running_store(is_durable=is_durable) as store,
            deployed(*WITH_LIMITS, store=store) as ours,
            deployed(*WITH_LIMITS, store=store, database=1, turnfold=other_build) as theirs,
        ):
            this = Entrant("this", ours, PLANS[BROWSERS])
            other = Entrant("the other", theirs, PLANS[BROWSERS])
            take_turns([this, other], rounds)
        for one in (this, other):
            cells = ["`always`" if is_durable else "`everysec`", one.name]
            cells += [f"{rate:,.0f}" for rate in one.median]
            cells.append(one.ratio_to(other, lambda rates: rates.server_cpu) * (one is this))
            print(f"| {' | '.join(cells)} |", flush=True)


def _compare_with_peer(rounds: int) -> None:
    with ExitStack() as stack:
        enter = stack.enter_context
        turnfold, files = enter(deployed(*WITH_LIMITS)), enter(tempfile.TemporaryDirectory())
        ours = {name: Entrant(name, turnfold, plan) for name, plan in PLANS.items()}
        durable = enter(deployed(*WITH_LIMITS, store=enter(running_store(is_durable=True))))
        name = "socket, `SubmitMove`, with receipts, on `appendfsync always`"
        ours[name] = Entrant(name, durable, PLANS[BROWSERS])
        memory = Entrant("boardgame.io, in memory", enter(_peer()), Plan("peer"))
        # It is so much slower that as many matches would take minutes.
        flat_file = Entrant(
            "boardgame.io, FlatFile", enter(_peer(files)), Plan("peer", matches=100)
        )
        take_turns(entrants := [memory, *ours.values(), flat_file], rounds)

        print("| | server | with its store | a second | to in memory | to FlatFile |")
        print("|---|---|---|---|---|---|")
        for one in entrants:
            ratios = [
                one.ratio_to(memory, lambda rates: rates.server_cpu),
                one.ratio_to(flat_file, lambda rates: rates.all_cpu),
            ]
            is_compared = one.name in ours and one.plan.game == memory.plan.game
            cells = [f"{rate:,.0f}" for rate in one.median] + (ratios if is_compared else ["", ""])
            print(f"| {one.name} | {' | '.join(cells)} |", flush=True)
        _print_latencies([*map(ours.__getitem__, TIMED), memory], rounds)


def _print_latencies(entrants: list[Entrant], rounds: int) -> None:
    rate = min(one.median.wall for one in entrants) / 2
    print(f"\n| move to opponent, at {rate:,.0f} a second | median | 99th percentile | its range |")
    print("|---|---|---|---|")
    played = [[one.play(moves_a_second=rate) for one in entrants] for _ in range(rounds)]
    for entrant, its_rounds in zip(entrants, zip(*played, strict=True), strict=True):
        cuts = [statistics.quantiles(one.latencies_ms, n=100) for one in its_rounds]
        medians, tails = ([one[n] for one in cuts] for n in (49, 98))
        print(
            f"| {entrant.name} | {statistics.median(medians):.1f} ms "
            f"| {statistics.median(tails):.1f} ms | {min(tails):.1f} to {max(tails):.1f} ms |"
        )
