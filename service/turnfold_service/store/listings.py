"""The index of matches: a sorted set for each game and status, in order of creation.

A member is a position and then the match's summary, so a page is read without folding a match.
"""

import asyncio
import heapq
import re
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple, Protocol

from turnfold.v1 import match_pb2
from turnfold_engine.match.people import People
from turnfold_service.store.keys import MATCH_ID_LENGTH, Keys, Partition
from turnfold_service.store.people import decode_people
from turnfold_service.store.redis.connection import Connection
from turnfold_service.store.redis.scripts import Script

STATUSES = (
    match_pb2.MATCH_STATUS_OPEN,
    match_pb2.MATCH_STATUS_PLAYING,
    match_pb2.MATCH_STATUS_FINISHED,
)
TIME_DIGITS = 14
POSITION_LENGTH = TIME_DIGITS + MATCH_ID_LENGTH
POSITION = re.compile(f"[0-9a-f]{{{POSITION_LENGTH}}}")
PAGE, DESCRIBE = Script("page"), Script("describe")


class Listed(Protocol):
    """What says where a match is listed. Its first event has these."""

    @property
    def match_id(self) -> str: ...
    @property
    def game(self) -> str: ...
    @property
    def private(self) -> bool: ...
    @property
    def time_ms(self) -> int: ...


class Place(NamedTuple):
    match_id: str
    game: str
    private: bool
    time_ms: int


class Span(NamedTuple):
    """Which positions a page may hold."""

    page_token: str
    since_ms: int
    until_ms: int

    @property
    def before(self) -> str:
        until = f"{self.until_ms:0{TIME_DIGITS}x}" if self.until_ms else ""
        return min(filter(None, (self.page_token, until)), default="")

    def bounds(self, before: str = "") -> tuple[str, str]:
        """As page.lua takes them."""
        before = before or self.before
        return f"({before}" if before else "+", f"[{self.since_ms:0{TIME_DIGITS}x}"


def place_of(summary: match_pb2.MatchSummary) -> Place:
    return Place(summary.match_id, summary.game, summary.private, summary.created_ms)


def position_of(match: Listed) -> str:
    return f"{match.time_ms:0{TIME_DIGITS}x}{match.match_id}"


def indexes_of(partition: Partition, match: Listed, first: int = 0) -> list[str]:
    """Every index that the match could be in."""
    statuses = sorted(STATUSES, key=first.__ne__)
    return [partition.index(match.game, status, is_private=match.private) for status in statuses]


class Listings:
    def __init__(self, connection: Connection, keys: Keys) -> None:
        self._connection = connection
        self._keys = keys

    async def describe(self, match: Listed) -> tuple[match_pb2.MatchSummary | None, People]:
        """As it stands, archived or not. The summary is None if the match is gone."""
        partition = self._keys.of(match.match_id)
        keys = [partition.people(match.match_id), *indexes_of(partition, match)]
        people, listing = await self._connection.run(
            DESCRIBE, keys, (position_of(match),), touch_key=partition.touch
        )
        return match_pb2.MatchSummary.FromString(listing) if listing else None, decode_people(
            people
        )

    async def page(
        self,
        games: Sequence[str],
        statuses: Sequence[int],
        *,
        with_private: bool,
        span: Span,
        size: int,
    ) -> tuple[list[match_pb2.MatchSummary], str]:
        """The newest matches in the span, and the position of the last if more follow."""

        async def newest_in(partition: Partition, count: int) -> list[bytes]:
            indexes = [
                partition.index(game, status, is_private=is_private)
                for game in games
                for status in statuses
                for is_private in {False, with_private}
            ]
            arguments = (*span.bounds(), count, POSITION_LENGTH)
            return await self._connection.run(PAGE, indexes, arguments) if indexes else []

        # IDs fall evenly, so about twice its share from each partition is nearly always enough.
        partitions = self._keys.partitions
        share = 2 * size // len(partitions) + 4
        lists = await asyncio.gather(*(newest_in(partition, share) for partition in partitions))
        oldest = min(heapq.nlargest(size + 1, chain(*lists)), default=b"")
        for number, some in enumerate(lists):
            if len(some) == share and some[-1] >= oldest:
                lists[number] = await newest_in(partitions[number], size + 1)
        found = heapq.nlargest(size + 1, chain(*lists))
        summaries = [
            match_pb2.MatchSummary.FromString(one[POSITION_LENGTH:]) for one in found[:size]
        ]
        return summaries, found[size - 1][:POSITION_LENGTH].decode() if len(found) > size else ""
