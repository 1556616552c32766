"""Where a watch stands, so that a new stream can go on from there."""

from turnfold.v1 import match_service_pb2 as pb
from turnfold.v1.match_pb2 import MatchView
from turnfold_client.receipts import Receipts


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
