"""Finds the matches whose time has come. Each append keeps its match's timer.

A partition is asked when the first deadline that this server knows of there has come, and otherwise
in its turn. So a deadline is late only if its server died, and none has been round since.
"""

from collections.abc import AsyncIterator, Collection
from functools import partial

from turnfold_engine.match.match import Match
from turnfold_service.errors import StoreError
from turnfold_service.log.append import Plan
from turnfold_service.redis.connection import script_request
from turnfold_service.redis.scripts import Script
from turnfold_service.schema.database import Database
from turnfold_service.schema.keys import Partition, in_any_partition
from turnfold_service.schema.rotation import Rotation

DUE = Script(__file__, "due")
POSTPONE = Script(__file__, "postpone")
SAVE = Script(__file__, "save")
SWEEP_EVERY_S = 0.5


class Timers:
    """Keeps each unfinished match in a sorted set, by the time from which it may be due."""

    def __init__(self, database: Database) -> None:
        self._connection = database.connection
        self._keys = keys = database.keys
        self._sweeping = Rotation(keys.partitions, SWEEP_EVERY_S)
        self._recounting = Rotation(keys.partitions, SWEEP_EVERY_S)
        self._first_due_ms = dict.fromkeys(keys.partitions, 0)
        self._counts = [0] * len(keys.partitions)
        self._saved_counts = [0] * len(keys.partitions)

    def plan_timer(self, plan: Plan) -> None:
        """Keep an unfinished match by its deadline, or else by the time of its last event."""
        partition, before, match = plan.partition, plan.before, plan.after
        due_ms, timers = _due_ms(match), _timers_for(partition, match)
        # Most moves leave the match in the set that it was in, and so need only one write.
        if before is None or _timers_for(partition, before) != timers or is_saved_game(before):
            for other in {partition.deadlines, partition.activity, partition.saved} - {timers}:
                plan.write("ZREM", other, match.id)
        if timers:
            plan.write("ZADD", timers, due_ms or match.event.time_ms, match.id)
        if due_ms:
            plan.afterwards.append(partial(self._expect_now_stored, partition, due_ms))

    async def every_match_id(self) -> AsyncIterator[str]:
        """Give each match that has a timer, or waits for the archive."""
        for kind in ("deadlines", "activity", "saved", "finished"):
            async for key in self._connection.scan(in_any_partition(kind)):
                async for member in self._connection.scan_members(key):
                    yield member.decode()

    async def _expect_now_stored(self, partition: Partition, due_ms: int) -> None:
        self._expect(partition, due_ms)

    def _expect(self, partition: Partition, due_ms: int) -> None:
        self._first_due_ms[partition] = min(self._first_due_ms.get(partition, due_ms), due_ms)

    async def has_room(self, match_id: str, limit: int) -> bool:
        """Return whether there is room for one more unfinished match.

        At the limit, it counts again.
        """
        if sum(self._counts) >= limit:
            await self._visit(self._recounting.next_slice())
        has_room = sum(self._counts) < limit
        self._counts[self._keys.of(match_id).number] += has_room
        return has_room

    async def count_unfinished(self) -> int:
        await self._visit(self._keys.partitions)
        return sum(self._counts) + sum(self._saved_counts)

    async def due(
        self, now_ms: int, idle_since_ms: int, saved_since_ms: int, limit: int
    ) -> list[str]:
        """Return the matches that may be due, up to `limit` of each kind from a partition."""
        expected = [one for one, due_ms in self._first_due_ms.items() if due_ms <= now_ms]
        partitions = {*self._sweeping.next_slice(), *expected}
        return await self._visit(partitions, now_ms, idle_since_ms, saved_since_ms, limit)

    async def postpone(self, match_id: str, seen_ms: int, due_ms: int) -> None:
        """Move a deadline that had come by `seen_ms`. An append may have set another meanwhile."""
        partition = self._keys.of(match_id)
        await self._connection.run(POSTPONE, [partition.deadlines], (match_id, seen_ms, due_ms))
        self._expect(partition, due_ms)

    async def keep_longer(self, match_id: str, idle_since_ms: int) -> None:
        """Move an idle match's timer later, but never earlier, as an append may have moved it."""
        timers = self._keys.of(match_id).activity
        await self._connection.call("ZADD", timers, "XX", "GT", idle_since_ms, match_id)

    async def save(self, match_id: str, idle_since_ms: int) -> None:
        """Keep an idle match for longer, and no more count it toward the limit on matches."""
        partition = self._keys.of(match_id)
        keys = [partition.activity, partition.saved]
        await self._connection.run(SAVE, keys, (match_id, idle_since_ms))

    async def forget(self, match_id: str) -> None:
        partition = self._keys.of(match_id)
        for timers in (
            partition.deadlines,
            partition.activity,
            partition.saved,
            partition.finished,
        ):
            await self._connection.call("ZREM", timers, match_id)

    async def _visit(
        self,
        partitions: Collection[Partition],
        now_ms: int = 0,
        idle_ms: int = 0,
        saved_ms: int = 0,
        limit: int = 0,
    ) -> list[str]:
        """Count the partitions' matches, and return those that are due.

        One that is away is left out.
        """
        # The deadlines are forgotten first, so that one which an append sets meanwhile is kept.
        known = [self._first_due_ms.pop(one, None) for one in partitions]
        arguments = (now_ms, idle_ms, saved_ms, limit)
        answers = await self._connection.send_each(
            [
                script_request(DUE, [one.deadlines, one.activity, one.saved], arguments)
                for one in partitions
            ]
        )
        due = []
        for partition, due_ms, answer in zip(partitions, known, answers, strict=True):
            if not isinstance(answer, StoreError):
                number, (count, saved_count, late, idle, saved, *first) = partition.number, answer
                self._counts[number], self._saved_counts[number] = count, saved_count
                due += [member.decode() for member in late + idle + saved]
                due_ms = now_ms if idle or saved else next(iter(first), None)
            if due_ms is not None:
                self._expect(partition, due_ms)
        if all(isinstance(answer, StoreError) for answer in answers):
            raise answers[0]
        return due


def is_saved_game(match: Match) -> bool:
    """Return whether the match is one person's game against AIs, which keeps nobody waiting."""
    people = [seat for seat in match.seats if not seat.ai]
    return len(people) == 1 and match.to_move is not None and not _due_ms(match)


def _due_ms(match: Match) -> int:
    return match.deadline_ms or match.paused_until_ms or match.next_lapse_ms or match.start_by_ms


def _timers_for(partition: Partition, match: Match) -> str:
    """Return the key of the set that an append puts the match in. A finished one is in none."""
    return "" if match.is_over else partition.deadlines if _due_ms(match) else partition.activity
