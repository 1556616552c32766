"""Finds the matches whose time has come. The append script keeps the timers."""

import asyncio
from dataclasses import dataclass

from turnfold_service.store.keys import Keys
from turnfold_service.store.redis.connection import Connection
from turnfold_service.store.redis.scripts import Script

DUE = Script("due")


@dataclass(frozen=True)
class Survey:
    unfinished: int
    due: list[str]


class Timers:
    def __init__(self, connection: Connection, keys: Keys) -> None:
        self._connection = connection
        self._keys = keys
        self._unfinished = 0

    async def has_room(self, limit: int) -> bool:
        """For one more unfinished match. It goes by the last survey, except at the limit."""
        if self._unfinished >= limit:
            await self.survey()
        self._unfinished += 1
        return self._unfinished <= limit

    async def survey(self, now_ms: int = 0, idle_since_ms: int = 0, limit: int = 0) -> Survey:
        """Up to `limit` of each kind from each partition. One that is away is left out."""
        arguments = (now_ms, idle_since_ms, limit)
        surveys = (
            self._connection.run(DUE, [partition.clocks, partition.activity], arguments)
            for partition in self._keys.partitions
        )
        answers = await asyncio.gather(*surveys, return_exceptions=True)
        found = [answer for answer in answers if isinstance(answer, list)]
        if not found and isinstance(answers[0], BaseException):
            raise answers[0]
        due = [member.decode() for _, late, idle in found for member in late + idle]
        self._unfinished = sum(count for count, _, _ in found)
        return Survey(self._unfinished, due)

    async def forget(self, match_id: str) -> None:
        partition = self._keys.of(match_id)
        await self._connection.call("ZREM", partition.clocks, match_id)
        await self._connection.call("ZREM", partition.activity, match_id)
