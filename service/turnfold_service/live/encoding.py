"""One event as clients receive it, encoded once for all who share a view.

An encoded message may be wrapped as a field of another, and two may be joined into one, so a
reply is put together from parts without encoding any of them again.
"""

from collections.abc import Sequence
from functools import lru_cache

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from turnfold.v1 import match_pb2
from turnfold.v1.match_service_pb2 import WatchMatchResponse
from turnfold_engine.match.match import Match
from turnfold_engine.records.signatures import receipt_for
from turnfold_engine.views.event_view import fill_event_view
from turnfold_engine.views.match_view import own_part, shared_part

LENGTH_DELIMITED = 2


class Step:
    __slots__ = ("_receipt", "_shared", "_updates", "_views", "after", "before")

    def __init__(self, before: Match | None, after: Match) -> None:
        self.before = before
        self.after = after
        self._views: dict[int | None, bytes] = {}
        self._updates: dict[int | None, bytes] = {}
        self._shared = self._receipt = b""

    def view(self, viewer: int | None) -> bytes:
        """A MatchView."""
        if (view := self._views.get(viewer)) is None:
            self._shared = self._shared or shared_part(self.after)
            view = self._views[viewer] = self._shared + own_part(self.after, viewer)
        return view

    def update(self, viewer: int | None) -> bytes:
        """A WatchMatchResponse, with no receipt."""
        if (update := self._updates.get(viewer)) is None:
            told = WatchMatchResponse(seq=self.after.event.seq)
            fill_event_view(told.event, self.before, self.after, viewer)
            view = as_field(WatchMatchResponse.VIEW_FIELD_NUMBER, self.view(viewer))
            update = self._updates[viewer] = told.SerializeToString() + view
        return update

    def receipt(self, number: int, key: Ed25519PrivateKey | None) -> bytes:
        """A Receipt as that field, or nothing if there is no key."""
        if not self._receipt and (signed := signed_receipt(key, self.after)):
            self._receipt = signed.SerializeToString()
        return as_field(number, self._receipt) if key else b""


def signed_receipt(key: Ed25519PrivateKey | None, match: Match) -> match_pb2.Receipt | None:
    if key is None:
        return None
    signed = receipt_for(key, match)
    return match_pb2.Receipt(
        match_id=match.id,
        seq=match.seq,
        hash=signed.receipt.hash,
        public_key=signed.signature.key,
        signature=signed.signature.value,
    )


def steps_from(head: Match | None, matches: Sequence[Match]) -> list[Step]:
    return [Step(head, head := match) for match in matches]


def as_field(number: int, message: bytes) -> bytes:
    """For field numbers up to 15."""
    return _field_prefix(number, len(message)) + message


@lru_cache(maxsize=16384)
def _field_prefix(number: int, length: int) -> bytes:
    prefix = [number << 3 | LENGTH_DELIMITED]
    while length > 0x7F:
        prefix.append(length & 0x7F | 0x80)
        length >>= 7
    return bytes([*prefix, length])
