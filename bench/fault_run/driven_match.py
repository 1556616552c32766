"""One match after another, played at random through the Python client."""

import asyncio
import random
import secrets
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack
from functools import partial
from typing import Any

from bench.fault_run.ledger import Acknowledged, Ledger, Problem
from bench.fault_run.patience import patient_client, with_room
from rig.service import Service
from turnfold.v1.match_pb2 import OFFER_KIND_DRAW, MatchView
from turnfold.v1.match_service_pb2 import CreateGuestResponse, WatchMatchResponse
from turnfold_client import AsyncClient, TurnfoldError

THINK_S = (0.1, 0.5)
# Longer than a round of faults and the recovery from it, so that no timeout is a fair one.
TURN_S = 60
BANK_S, INCREMENT_S = 120, 1
OFFERS = ["draw", "take_back", "pause"]
PAUSE_S = 2
SHARE_OF_TURNS_WITH_AN_OFFER = 0.1
# Another seat's offer, answer or move came first.
OVERTAKEN = ("NO_OFFER", "OFFER_OPEN", "MATCH_OVER", "MATCH_PAUSED", "NOTHING_TO_UNDO")


class DrivenMatch:
    def __init__(
        self, service: Service, game: str, *, has_ai: bool, seed: int, is_ranked: bool
    ) -> None:
        """A ranked match also has a bank and offers, which an earlier release does not know of."""
        self.ledgers: list[Ledger] = []
        self.problems: list[Problem] = []
        self.advances = 0
        """How many events have reached every person at the match."""
        self.is_closing = False
        """Once set, the next person to move resigns."""
        self._has_ai = has_ai
        self._settings: dict[str, Any] = {"turn_s": TURN_S}
        if is_ranked:
            self._settings |= {"bank_s": BANK_S, "increment_s": INCREMENT_S}
            self._settings |= {"offers": OFFERS, "pause_s": PAUSE_S}
        self._service = service
        self._game = game
        self._chance = random.Random(seed)
        self._guests: list[CreateGuestResponse] = []

    async def play(self) -> None:
        while not self.is_closing:
            try:
                await self._play_match()
            except* TurnfoldError as errors:
                for error in errors.exceptions:
                    self.problems.append(Problem("rejected", f"{time.strftime('%X')} {error!r}"))
                await self._think()

    async def _play_match(self) -> None:
        seats = ["open", "easy" if self._has_ai else "open"]
        self._chance.shuffle(seats)
        async with AsyncExitStack() as stack:
            # Two people start on different servers, so that each move has to cross over.
            first = self._chance.randrange(2)
            clients = [
                await stack.enter_async_context(self._client(first + n))
                for n in range(seats.count("open"))
            ]
            while len(self._guests) < len(clients):
                self._guests.append(await clients[0].create_guest())
            created = await with_room(
                clients[0].create_match, self._game, seats, request_id=_new_id(), **self._settings
            )
            self.ledgers.append(ledger := Ledger(created.view.match_id))
            sittings = []
            for number, client in enumerate(clients):
                guest = self._guests[number]
                joined = await with_room(
                    client.join_match, ledger.match_id, "", guest.token, request_id=_new_id()
                )
                ledger.seen[joined.seat] = []
                ledger.player_ids.append(guest.player_id)
                token = self._chance.choice([guest.token, joined.seat_token])
                sittings.append((client, joined.seat, token))
            async with asyncio.TaskGroup() as group:
                for sitting in sittings:
                    group.create_task(self._sit(ledger, *sitting))

    def _client(self, server: int) -> AsyncClient:
        if self._chance.random() < 0.5:
            return patient_client(self._service.address(server))
        return patient_client(self._service.socket_address(server))

    async def _sit(self, ledger: Ledger, client: AsyncClient, seat: int, token: str) -> None:
        updates: AsyncIterator[WatchMatchResponse]
        submit: Callable[..., Awaitable[object]]
        if self._chance.random() < 0.5:
            updates = stream = client.play_match(ledger.match_id, token)
            submit = stream.submit_move
        else:
            updates = client.watch_match(ledger.match_id, token)
            submit = partial(client.submit_move, token=token)
        decided_at = 0
        async for update in updates:
            view, seen = update.view, ledger.seen[seat]
            seen.append((update.seq, view.hash))
            self.advances += len(seen) == min(map(len, ledger.seen.values()))
            if seat in view.offer.awaited:
                await self._answer(ledger, client, view, token)
            # An offer, or another seat's sealed move, leaves a view that still lists our moves.
            is_decided = decided_at == (view.round_seq or view.position_seq or view.seq)
            # Whoever has made an offer waits for the answer, so that no move is turned away.
            if is_decided or not view.legal_moves or view.HasField("offer"):
                continue
            if self.is_closing:
                await self._resign(client, ledger.match_id, token)
            elif not await self._offer(ledger, client, view, token):
                await self._think()
                move = self._chance.choice(view.legal_moves)
                try:
                    await with_room(submit, view, move, request_id=_new_id())
                except TurnfoldError as error:
                    if self.is_closing and view.round_seq and error.reason == "MATCH_OVER":
                        continue
                    raise
                ledger.acknowledged.append(Acknowledged(seat, move, view.hash))
                decided_at = view.round_seq or view.position_seq or view.seq

    async def _offer(
        self, ledger: Ledger, client: AsyncClient, view: MatchView, token: str
    ) -> bool:
        """Now and then make an offer in place of a move, and return whether one was made."""
        # In a round, an offer could meet the other seat's own, or turn its move away.
        kinds = list(view.can_offer) if len(view.movers) == 1 else []
        if not kinds or self._chance.random() >= SHARE_OF_TURNS_WITH_AN_OFFER:
            return False
        kind = self._chance.choice(kinds)
        return await _settled(ledger, client.make_offer, view.match_id, kind, token)

    async def _answer(
        self, ledger: Ledger, client: AsyncClient, view: MatchView, token: str
    ) -> None:
        await self._think()
        accepts = view.offer.kind != OFFER_KIND_DRAW and self._chance.random() < 0.7
        await _settled(ledger, client.answer_offer, view, accepts, token)

    async def _resign(self, client: AsyncClient, match_id: str, token: str) -> None:
        try:
            await with_room(client.resign_match, match_id, token)
        except TurnfoldError as error:
            # In a sealed round both resign, and the first ends the match.
            if error.reason != "MATCH_OVER":
                raise

    async def _think(self) -> None:
        await asyncio.sleep(self._chance.uniform(*THINK_S))


async def _settled(
    ledger: Ledger, call: Callable[..., Awaitable[MatchView]], *arguments: object
) -> bool:
    """Make an offer or an answer, and note the event that it was acknowledged with."""
    try:
        view = await with_room(call, *arguments, request_id=_new_id())
    except TurnfoldError as error:
        if error.reason not in OVERTAKEN:
            raise
        return False
    ledger.settled.append((view.seq, view.hash))
    return True


def _new_id() -> str:
    return secrets.token_hex(16)
