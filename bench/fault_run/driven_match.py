"""One match after another, played at random through the Python client."""

import asyncio
import random
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack
from functools import partial
from typing import TypeVar

from bench.fault_run.ledger import Acknowledged, Ledger, Problem
from bench.rig.service import Service
from turnfold.v1.match_pb2 import MatchView
from turnfold.v1.match_service_pb2 import WatchMatchResponse
from turnfold_client import AsyncClient, TurnfoldError

T = TypeVar("T")

THINK_S = (0.1, 0.4)
TIMEOUT_S = 120


class DrivenMatch:
    def __init__(self, service: Service, game: str, *, has_ai: bool, seed: int) -> None:
        self.has_ai = has_ai
        self.ledgers: list[Ledger] = []
        self.problems: list[Problem] = []
        self.advances = [time.monotonic()]
        """When each event had reached every person at the match."""
        self.times_full = 0
        self.is_closing = False
        """Once set, the next person to move resigns."""
        self._service = service
        self._game = game
        self._chance = random.Random(seed)

    async def play(self) -> None:
        while not self.is_closing:
            try:
                await self._play_match()
            except* TurnfoldError as errors:
                for error in errors.exceptions:
                    self.problems.append(Problem("rejected", repr(error)))
                await self._think()

    async def _play_match(self) -> None:
        seats = ["open", "easy" if self.has_ai else "open"]
        self._chance.shuffle(seats)
        async with AsyncExitStack() as stack:
            # Two people start on different servers, so that each move has to cross over.
            first = self._chance.randrange(2)
            clients = [
                await stack.enter_async_context(
                    AsyncClient(
                        self._service.address(first + n), connect_s=TIMEOUT_S, retry_s=TIMEOUT_S
                    )
                )
                for n in range(seats.count("open"))
            ]
            created = await self._once_there_is_room(
                partial(clients[0].create_match, self._game, seats)
            )
            self.ledgers.append(ledger := Ledger(created.view.match_id))
            people = [
                (one, await self._once_there_is_room(partial(one.join_match, ledger.match_id)))
                for one in clients
            ]
            ledger.seen = {joined.seat: [] for _, joined in people}
            async with asyncio.TaskGroup() as group:
                for client, joined in people:
                    group.create_task(self._sit(client, ledger, joined.seat, joined.seat_token))

    async def _sit(self, client: AsyncClient, ledger: Ledger, seat: int, token: str) -> None:
        updates: AsyncIterator[WatchMatchResponse]
        submit: Callable[[MatchView, str], Awaitable[object]]
        if self._chance.random() < 0.5:
            updates = stream = client.play_match(ledger.match_id, token)
            submit = stream.submit_move
        else:
            updates = client.watch_match(ledger.match_id, token)
            submit = partial(client.submit_move, token=token)
        async for update in updates:
            view, seen = update.view, ledger.seen[seat]
            seen.append((update.seq, view.hash))
            if len(seen) == min(map(len, ledger.seen.values())):
                self.advances.append(time.monotonic())
            if view.legal_moves and self.is_closing:
                await client.resign_match(ledger.match_id, token)
            elif view.legal_moves:
                await self._think()
                move = self._chance.choice(view.legal_moves)
                await self._once_there_is_room(partial(submit, view, move))
                ledger.acknowledged.append(Acknowledged(seat, move, view.hash))

    async def _once_there_is_room(self, call: Callable[[], Awaitable[T]]) -> T:
        """The client outlasts an outage by itself, but leaves a full store to its caller."""
        while True:
            try:
                return await call()
            except TurnfoldError as error:
                if error.reason != "STORE_FULL":
                    raise
            self.times_full += 1
            await self._think()

    async def _think(self) -> None:
        await asyncio.sleep(self._chance.uniform(*THINK_S))
