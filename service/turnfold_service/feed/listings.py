"""The index of matches: a sorted set for each game and status, in order of creation.

A member is a position and then the match's summary, so a page is read without folding a match.
With many partitions, the feed's shards also hold the positions, so a page need not ask them all.
"""

import heapq
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Sequence
from itertools import chain
from typing import NamedTuple, Protocol, TypeAlias

import msgspec

from turnfold.v1.match_pb2 import MatchSummary
from turnfold_engine.match.match import Match
from turnfold_engine.match.people import People
from turnfold_engine.views.match_view import status_of
from turnfold_service.log.append import Plan
from turnfold_service.log.labels import has_label
from turnfold_service.log.people import decode_people
from turnfold_service.redis.connection import (
    Request,
    command_request,
    script_request,
)
from turnfold_service.redis.scripts import Script
from turnfold_service.schema.database import Database
from turnfold_service.schema.keys import (
    POSITION_LENGTH,
    STATUSES,
    TIME_DIGITS,
    FeedShard,
    Partition,
    in_any_partition,
)

# A page that passes over some looks at no more than this, and may so come back short.
MAX_SCANNED = 2_000
SCANNED_AT_ONCE_FOR_A_LABEL = 200
PAGE = Script(__file__, "page")
DESCRIBE = Script(__file__, "describe")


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


class Place(msgspec.Struct, frozen=True):
    """What it takes to find a match's listing."""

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
        """Return the upper and the lower bound, as page.lua takes them."""
        before = before or self.before
        return f"({before}" if before else "+", f"[{self.since_ms:0{TIME_DIGITS}x}"


def place_of(summary: MatchSummary) -> Place:
    return Place(summary.match_id, summary.game, summary.private, summary.created_ms)


def position_of(match: Listed) -> str:
    return f"{match.time_ms:0{TIME_DIGITS}x}{match.match_id}"


def summary_in(listing: bytes) -> MatchSummary:
    return MatchSummary.FromString(listing[POSITION_LENGTH:])


def member_of(place: Place) -> str:
    """Return the match's member in a list that has no summaries: a player's, or a shard's."""
    return f"{position_of(place)}{int(place.private)}{place.game}"


def place_in(member: bytes) -> Place:
    text = member.decode()
    position, private, game = (
        text[:POSITION_LENGTH],
        text[POSITION_LENGTH],
        text[POSITION_LENGTH + 1 :],
    )
    return Place(position[TIME_DIGITS:], game, private == "1", int(position[:TIME_DIGITS], 16))


def indexes_of(home: Partition | FeedShard, match: Listed, first: int = 0) -> list[str]:
    """Return every index that the match could be in, with that of the status `first` in front."""
    statuses = sorted(STATUSES, key=first.__ne__) if first else STATUSES
    return [home.index(match.game, status, is_private=match.private) for status in statuses]


class Selection(NamedTuple):
    """The games and statuses that a page of all matches is to show."""

    games: Sequence[str]
    statuses: Sequence[int]
    with_private: bool

    def indexes_in(self, home: Partition | FeedShard) -> list[str]:
        return [
            home.index(game, status, is_private=is_private)
            for game in self.games
            for status in self.statuses
            for is_private in {False, self.with_private}
        ]


Source: TypeAlias = Callable[[tuple[str, str], int], Awaitable[list[Place]]]
"""It gives up to that many of a list's newest matches between those bounds."""


class Listings:
    """Keeps each match's listing, and reads a page of any list of matches."""

    def __init__(self, database: Database) -> None:
        self._connection = database.connection
        self._keys = database.keys

    def plan_listing(self, plan: Plan) -> None:
        created, status = plan.after.created, status_of(plan.after)
        position = position_of(created).encode()
        index = plan.partition.index(created.game, status, is_private=created.private)
        has_stayed = plan.before is not None and status_of(plan.before) == status
        for former in [index] if has_stayed else indexes_of(plan.partition, created):
            plan.write("ZREMRANGEBYLEX", former, b"[%b" % position, b"(%b\xff" % position)
        plan.write("ZADD", index, 0, position + plan.summary)

    async def is_behind(self, head: Match) -> bool:
        """Return whether the match's listing, and so the feed, lacks its latest event."""
        listed, _ = await self.describe(head.created)
        return listed is not None and listed.seq < head.seq

    async def describe(self, match: Listed) -> tuple[MatchSummary | None, People]:
        """Return the match as it stands, archived or not. Its summary is None if it is gone."""
        return (await self.describe_all([match]))[0]

    async def describe_all(
        self, matches: Iterable[Listed]
    ) -> list[tuple[MatchSummary | None, People]]:
        requests = []
        for match in matches:
            partition = self._keys.of(match.match_id)
            keys = [partition.people(match.match_id), *indexes_of(partition, match)]
            position = position_of(match)
            requests.append(script_request(DESCRIBE, keys, (position,), partition.wait_key))
        return [
            (MatchSummary.FromString(listing) if listing else None, decode_people(people))
            for people, listing in await self._connection.send_all(requests)
        ]

    async def page(
        self, source: Source, game: str, statuses: Sequence[int], span: Span, size: int, label: str
    ) -> tuple[list[tuple[MatchSummary, People]], str]:
        """Return a list's newest matches in the span, and the position to go on from, if any.

        A list may lag behind its matches, so each is shown and chosen by its own listing.
        """
        page, before = list[tuple[MatchSummary, People]](), ""
        step = SCANNED_AT_ONCE_FOR_A_LABEL if label else size
        for _ in range(0, MAX_SCANNED, step):
            found = await source(span.bounds(before), step + 1)
            places = [place for place in found if game in ("", place.game)]
            described = await self.describe_all(places)
            for place, (summary, people) in zip(places, described, strict=True):
                if summary is None:
                    await self._unlist_from_shard(place)
                elif summary.status in statuses and (not label or has_label(people.labels, label)):
                    if len(page) == size:
                        return page, before
                    page.append((summary, people))
                before = position_of(place)
            if len(found) <= step:
                return page, ""
            before = position_of(found[-1])
        return page, before

    async def newest(
        self, selection: Selection, bounds: tuple[str, str], count: int
    ) -> list[Place]:
        """Return the newest of all matches. This is a source for `page`."""
        from_shards = self._keys.has_many_partitions
        homes = self._keys.feed_shards if from_shards else self._keys.partitions

        def request(home: Partition | FeedShard, most: int) -> Request:
            arguments = *bounds, most, POSITION_LENGTH
            return script_request(PAGE, selection.indexes_in(home), arguments)

        if not selection.games:
            return []
        # IDs fall evenly, so about twice its share from each is nearly always enough.
        share = min(2 * count // len(homes) + 4, count)
        lists = await self._connection.send_all([request(home, share) for home in homes])
        oldest = min(heapq.nlargest(count, chain(*lists)), default=b"")
        for number, some in enumerate(lists):
            if len(some) == share < count and some[-1] >= oldest:
                lists[number] = await self._connection.send(request(homes[number], count))
        members = heapq.nlargest(count, chain(*lists))
        return [place_in(one) if from_shards else place_of(summary_in(one)) for one in members]

    async def every_listing(self) -> AsyncIterator[tuple[str, bytes]]:
        """Give each index with each of its members, and perhaps some twice."""
        async for index in self._connection.scan(in_any_partition("index:*")):
            async for member in self._connection.scan_members(index):
                yield index, member

    async def _unlist_from_shard(self, place: Place) -> None:
        """Unlist a match that `turnfold archive` took out, or that a failover lost."""
        shard = self._keys.feed_shard_of(self._keys.of(place.match_id))
        await self._connection.send_each(
            [command_request("ZREM", index, member_of(place)) for index in indexes_of(shard, place)]
        )
