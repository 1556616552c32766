"""Matches in which nobody moves, to see whether a turn runs out only while it can be played."""

import asyncio
import secrets
import time
from itertools import pairwise
from typing import Any

from bench.fault_run.ledger import Ledger, Problem
from bench.fault_run.patience import patient_client, with_room
from rig.service import SERVERS, Service
from turnfold.v1.match_pb2 import Seat
from turnfold_client import AsyncClient, TurnfoldError
from turnfold_service.clocks.outages import SHORTEST_OUTAGE_MS

TURN_S = 8
PROBE_EVERY_S = 0.4
PROBE_TIMEOUT_S = 1.5
# A probe learns of a server's return up to this much later.
PROBE_LAG_S = 2
UNCOUNTED_S = SHORTEST_OUTAGE_MS / 1000


class Sleeper:
    """It writes to the match through each server in turn, over the network that is never cut."""

    def __init__(self, service: Service, *, has_bank: bool) -> None:
        self._clock: dict[str, Any] = {"bank_s" if has_bank else "turn_s": TURN_S}
        self.ledgers: list[Ledger] = []
        self.problems: list[Problem] = []
        self.is_closing = False
        self._service = service

    async def play(self) -> None:
        async with patient_client(self._service.address(0)) as client:
            while not self.is_closing:
                began = time.monotonic()
                seats, request = [Seat(), Seat()], secrets.token_hex(16)
                created = await with_room(
                    client.create_match, "oregon", seats, request_id=request, **self._clock
                )
                self.ledgers.append(ledger := Ledger(created.view.match_id, is_left_to_sleep=True))
                await self._watch_over(ledger.match_id, began)

    async def _watch_over(self, match_id: str, began: float) -> None:
        writes = [time.monotonic()]
        probes = [asyncio.create_task(self._probe(n, match_id, writes)) for n in range(SERVERS)]
        try:
            done, _ = await asyncio.wait(probes, return_when=asyncio.FIRST_COMPLETED)
        finally:
            for probe in probes:
                probe.cancel()
        ended = done.pop().result()
        if (had_s := playable_s(began, [*writes, ended])) < TURN_S - UNCOUNTED_S:
            detail = (
                f"match {match_id}: a turn of {TURN_S} s ran out after {had_s:.1f} s of service"
            )
            self.problems.append(Problem("timed out", detail))

    async def _probe(self, server: int, match_id: str, writes: list[float]) -> float:
        """Gives the time at which it found the match over."""
        async with AsyncClient(
            self._service.side_address(server), connect_s=0, retry_s=0
        ) as client:
            while True:
                await asyncio.sleep(PROBE_EVERY_S)
                try:
                    async with asyncio.timeout(PROBE_TIMEOUT_S):
                        await client.reissue_token(match_id, 0, self._service.operator_token)
                    writes.append(time.monotonic())
                except TurnfoldError as error:
                    if error.reason == "MATCH_OVER":
                        return time.monotonic()
                except TimeoutError:
                    pass


def playable_s(began: float, writes: list[float]) -> float:
    """The time up to the last write, less the gaps that were long enough to be given back."""
    gaps = [later - earlier - PROBE_LAG_S for earlier, later in pairwise(writes)]
    return writes[-1] - began - sum(gap for gap in gaps if gap > UNCOUNTED_S)
