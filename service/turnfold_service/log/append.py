"""The only write to a match: its new events, and a plan of all that must change with them.

Each feature adds its own writes to the plan, and append.lua makes them all or none.
"""

from collections.abc import Awaitable, Callable, Sequence
from enum import IntEnum
from typing import TypeAlias

from turnfold.v1.match_pb2 import MatchSummary
from turnfold_common import tracing
from turnfold_engine.match.match import Match
from turnfold_engine.match.people import NOBODY, People
from turnfold_engine.views.match_view import encoded_summary
from turnfold_service.log import outbox
from turnfold_service.log.people import encode_people
from turnfold_service.log.reader import Log
from turnfold_service.redis.scripts import Script
from turnfold_service.schema.database import Database
from turnfold_service.schema.keys import Partition

APPEND = Script(__file__, "append")
IN_REDIS = {"db.system.name": "redis"}


class Appended(IntEnum):
    """The outcome of an append."""

    NO = 0
    NOW = 1
    BEFORE = 2
    TOO_LATE = 3

    def __bool__(self) -> bool:
        """Return whether the events are in the log."""
        return self is Appended.NOW or self is Appended.BEFORE


class Plan:
    """The writes that go with one append, all of them in the match's partition."""

    __slots__ = (
        "after",
        "afterwards",
        "arguments",
        "before",
        "is_repair",
        "keys",
        "partition",
        "people",
        "summary",
    )

    def __init__(
        self,
        partition: Partition,
        before: Match | None,
        after: Match,
        people: People,
        *,
        is_repair: bool = False,
    ) -> None:
        self.partition = partition
        self.people = people
        self.is_repair = is_repair
        self.before = before
        """It is None if the match is new, or if all that derives from it is to be made anew."""
        self.after = after
        self.summary = encoded_summary(after, with_names=True)
        self.keys: list[str] = []
        self.arguments: list[str | bytes | int] = []
        self.afterwards: list[Callable[[], Awaitable[None]]] = []
        """Each is called once the append has been made."""

    def write(self, command: str, key: str, *arguments: str | bytes | int) -> None:
        """Add a command on a sorted set, a hash, a set or a stream."""
        self.keys.append(key)
        self.arguments += command, len(arguments), *arguments

    def schedule(self, key: str, member: str, delay_ms: float = 0) -> None:
        """Add a member that a sorted set lacks, scored by Redis's own time and the delay."""
        self.write("ZSCHEDULE", key, str(delay_ms), member)


Part: TypeAlias = Callable[[Plan], None]
"""It adds one feature's writes to a plan."""


class Appender:
    """Makes the plan for an append, and runs it in one round trip."""

    def __init__(self, database: Database, log: Log, parts: Sequence[Part]) -> None:
        self._connection = database.connection
        self._keys = database.keys
        self._guard = database.guard
        self._log = log
        self._parts = parts

    async def append(
        self,
        head: Match | None,
        matches: Sequence[Match],
        people_before: People = NOBODY,
        people: People = NOBODY,
        first_part: Part | None = None,
        latest_ms: int = 0,
    ) -> Appended:
        """Store each match's event and any change of people, unless the stream has left `head`.

        With `latest_ms`, an append that reaches Redis after that time is not made either.
        """
        plan = Plan(self._keys.of(matches[-1].id), head, matches[-1], people)
        if first_part:
            first_part(plan)
        if people is not people_before:
            _plan_people(plan, people_before, people)
        self._plan_outbox(plan, outbox.kinds_of(head, matches))
        if appended := await self._run(plan, head, matches, latest_ms):
            self._log.cache.advance(head, matches)
        return appended

    async def restore_derived(self, head: Match, *, announce: bool = False) -> None:
        """Put its job, timer, listing and players' lists right, unless the match has moved on."""
        people = await self._log.people.of(head)
        plan = Plan(self._keys.of(head.id), None, head, people, is_repair=True)
        self._plan_outbox(plan, outbox.kind_of_head(head) if announce else b"")
        await self._run(plan, head, ())

    async def _run(
        self, plan: Plan, head: Match | None, matches: Sequence[Match], latest_ms: int = 0
    ) -> Appended:
        for add_writes in self._parts:
            add_writes(plan)
        partition, last = plan.partition, plan.after
        stream = partition.stream(last.id)
        arguments: list[str | bytes | int] = [last.id, self._guard.store_id]
        arguments += self._log.notices.of_append(stream, last.hash)
        arguments.append(latest_ms)
        arguments += (head.seq, head.hash, b"") if head else (0, b"", last.seed)
        arguments.append(len(matches))
        for match in matches:
            arguments += match.hash, match.event_json
        with tracing.span("redis append", IN_REDIS, kind="CLIENT"):
            outcome, writes = await self._connection.run(
                APPEND,
                (stream, partition.stubs, partition.mark, *plan.keys),
                (*arguments, *plan.arguments),
                wait_key=partition.wait_key,
            )
        self._guard.confirm(partition.mark, writes)
        appended = Appended(outcome)
        for follow_up in plan.afterwards if appended else ():
            await follow_up()
        return appended

    def _plan_outbox(self, plan: Plan, kinds: bytes) -> None:
        before, last, summary, players = plan.before, plan.after, plan.summary, b""
        if any(seat.name for seat in last.seats):
            # The outbox's readers get the names from the listing, which `delete` removes.
            summary = outbox.without_names(MatchSummary.FromString(summary))
        if last.pseudonyms:
            departures = last.departures[len(before.departures) if before else 0 :]
            former = [departure.seat.pseudonym for departure in departures] if departures else ()
            digest_of = self._log.people.digest_of
            players = outbox.players_of(last.seats, former, plan.people, digest_of)
        fields = outbox.entry_fields(kinds, summary, players, plan.is_repair, last.hash)
        plan.write("XADD", plan.partition.outbox, "*", *fields)


def _plan_people(plan: Plan, before: People, after: People) -> None:
    """Write only what has changed, since the rest may have been erased by now."""
    key, old, new = (
        plan.partition.people(plan.after.id),
        encode_people(before),
        encode_people(after),
    )
    for field in new.keys() - old.keys():
        plan.write("HSET", key, field, new[field])
    for field in old.keys() - new.keys():
        plan.write("HDEL", key, field)
