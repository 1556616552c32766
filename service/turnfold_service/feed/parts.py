"""Shares the feed of all matches among readers, so that each reads few of the shards."""

from typing import NamedTuple

from turnfold_service.errors import MalformedRequest
from turnfold_service.schema.keys import FEED_SHARDS

MAX_PARTS = 64


class Part(NamedTuple):
    """One of several parts of the feed. All of a match's events are in the same one."""

    number: int = 0
    of: int = 1

    @classmethod
    def asked(cls, part: int, parts: int) -> "Part":
        if parts > MAX_PARTS:
            raise MalformedRequest(f"parts is at most {MAX_PARTS}, not {parts}")
        if part >= max(parts, 1):
            raise MalformedRequest(f"part counts from 0, and so must be below parts, not {part}")
        return cls(part, max(parts, 1))

    @property
    def shards(self) -> range:
        return range(self.number % FEED_SHARDS, FEED_SHARDS, self.of)

    def has(self, match_id: str) -> bool:
        """Return whether a match of one of its shards is its own, and not another part's."""
        if self.of <= FEED_SHARDS:
            return True
        sharers = range(self.number % FEED_SHARDS, self.of, FEED_SHARDS)
        # The first eight digits have chosen the shard.
        return sharers[int(match_id[8:16], 16) % len(sharers)] == self.number


WHOLE = Part()
