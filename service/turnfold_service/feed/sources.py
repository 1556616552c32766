"""Reads a page from one of the feed's shards, or from a player's own feed, in the same form."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol, TypeAlias

from turnfold_service.log.outbox import parse_id
from turnfold_service.redis.connection import Request, script_request
from turnfold_service.redis.scripts import Script
from turnfold_service.schema.keys import PLAYER_FEED_ENTRY

READ_SHARD = Script(__file__, "feed_read")
READ_PLAYER = Script(__file__, "player_feed_read")
ENTRIES_PER_READ = 200

EntryId: TypeAlias = tuple[int, int]


class Page(NamedTuple):
    """Some of a feed's entries, from a position on, and how the whole feed stood."""

    now_ms: int
    length: int
    first_id: EntryId
    entries: Sequence[Any]
    """Each is an ID and its fields, as XRANGE gives them."""


class Source(Protocol):
    """With no ID to start from, it starts `ago_ms` ago."""

    @property
    def key(self) -> str: ...

    def request(self, start: EntryId | None, ago_ms: int) -> Request: ...

    def page(self, answer: Any, start: EntryId | None, ago_ms: int) -> Page: ...


class Shard(NamedTuple):
    """One of the streams that make up the feed of all matches."""

    key: str
    wait_key: str

    def request(self, start: EntryId | None, ago_ms: int) -> Request:
        arguments = "{}-{}".format(*start) if start else "", ago_ms, ENTRIES_PER_READ
        return script_request(READ_SHARD, [self.key], arguments, self.wait_key)

    def page(self, answer: Any, start: EntryId | None, ago_ms: int) -> Page:
        now_ms, length, first_id, entries = answer
        return Page(now_ms, length, parse_id(first_id), entries)


class PlayerFeed(NamedTuple):
    """A short list, which player_lists.lua writes. A stream would take 4 kB for its first entry."""

    key: str
    wait_key: str

    def request(self, start: EntryId | None, ago_ms: int) -> Request:
        return script_request(READ_PLAYER, [self.key], (), self.wait_key)

    def page(self, answer: Any, start: EntryId | None, ago_ms: int) -> Page:
        now_ms, stored = answer
        start, entries, summary = start or (now_ms - ago_ms, 0), [], b""
        for entry in reversed(stored):
            time_ms, number, kind, shared = PLAYER_FEED_ENTRY.unpack_from(entry)
            if (time_ms, number) < start:
                break
            summary = summary[:shared] + entry[PLAYER_FEED_ENTRY.size :]
            entries.append((b"%d-%d" % (time_ms, number), (b"k", kind, b"s", summary)))
        time_ms, number, *_ = PLAYER_FEED_ENTRY.unpack_from(stored[0]) if stored else (0, 0)
        return Page(now_ms, len(stored), (time_ms, number), entries[::-1])
