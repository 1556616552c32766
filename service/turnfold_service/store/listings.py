"""The index of matches: a sorted set for each game and status, in order of creation.

A member is a position and then the match's summary, so a page is read without folding a match.
"""

import asyncio
import heapq
import re
from collections.abc import Sequence
from itertools import chain

from turnfold.v1 import match_pb2
from turnfold_engine.match.events import Created
from turnfold_service.store.keys import MATCH_ID_LENGTH, Keys, Partition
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
PAGE = Script("page")


def position_of(created: Created) -> str:
    return f"{created.time_ms:0{TIME_DIGITS}x}{created.match_id}"


def indexes_of(partition: Partition, created: Created, first: int = 0) -> list[str]:
    """Every index that the match could be in."""
    statuses = sorted(STATUSES, key=lambda status: status != first)
    return [
        partition.index(created.game, status, is_private=created.private) for status in statuses
    ]


class Listings:
    def __init__(self, connection: Connection, keys: Keys) -> None:
        self._connection = connection
        self._keys = keys

    async def page(
        self,
        games: Sequence[str],
        statuses: Sequence[int],
        *,
        with_private: bool,
        before: str,
        size: int,
    ) -> tuple[list[match_pb2.MatchSummary], str]:
        """The newest matches before a position, and the position of the last if more follow."""

        async def newest_in(partition: Partition, count: int) -> list[bytes]:
            indexes = [
                partition.index(game, status, is_private=is_private)
                for game in games
                for status in statuses
                for is_private in {False, with_private}
            ]
            arguments = (f"({before}" if before else "+", count, POSITION_LENGTH)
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
