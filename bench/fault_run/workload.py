"""All the matches, playing in a thread of their own while the caller injects faults."""

import asyncio
import threading
from bisect import bisect
from contextlib import suppress
from itertools import pairwise
from typing import Self

from bench.fault_run.driven_match import DrivenMatch
from bench.fault_run.ledger import Ledger, Problem
from bench.rig.process import TIMEOUT_S, wait_for
from bench.rig.service import Service
from turnfold_engine.rules.registry import installed_games

ONE_WITH_AI_IN = 4


class Workload:
    def __init__(self, service: Service, matches: int, seed: int) -> None:
        games = [game.name for game in installed_games().newest_versions()]
        self.matches = [
            DrivenMatch(
                service,
                games[number % len(games)],
                has_ai=number % ONE_WITH_AI_IN == 0,
                seed=seed * matches + number,
            )
            for number in range(matches)
        ]
        self._is_leaving = False
        self._timeout_s = TIMEOUT_S
        self._thread = threading.Thread(target=lambda: asyncio.run(self._play()), daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *exception: object) -> None:
        """End every match by resignation, unless the run has failed."""
        for match in self.matches:
            match.is_closing = True
        if exception[0] is None:
            self._thread.join(self._timeout_s)
        self._is_leaving = True
        self._thread.join()

    @property
    def ledgers(self) -> list[Ledger]:
        return [ledger for match in self.matches for ledger in match.ledgers]

    @property
    def acknowledged(self) -> int:
        return sum(len(ledger.acknowledged) for ledger in self.ledgers)

    @property
    def times_full(self) -> int:
        return sum(match.times_full for match in self.matches)

    def all_move_on(self, timeout_s: float = TIMEOUT_S) -> bool:
        """Wait for two more events at every match, as one may have been on its way already."""
        goals = {match: len(match.advances) + 2 for match in self.matches}

        def behind() -> list[DrivenMatch]:
            return [match for match, goal in goals.items() if len(match.advances) < goal]

        with suppress(TimeoutError):
            return wait_for("every match to move on", lambda: not behind(), timeout_s)
        for match in behind():
            where = f"match {match.ledgers[-1].match_id}" if match.ledgers else "a new match"
            match.problems.append(Problem("stuck", f"{where} stood still for {timeout_s} s"))
        self._timeout_s = 0
        return False

    def longest_silence_s(self, since: float, *, has_ai: bool) -> float:
        return max(
            later - earlier
            for match in self.matches
            if match.has_ai == has_ai
            for earlier, later in pairwise(match.advances[bisect(match.advances, since) - 1 :])
        )

    async def _play(self) -> None:
        tasks = {asyncio.create_task(match.play()): match for match in self.matches}
        while tasks and not self._is_leaving:
            done, _ = await asyncio.wait(tasks, timeout=0.1)
            for task in done:
                match = tasks.pop(task)
                if error := task.exception():
                    match.problems.append(Problem("crashed", f"a player raised {error!r}"))
