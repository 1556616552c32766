"""All the tables, playing in a thread of their own while the caller injects faults."""

import asyncio
import threading
from bisect import bisect
from contextlib import suppress
from itertools import pairwise
from typing import Self

from bench.fault_run.ledger import Ledger, Problem
from bench.fault_run.table import Table
from bench.rig.process import PATIENCE_S, wait_for
from bench.rig.service import Service
from turnfold_engine.rules.registry import installed_games

ONE_WITH_AI_IN = 4


class Hall:
    def __init__(self, service: Service, tables: int, seed: int) -> None:
        games = [game.name for game in installed_games().newest_versions()]
        self.tables = [
            Table(
                service,
                games[number % len(games)],
                has_ai=number % ONE_WITH_AI_IN == 0,
                seed=seed * tables + number,
            )
            for number in range(tables)
        ]
        self._is_leaving = False
        self._patience_s = PATIENCE_S
        self._thread = threading.Thread(target=lambda: asyncio.run(self._play()), daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *exception: object) -> None:
        """End every match by resignation, unless the run has failed."""
        for table in self.tables:
            table.is_closing = True
        if exception[0] is None:
            self._thread.join(self._patience_s)
        self._is_leaving = True
        self._thread.join()

    @property
    def ledgers(self) -> list[Ledger]:
        return [ledger for table in self.tables for ledger in table.ledgers]

    @property
    def acknowledged(self) -> int:
        return sum(len(ledger.acknowledged) for ledger in self.ledgers)

    @property
    def times_full(self) -> int:
        return sum(table.times_full for table in self.tables)

    def all_move_on(self, patience_s: float = PATIENCE_S) -> bool:
        """Wait for two more events at every table, as one may have been on its way already."""
        goals = {table: len(table.advances) + 2 for table in self.tables}

        def behind() -> list[Table]:
            return [table for table, goal in goals.items() if len(table.advances) < goal]

        with suppress(TimeoutError):
            return wait_for("every match to move on", lambda: not behind(), patience_s)
        for table in behind():
            where = f"match {table.ledgers[-1].match_id}" if table.ledgers else "a new table"
            table.problems.append(Problem("stuck", f"{where} stood still for {patience_s} s"))
        self._patience_s = 0
        return False

    def longest_silence_s(self, since: float, *, has_ai: bool) -> float:
        return max(
            later - earlier
            for table in self.tables
            if table.has_ai == has_ai
            for earlier, later in pairwise(table.advances[bisect(table.advances, since) - 1 :])
        )

    async def _play(self) -> None:
        tasks = {asyncio.create_task(table.play()): table for table in self.tables}
        while tasks and not self._is_leaving:
            done, _ = await asyncio.wait(tasks, timeout=0.1)
            for task in done:
                table = tasks.pop(task)
                if error := task.exception():
                    table.problems.append(Problem("crashed", f"a player raised {error!r}"))
