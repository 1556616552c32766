"""The cache of folded matches. Redis has the truth, and this only saves folding."""

from collections.abc import Sequence

import msgspec
from lru import LRU

from turnfold_engine.match.events import WITH_REQUESTS
from turnfold_engine.match.fairness import REQUEST_DIGEST_BYTES
from turnfold_engine.match.match import Match

NO_REQUEST = bytes(REQUEST_DIGEST_BYTES)
EVENTS_PER_SNAPSHOT = 64


class Head(msgspec.Struct, frozen=True):
    """A match after its newest known event, and the requests that brought it there."""

    match: Match
    request_digests: bytes
    """There is one for each event, so a digest's position is its seq.

    A dict would be far larger.
    """
    snapshots: tuple[Match, ...]
    """The match after every so many events, from which an earlier position is folded."""

    def snapshot_before(self, seq: int) -> Match | None:
        """Return the last snapshot that is not past that event."""
        earlier = self.snapshots[: seq // EVENTS_PER_SNAPSHOT]
        return earlier[-1] if earlier else None

    def seq_of_request(self, digest: str) -> int | None:
        wanted = bytes.fromhex(digest)
        offset = self.request_digests.find(wanted)
        while offset > 0 and offset % REQUEST_DIGEST_BYTES:
            offset = self.request_digests.find(wanted, offset + 1)
        return None if offset < 0 else offset // REQUEST_DIGEST_BYTES + 1


def next_head(head: Head | None, after: Match) -> Head:
    event = after.event
    request = isinstance(event, WITH_REQUESTS) and event.request
    digest = bytes.fromhex(request) if request else NO_REQUEST
    if head is None:
        return Head(after, digest, ())
    snapshots = head.snapshots if event.seq % EVENTS_PER_SNAPSHOT else (*head.snapshots, after)
    return Head(after, head.request_digests + digest, snapshots)


class HeadCache:
    """The most recently used heads. Any of them may be behind its stream, or lost from it."""

    def __init__(self, size: int) -> None:
        self._heads: LRU[str, Head] = LRU(size)

    def get(self, match_id: str) -> Head | None:
        return self._heads.get(match_id)

    def put(self, head: Head) -> None:
        self._heads[head.match.id] = head

    def advance(self, before: Match | None, matches: Sequence[Match]) -> None:
        """Take in a new match, or what follows the cached head. Anything else is passed over."""
        head = self._heads.get(before.id) if before else None
        if before is None or (head and head.match.hash == before.hash):
            for match in matches:
                self.put(head := next_head(head, match))

    def clear(self) -> None:
        self._heads.clear()

    def forget(self, match_id: str) -> None:
        self._heads.pop(match_id, None)
