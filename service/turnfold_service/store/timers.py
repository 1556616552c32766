"""Finds the matches whose time has come. The append script keeps the timers."""

import asyncio
from dataclasses import dataclass

from turnfold_service.store.redis.connection import Connection
from turnfold_service.store.redis.scripts import Script

DUE = Script("due")


@dataclass(frozen=True)
class Survey:
    unfinished: int
    due: list[str]


class Timers:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    async def survey(self, now_ms: int = 0, idle_since_ms: int = 0, limit: int = 0) -> Survey:
        """Up to `limit` of each kind from each partition. One that is away is left out."""
        arguments = (now_ms, idle_since_ms, limit)
        surveys = (
            self._connection.run(DUE, [partition.clocks, partition.activity], arguments)
            for partition in self._connection.keys.partitions
        )
        answers = await asyncio.gather(*surveys, return_exceptions=True)
        found = [answer for answer in answers if isinstance(answer, list)]
        if not found and isinstance(answers[0], BaseException):
            raise answers[0]
        due = [member.decode() for _, late, idle in found for member in late + idle]
        return Survey(sum(count for count, _, _ in found), due)

    async def forget(self, match_id: str) -> None:
        partition = self._connection.keys.of(match_id)
        await self._connection.call("ZREM", partition.clocks, match_id)
        await self._connection.call("ZREM", partition.activity, match_id)
