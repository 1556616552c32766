"""PlayMatch: one task takes a seat's moves, while the watch carries their outcomes back."""

import asyncio
from collections import deque
from collections.abc import AsyncGenerator, AsyncIterator, Callable
from dataclasses import dataclass

from turnfold.v1.match_service_pb2 import (
    MoveOutcome,
    PlayMatchRequest,
    PlayMatchResponse,
    SubmitMoveRequest,
)
from turnfold_engine.rules.errors import RequestError
from turnfold_service import validation
from turnfold_service.auth.principal import Principal
from turnfold_service.errors import MalformedRequest
from turnfold_service.log.steps import encode
from turnfold_service.matches.moves import Moves
from turnfold_service.observing import Observation, SlowCalls, Trace
from turnfold_service.wakeup import WakeupEvent
from turnfold_service.watch.watcher import Watcher
from turnfold_service.watch.watchers import Watches

# Past this, a client that sends and never reads is no longer read from.
MAX_UNSENT_OUTCOMES = 16

# A rejected move does not end the stream, so the transport says how to put it in a message.
RejectMove = Callable[[RequestError], MoveOutcome]


@dataclass
class PlayStreams:
    """Serves PlayMatch."""

    _moves: Moves
    _watches: Watches
    _reject_move: RejectMove
    _slow_calls: SlowCalls

    async def play_match(
        self, requests: AsyncIterator[PlayMatchRequest], caller: Principal
    ) -> AsyncGenerator[bytes]:
        first = await anext(requests, None)
        if first is None or not first.HasField("watch"):
            raise MalformedRequest("the first message must set watch")
        async with self._watches.open(first.watch, caller) as watcher:
            mover = Mover(self._moves, self._reject_move, self._slow_calls, watcher, caller)
            reader = asyncio.create_task(mover.read_moves(first, requests))
            try:
                # The move that ended the match may still be waiting for Redis's reply.
                while not watcher.has_ended or mover.owes_outcome:
                    update, outcome = await watcher.next_update(), mover.next_outcome()
                    if update or outcome:
                        yield _response(update, outcome)
                    elif reader.done() and (error := reader.exception()):
                        raise error
                    else:
                        await watcher.wakeup.wait()
            finally:
                if not reader.cancel() and not reader.cancelled():
                    reader.exception()


class Mover:
    """Plays the moves that come in on one stream, and keeps their outcomes until they are sent."""

    def __init__(
        self,
        moves: Moves,
        reject_move: RejectMove,
        slow_calls: SlowCalls,
        watcher: Watcher,
        caller: Principal,
    ) -> None:
        self._moves = moves
        self._reject_move = reject_move
        self._slow_calls = slow_calls
        self._watcher = watcher
        self._caller = caller
        self._outcomes: deque[tuple[int, bytes]] = deque()
        """Each encoded, after its seq."""
        self._outcome_sent = WakeupEvent()
        # The first message may hold a move.
        self._is_moving = True

    @property
    def owes_outcome(self) -> bool:
        return self._is_moving or bool(self._outcomes)

    def next_outcome(self) -> bytes | None:
        """Return an encoded MoveOutcome, but never before the update for its move has been sent."""
        if not self._outcomes or self._outcomes[0][0] > self._watcher.seq:
            return None
        self._outcome_sent.set()
        return self._outcomes.popleft()[1]

    async def read_moves(
        self, first: PlayMatchRequest, requests: AsyncIterator[PlayMatchRequest]
    ) -> None:
        try:
            if first.HasField("move"):
                await self._play(first.move)
            self._stop_moving()
            async for request in requests:
                if request.HasField("watch") or not request.HasField("move"):
                    raise MalformedRequest("each message after the first sets move, and not watch")
                await self._play(request.move)
        finally:
            self._stop_moving()

    async def _play(self, move: SubmitMoveRequest) -> None:
        self._is_moving, match_id = True, self._watcher.subscription.match_id
        trace = Trace()
        try:
            if (
                move.match_id not in ("", match_id)
                and validation.match_id(move.match_id) != match_id
            ):
                raise MalformedRequest("a move's match_id must be that of the watch, or empty")
            with Observation(self._slow_calls, "PlayMatch", match_id, trace):
                seq, rejection = (await self._moves.move(match_id, move, self._caller)).seq, b""
        except RequestError as error:
            seq, rejection = 0, self._reject_move(error).SerializeToString()
        outcome = MoveOutcome(request_id=move.request_id, seq=seq, trace_id=trace.id)
        self._outcomes.append((seq, outcome.SerializeToString() + rejection))
        self._stop_moving()
        while len(self._outcomes) > MAX_UNSENT_OUTCOMES:
            await self._outcome_sent.wait()

    def _stop_moving(self) -> None:
        self._is_moving = False
        self._watcher.wakeup.set()


def _response(update: bytes | None, outcome: bytes | None) -> bytes:
    return encode(PlayMatchResponse(), update=update, outcome=outcome)
