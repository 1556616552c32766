"""One seat's PlayMatch stream, which is opened again whenever it breaks."""

from collections import deque
from collections.abc import Awaitable, Callable
from typing import Self

from turnfold.v1 import match_service_pb2 as pb
from turnfold.v1.match_pb2 import MatchView
from turnfold_client import requests
from turnfold_client.connection import Connection
from turnfold_client.errors import TurnfoldError, from_outcome
from turnfold_client.retries import Backoff
from turnfold_client.silence import read_unless_silent
from turnfold_client.tokens import Token, checked_token
from turnfold_client.transport import Stream
from turnfold_client.watch import Watch


class AsyncPlayStream:
    """Iterate over it for the updates. It is for one task at a time."""

    def __init__(
        self,
        connection: Connection,
        watch: Watch,
        token: Token,
        submit_alone: Callable[[pb.SubmitMoveRequest, Token], Awaitable[object]],
    ) -> None:
        self._transport = connection.transport
        self._budget = connection.budget
        self._watch = watch
        self._token = token if callable(token) else checked_token(token)
        self._submit_alone = submit_alone
        self._stream: Stream[pb.PlayMatchResponse] | None = None
        self._attempts = connection.attempts(self._token)
        self._unread: deque[pb.WatchMatchResponse] = deque()
        self._has_ended = False

    async def submit_move(self, view: MatchView, move: str, *, request_id: str = "") -> None:
        """Return once the move is in the log. Its update comes in turn with the others."""
        request, backoff = (
            requests.move(view, move, request_id),
            Backoff(self._budget, was_served=True),
        )
        while outcome := await self._outcome_of(request):
            if not outcome.code:
                self._mark_answered(view)
                return
            await self._transport.sleep(backoff.pause_after(from_outcome(outcome)))
        # The match ended first, perhaps by this very move.
        await self._submit_alone(request, self._token)
        self._mark_answered(view)

    async def close(self) -> None:
        self._has_ended = True
        self._disconnect()

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> pb.WatchMatchResponse:
        while not self._unread:
            if self._has_ended:
                raise StopAsyncIteration
            await self._read()
        return self._unread.popleft()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()

    def _mark_answered(self, view: MatchView) -> None:
        """Offers, and others' sealed moves, that came first would each ask again for this move."""
        for update in self._unread:
            if _decision_seq(update.view) == _decision_seq(view):
                update.view.ClearField("legal_moves")

    async def _outcome_of(self, move: pb.SubmitMoveRequest) -> pb.MoveOutcome | None:
        """None if the stream ends first."""
        if self._stream is not None:
            self._stream.send(pb.PlayMatchRequest(move=move))
        while not self._has_ended:
            outcome = await self._read(unanswered=move)
            if outcome and outcome.request_id == move.request_id:
                return outcome
        return None

    async def _read(self, unanswered: pb.SubmitMoveRequest | None = None) -> pb.MoveOutcome | None:
        """Take one response, keep its update and return its outcome."""
        if self._stream is None:
            opening = pb.PlayMatchRequest(watch=self._watch.request, move=unanswered)
            token = await self._attempts.begin()
            self._stream = self._transport.open_stream(opening, pb.PlayMatchResponse, token)
        try:
            silence_s = self._watch.silence_s
            response = await read_unless_silent(self._transport, self._stream, silence_s)
            if response is not None and response.outcome.reason == "TOKEN_EXPIRED":
                # Only a new stream can carry a new token.
                raise from_outcome(response.outcome)
        except TurnfoldError as error:
            self._disconnect()
            await self._attempts.failed(error)
            return None
        except BaseException:
            # A caller's timeout cancels the RPC too, so the next read opens another.
            self._disconnect()
            raise
        if response is None:
            await self.close()
            return None
        self._attempts.succeeded()
        if response.HasField("update") and self._watch.receive(response.update):
            self._unread.append(response.update)
        return response.outcome

    def _disconnect(self) -> None:
        if self._stream is not None:
            self._stream.cancel()
            self._stream = None


def _decision_seq(view: MatchView) -> int:
    return view.round_seq or view.position_seq or view.seq
