"""Where a watch stands, so that a new stream can go on from there."""

from turnfold.v1 import match_service_pb2 as pb
from turnfold.v1.match_pb2 import MatchView
from turnfold_client.receipts import Receipts

MIN_SILENCE_S, MAX_SILENCE_S = 3, 35


class Watch:
    def __init__(
        self,
        receipts: Receipts,
        match_id: str,
        after: MatchView | None,
        latest_only: bool,
        heartbeats: bool,
        as_seat: int | None = None,
        invitation: str = "",
    ) -> None:
        self.request = pb.WatchMatchRequest(
            match_id=match_id,
            latest_only=latest_only,
            as_seat=as_seat,
            with_receipt=True,
            invitation=invitation,
            clock_heartbeats=True,
            presence=heartbeats,
        )
        """Always asks for what follows the last event received."""
        self.silence_s: float | None = None
        """If the match has a clock, how long without a word means that the stream is lost."""
        self._deadline_ms = 0
        if after is not None:
            self._go_on_from(after)
        self._receipts = receipts
        self._heartbeats = heartbeats

    def receive(self, update: pb.WatchMatchResponse) -> bool:
        """Whether the caller wants to see it."""
        if not update.HasField("view"):
            if update.deadline_ms and self._deadline_ms:
                # The server may not be the one that gave the view.
                update.given_back_ms = update.deadline_ms - self._deadline_ms
            return self._heartbeats
        self._go_on_from(update.view)
        self._receipts.keep(update.receipt)
        return True

    def _go_on_from(self, view: MatchView) -> None:
        self.request.after_seq, self.request.after_hash = view.seq, view.hash
        self._deadline_ms = view.deadline_ms or view.start_by_ms
        if turn_s := min(filter(None, (view.clock.turn_s, view.clock.bank_s)), default=0):
            self.silence_s = min(max(turn_s / 3, MIN_SILENCE_S), MAX_SILENCE_S)
