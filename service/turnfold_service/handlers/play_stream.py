"""PlayMatch: one task takes a seat's moves, while the watch carries their outcomes back."""

import asyncio
from collections import deque
from collections.abc import AsyncGenerator, AsyncIterator

from turnfold.v1.match_service_pb2 import (
    MoveOutcome,
    PlayMatchRequest,
    PlayMatchResponse,
    SubmitMoveRequest,
)
from turnfold_engine.rules.errors import RequestError
from turnfold_service.errors import MalformedRequest
from turnfold_service.handlers import validation
from turnfold_service.handlers.moves import Matches
from turnfold_service.handlers.watch import Watcher, Watching
from turnfold_service.live.encoding import as_field
from turnfold_service.metrics import Metrics
from turnfold_service.transport.statuses import STATUS_BY_ERROR, told
from turnfold_service.wakeup import WakeupEvent

# Past this, a client that sends and never reads is no longer read from.
MAX_UNSENT_OUTCOMES = 16
UPDATE, OUTCOME = PlayMatchResponse.UPDATE_FIELD_NUMBER, PlayMatchResponse.OUTCOME_FIELD_NUMBER


class Playing:
    def __init__(self, matches: Matches, watching: Watching, metrics: Metrics) -> None:
        self._matches = matches
        self._watching = watching
        self._metrics = metrics

    async def play(
        self, requests: AsyncIterator[PlayMatchRequest], token: str
    ) -> AsyncGenerator[bytes]:
        first = await anext(requests, None)
        if first is None or not first.HasField("watch"):
            raise MalformedRequest("the first message must set watch")
        watcher = await self._watching.admit(first.watch, token)
        mover = Mover(self._matches, self._metrics, watcher, token)
        taking = asyncio.create_task(mover.take_all(first, requests))
        updates = self._watching.follow(watcher, first.watch, token)
        try:
            async for update in updates:
                if update:
                    yield as_field(UPDATE, update) + mover.next_outcome()
                else:
                    while outcome := mover.next_outcome():
                        yield outcome
                    if taking.done():
                        taking.result()
            # The match is over, but the move that ended it may be waiting for Redis's reply.
            while mover.outcomes or (mover.is_moving and not taking.done()):
                if outcome := mover.next_outcome():
                    yield outcome
                else:
                    await watcher.wait()
        finally:
            if not taking.cancel() and not taking.cancelled():
                taking.exception()
            await updates.aclose()


class Mover:
    def __init__(self, matches: Matches, metrics: Metrics, watcher: Watcher, token: str) -> None:
        self._matches = matches
        self._metrics = metrics
        self._watcher = watcher
        self._token = token
        self._sent = WakeupEvent()
        self.outcomes: deque[MoveOutcome] = deque()
        self.is_moving = True

    def next_outcome(self) -> bytes:
        """A PlayMatchResponse, or nothing if no outcome is due before the next update."""
        seen = self._watcher.seen
        if not self.outcomes or seen is None or self.outcomes[0].seq > seen.event.seq:
            return b""
        self._sent.ring()
        return as_field(OUTCOME, self.outcomes.popleft().SerializeToString())

    async def take_all(
        self, first: PlayMatchRequest, requests: AsyncIterator[PlayMatchRequest]
    ) -> None:
        try:
            if first.HasField("move"):
                await self._take(first.move)
            self.is_moving = False
            self._watcher.ring()
            async for request in requests:
                if request.HasField("watch") or not request.HasField("move"):
                    raise MalformedRequest("each message after the first sets move, and not watch")
                await self._take(request.move)
        finally:
            self._watcher.ring()

    async def _take(self, move: SubmitMoveRequest) -> None:
        self.is_moving, match_id = True, self._watcher.match_id
        outcome = MoveOutcome(request_id=move.request_id)
        try:
            if (
                move.match_id not in ("", match_id)
                and validation.match_id(move.match_id) != match_id
            ):
                raise MalformedRequest("a move's match_id must be that of the watch, or empty")
            outcome.seq = (await self._matches.move(match_id, move, self._token)).seq
        except RequestError as error:
            self._metrics.count_error("PlayMatch", error)
            outcome.code = STATUS_BY_ERROR[type(error)].value[0]
            outcome.reason, outcome.message = error.reason, told(error)
        self.outcomes.append(outcome)
        self.is_moving = False
        self._watcher.ring()
        while len(self.outcomes) > MAX_UNSENT_OUTCOMES:
            await self._sent.wait()
