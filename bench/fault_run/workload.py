"""All the matches, playing in a thread of their own while the caller injects faults."""

import asyncio
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Self

from bench.fault_run.driven_match import DrivenMatch
from bench.fault_run.leaver import Leaver
from bench.fault_run.ledger import Ledger, Problem
from bench.fault_run.sleeper import Sleeper
from rig.example_games import EXAMPLES, example_games
from rig.process import TIMEOUT_S, wait_for
from rig.service import Service

# The last is played in sealed rounds.
GAMES = "cinque-terre", "oregon", "overland-route", "auction"
TABLES = 24
# It shares no factor with the number of games, so that each game meets an AI.
ONE_WITH_AI_IN = 5
SLEEPERS = 3
LEAVERS = 2


def install_example_games(scratch: Path) -> dict[str, str]:
    """Install them in this process, and return the variables that do so in another."""
    path = example_games(EXAMPLES, scratch)["PYTHONPATH"]
    sys.path += path.split(":")
    return {"PYTHONPATH": path}


class Workload:
    def __init__(
        self, service: Service, seed: int, closing_s: float = TIMEOUT_S, *, has_banks: bool = True
    ) -> None:
        """With `has_banks`, two matches in three have a bank and offers."""
        self.matches = [
            DrivenMatch(
                service,
                GAMES[number % len(GAMES)],
                has_ai=number % ONE_WITH_AI_IN == 0,
                seed=seed * TABLES + number,
                is_ranked=has_banks and number % 3 > 0,
            )
            for number in range(TABLES)
        ]
        self.sleepers = [Sleeper(service, has_bank=has_banks and n > 0) for n in range(SLEEPERS)]
        self.leavers = [Leaver(service, number) for number in range(LEAVERS)]
        self._is_leaving = False
        self._closing_s = closing_s
        self._thread = threading.Thread(target=lambda: asyncio.run(self._play()), daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *exception: object) -> None:
        """End every match, unless the run has failed."""
        for table in self._tables:
            table.is_closing = True
        if exception[0] is None:
            self._thread.join(self._closing_s)
        self._is_leaving = True
        self._thread.join()

    @property
    def ledgers(self) -> list[Ledger]:
        return [ledger for table in self._tables for ledger in table.ledgers]

    @property
    def problems(self) -> list[Problem]:
        return [problem for table in self._tables for problem in table.problems]

    def wait_for_recovery(
        self, limit_s: float, meanwhile: Callable[[], object] = lambda: None
    ) -> float:
        """The time to two more events at every match, as one may have been on its way already."""
        goals, began = {match: match.advances + 2 for match in self.matches}, time.monotonic()

        def behind() -> list[DrivenMatch]:
            meanwhile()
            return [match for match, goal in goals.items() if match.advances < goal]

        with suppress(TimeoutError):
            wait_for("every match to move on", lambda: not behind(), limit_s)
        for match in behind():
            where = f"match {match.ledgers[-1].match_id}" if match.ledgers else "a new match"
            detail = f"at {time.strftime('%X')}, {where} had stood still for {limit_s} s"
            match.problems.append(Problem("stuck", detail))
        # How long they took is still worth knowing.
        with suppress(TimeoutError):
            wait_for("every match to move on", lambda: not behind(), limit_s)
        return time.monotonic() - began

    @property
    def _tables(self) -> list[DrivenMatch | Sleeper | Leaver]:
        return [*self.matches, *self.sleepers, *self.leavers]

    async def _play(self) -> None:
        tasks = {asyncio.create_task(table.play()): table for table in self._tables}
        while tasks and not self._is_leaving:
            done, _ = await asyncio.wait(tasks, timeout=0.1)
            for task in done:
                table = tasks.pop(task)
                if error := task.exception():
                    table.problems.append(Problem("crashed", f"a player raised {error!r}"))
