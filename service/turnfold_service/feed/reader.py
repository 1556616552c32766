"""Reads the backend's feed, which is a few shards, or a player's, which is one list."""

import struct
import zlib
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from turnfold.v1.match_pb2 import MatchSummary
from turnfold.v1.match_service_pb2 import EventKind
from turnfold_service.errors import CursorExpired, HistoryLost, MalformedRequest
from turnfold_service.feed.parts import WHOLE, Part
from turnfold_service.feed.sources import ENTRIES_PER_READ, EntryId, Page, PlayerFeed, Shard, Source
from turnfold_service.log.outbox import checksum, parse_id
from turnfold_service.schema.database import Database
from turnfold_service.schema.keys import FEED_SHARDS

# How far back a failover can reach, and two Redis nodes' clocks differ.
SETTLED_AFTER_MS = 60_000
PLAYER_FEED_LENGTH = 100
PLAYER_FEED_KEEP_MS = 3_600_000
# A stored cursor may have the shorter form, without `read_until_ms`.
POSITION, SHORT_POSITION = struct.Struct(">QIIQ"), struct.Struct(">QII")


class Retention(NamedTuple):
    """How long a feed keeps an event, and how many it keeps if that is limited."""

    promised_ms: int
    max_length: int = 0

    @property
    def margin_ms(self) -> int:
        """A position may lie this far behind the time at which it was given."""
        return min(SETTLED_AFTER_MS, self.promised_ms // 2)

    @property
    def keep_ms(self) -> int:
        return self.promised_ms + self.margin_ms

    def for_a_player(self) -> "Retention":
        return Retention(min(self.promised_ms, PLAYER_FEED_KEEP_MS), PLAYER_FEED_LENGTH)


class Position(NamedTuple):
    """The last entry that a reader was given, or with no checksum the time at which it began."""

    time_ms: int
    number: int = 0
    checksum: int = 0
    read_until_ms: int = 0
    """No other entry came before this time. It keeps the cursor of an idle feed from expiring."""


class FeedEvent(NamedTuple):
    """One event of a feed, with the cursor that follows it."""

    kind: EventKind.ValueType
    summary: MatchSummary
    cursor: str
    hash: str
    """This is the hash of the match's last event, or is empty if the feed lacks it."""
    time_ms: int
    """When it reached the feed."""


class Wish(NamedTuple):
    """Which events a reader wants."""

    digest: str
    """This is a player's, or is empty for the feed of all matches."""
    kinds: Collection[int]
    """If there are none, it wants all."""
    part: Part


class FeedReader:
    """Reads one feed onward from a cursor, and notices any gap behind it."""

    def __init__(self, database: Database, retention: Retention, wish: Wish, cursor: str) -> None:
        self._sources: Sequence[Source]
        if wish.digest:
            home = database.keys.of(wish.digest)
            self._sources = [PlayerFeed(home.player(wish.digest).events, home.wait_key)]
            # Stored cursors are tagged with this name.
            self._name = home.key(f"player:{wish.digest}:feed")
        else:
            shards = database.keys.feed_shards
            self._sources = [Shard(shards[n].stream, shards[n].wait_key) for n in wish.part.shards]
            self._name = shards[0].stream
        self._connection = database.connection
        self._retention = retention.for_a_player() if wish.digest else retention
        self._wish = wish
        self._tag = self._tag_of(wish.part)
        self._positions: list[Position] = self._parse(cursor) if cursor else []
        self.is_caught_up = False

    @property
    def channels(self) -> list[str]:
        return [source.key for source in self._sources]

    @property
    def cursor(self) -> str:
        return self._tag + b"".join([POSITION.pack(*one) for one in self._positions]).hex()

    async def read(self) -> list[FeedEvent]:
        """Return the next events that are wanted, oldest first, and move `cursor` past the rest."""
        pages, events = await self._read_pages(), []
        if not self._positions:
            self._positions = [Position(one.now_ms - self._retention.promised_ms) for one in pages]
        _, kinds, part = self._wish
        for entry_id, source, stored in sorted(
            (parse_id(stored[0]), source, stored)
            for source, page in enumerate(pages)
            for stored in page.entries
        ):
            self._positions[source] = Position(*entry_id, checksum(stored))
            _, (kind,), _, encoded, *rest = stored[1]
            if not kinds or kind in kinds:
                summary, last_hash = MatchSummary.FromString(encoded), rest[1].hex() if rest else ""
                if part.has(summary.match_id):
                    events.append(FeedEvent(kind, summary, self.cursor, last_hash, entry_id[0]))
        self.is_caught_up = True
        for source, page in enumerate(pages):
            if len(page.entries) < ENTRIES_PER_READ - 1:
                position = self._positions[source]
                until_ms = max(position.read_until_ms, page.now_ms - self._retention.margin_ms)
                self._positions[source] = position._replace(read_until_ms=until_ms)
            else:
                self.is_caught_up = False
        return events

    async def _read_pages(self) -> list[Page]:
        sources, ago_ms = self._sources, self._retention.promised_ms
        starts: list[EntryId | None] = [one[:2] for one in self._positions]
        starts = starts or [None] * len(sources)
        answers = await self._connection.send_all(
            [source.request(start, ago_ms) for source, start in zip(sources, starts, strict=True)]
        )
        pages = [
            source.page(answer, start, ago_ms)
            for source, answer, start in zip(sources, answers, starts, strict=True)
        ]
        return [
            page._replace(entries=self._entries_after(position, page))
            for position, page in zip(self._positions, pages, strict=False)
        ] or pages

    def _entries_after(self, position: Position, read: Page) -> Sequence[Any]:
        """Return the entries after the position, or raise if some are missing."""
        (now_ms, length, first_id, page), retention = read, self._retention
        if page and position[:3] == (*parse_id(page[0][0]), checksum(page[0])):
            return page[1:]
        oldest_ms = now_ms - retention.keep_ms
        is_crowded_out = 0 < retention.max_length <= length and first_id > position[:2]
        if is_crowded_out or max(position.time_ms, position.read_until_ms) < oldest_ms:
            raise CursorExpired("the feed no longer holds all that follows the cursor; start anew")
        # An older entry may have been trimmed, after the reader had seen it.
        if position.checksum and position.time_ms >= oldest_ms:
            raise HistoryLost("the store has lost an event that you saw; start anew")
        if position.time_ms > now_ms + SETTLED_AFTER_MS:
            # It is damaged, or Redis's clock was set back. Either way it would hide new events.
            raise HistoryLost("the cursor is ahead of the feed; start anew")
        return page

    def _tag_of(self, part: Part) -> str:
        name = self._name if part == WHOLE else f"{self._name} {part.number}/{part.of}"
        return f"{zlib.crc32(name.encode()):08x}"

    def _parse(self, cursor: str) -> list[Position]:
        part, tag, packed = self._wish.part, cursor[: len(self._tag)], cursor[len(self._tag) :]
        if tag == self._tag:
            return _positions_in(packed, len(self._sources))
        if tag == self._tag_of(WHOLE):
            of_the_whole = _positions_in(packed, FEED_SHARDS)
            return [of_the_whole[shard] for shard in part.shards]
        raise _foreign_cursor()


def _positions_in(text: str, count: int) -> list[Position]:
    try:
        packed = bytes.fromhex(text)
    except ValueError:
        packed = b""
    for form in (POSITION, SHORT_POSITION):
        if len(packed) == count * form.size:
            return [Position(*one) for one in form.iter_unpack(packed)]
    raise _foreign_cursor()


def _foreign_cursor() -> MalformedRequest:
    return MalformedRequest("cursor is not one that this feed, or this part of it, gave")
