"""Where a watch or a PlayMatch stream stands, so that another can go on from there. No I/O."""

from collections import deque

import grpc

from turnfold.v1 import match_service_pb2 as pb
from turnfold.v1.match_pb2 import MatchView
from turnfold_client.errors import from_outcome
from turnfold_client.receipts import Receipts
from turnfold_client.transport import WORTH_RETRYING, Patience, Retries


class Watch:
    def __init__(
        self,
        receipts: Receipts,
        match_id: str,
        after: MatchView | None,
        latest_only: bool,
        heartbeats: bool,
        as_seat: int | None = None,
    ) -> None:
        self.request = pb.WatchMatchRequest(
            match_id=match_id, latest_only=latest_only, as_seat=as_seat, with_receipt=True
        )
        """Always asks for what follows the last event received."""
        if after is not None:
            self.request.after_seq, self.request.after_hash = after.seq, after.hash
        self._receipts = receipts
        self._heartbeats = heartbeats

    def receive(self, update: pb.WatchMatchResponse) -> bool:
        """Whether the caller wants to see it."""
        if not update.HasField("view"):
            return self._heartbeats
        self.request.after_seq, self.request.after_hash = update.seq, update.view.hash
        self._receipts.keep(update.receipt)
        return True


class Play:
    def __init__(self, watch: Watch, patience: Patience) -> None:
        self.unread: deque[pb.WatchMatchResponse] = deque()
        self.unanswered: pb.SubmitMoveRequest | None = None
        self.has_ended = False
        self._watch = watch
        self._patience = patience
        # An asyncio write that meets a closing stream fails as INTERNAL, whatever closed it.
        self._stream_retries = Retries(patience, (*WORTH_RETRYING, grpc.StatusCode.INTERNAL))
        self._move_retries = Retries(patience)

    def opening(self) -> pb.PlayMatchRequest:
        return pb.PlayMatchRequest(watch=self._watch.request, move=self.unanswered)

    def begin_move(self, move: pb.SubmitMoveRequest) -> None:
        self.unanswered, self._move_retries = move, Retries(self._patience)

    def receive(self, response: pb.PlayMatchResponse) -> float | None:
        """If the move must be sent again, the seconds to wait first. Raises if it is refused."""
        self._stream_retries.succeeded()
        if response.HasField("update") and self._watch.receive(response.update):
            self.unread.append(response.update)
        if self.unanswered is None or response.outcome.request_id != self.unanswered.request_id:
            return None
        if response.outcome.code:
            return self._move_retries.pause_after(from_outcome(response.outcome))
        self.unanswered = None
        return None

    def pause_after_break(self, error: grpc.RpcError) -> float:
        return self._stream_retries.pause_after(error)
