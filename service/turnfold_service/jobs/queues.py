"""The AI seats' jobs: sorted sets, scored by when each job is next available."""

import secrets
import time
from collections.abc import AsyncIterator, Collection, Sequence
from contextlib import aclosing
from dataclasses import dataclass
from functools import partial

from turnfold.v1.operator_service_pb2 import FailedJob
from turnfold_common import tracing
from turnfold_engine.match.events import Moved
from turnfold_engine.match.match import Match
from turnfold_service.errors import StoreError, StoreFull
from turnfold_service.jobs.head_starts import HEAD_START_MS, HeadStarts
from turnfold_service.jobs.names import Job, Queue, move_jobs
from turnfold_service.jobs.ready import ReadySets
from turnfold_service.log.append import Plan
from turnfold_service.redis.connection import command_request, script_request
from turnfold_service.redis.scripts import Script
from turnfold_service.schema.database import Database
from turnfold_service.schema.keys import DEAD_LETTERS, Partition, in_any_partition

MAX_TRIES = 3
DEAD_LETTERS_KEPT = 100
QUEUES_SAMPLED = 100
POSTPONE_MS = 500
# The hash of leases has the traceparent of a job's move, under the job's name and this.
TRACE = "+trace"
CLAIM = Script(__file__, "claim")
RELEASE = Script(__file__, "release")
POSTPONE = Script(__file__, "postpone")
ENQUEUE = Script(__file__, "enqueue")
MEASURE = Script(__file__, "measure")


@dataclass
class Depth:
    """How many jobs a queue has, and how long the oldest has waited."""

    waiting: int = 0
    leased: int = 0
    oldest_ms: int = 0


@dataclass(frozen=True)
class Claim:
    """A job that a worker has leased, and the number of tries that it has had."""

    job: Job
    lease: str
    tries: int
    waited_ms: int


@dataclass(frozen=True)
class NextJobLease:
    """Hands the next job to the worker that answered this one, if it is for the same seat."""

    seat: int
    name: str
    duration_ms: int

    def fits(self, match: Match) -> bool:
        """Return whether the seat's turn goes on. A sealed move is a turn by itself."""
        was_sealed = isinstance(match.event, Moved) and match.event.sealed
        return match.to_move == self.seat and match.round is None and not was_sealed

    def plan(self, plan: Plan) -> None:
        for queue, job in move_jobs(plan.after) if self.fits(plan.after) else ():
            plan.schedule(plan.partition.jobs(queue.name), job, self.duration_ms)
            plan.write("HSET", plan.partition.leases, job, f"1 {self.name}")


class Queues:
    """Adds, leases and removes jobs."""

    def __init__(self, database: Database) -> None:
        self._connection = database.connection
        self._keys = database.keys
        self._ready = ReadySets(database.connection, database.keys)
        self._head_starts = HeadStarts()

    def plan_jobs(self, plan: Plan) -> None:
        """Remove the jobs that an append answers, and add those that it brings."""
        partition = plan.partition
        had, has = move_jobs(plan.before) if plan.before else {}, move_jobs(plan.after)
        # A NextJobLease has then scheduled the only new job, and no other worker need look.
        is_leased = bool(has) and partition.leases in plan.keys
        for queue, name in had.keys() - has.keys():
            plan.write("ZREM", partition.jobs(queue.name), name)
            plan.write("HDEL", partition.leases, name, name + TRACE)
        for queue, name in has.keys() - had.keys():
            plan.write("SADD", partition.queue_names, queue.name)
            if traceparent := tracing.traceparent():
                plan.write("HSET", partition.leases, name + TRACE, traceparent)
            if not is_leased:
                delay_ms = 0.0
                if queue.has_people:
                    delay_ms = self._head_starts.delay_ms(plan.after.id, plan.people)
                plan.schedule(partition.jobs(queue.name), name, delay_ms)
                plan.afterwards.append(partial(self._ready.offer, queue, partition, int(delay_ms)))

    async def every_job(self) -> AsyncIterator[Job]:
        async for key in self._connection.scan(in_any_partition("jobs:*")):
            for name in await self._connection.call("ZRANGE", key, 0, -1):
                yield Job(Queue.named(key.partition(":jobs:")[2]), name.decode())

    async def claim(
        self,
        with_people: Sequence[Queue],
        others: Sequence[Queue],
        lease_ms: int,
        began: float,
    ) -> Claim | None:
        """Lease the most urgent job that is due, for a call that began at that monotonic time."""
        if not (with_people or others):
            return None
        failures: dict[tuple[Queue, Partition], StoreError] = {}
        try:
            async with aclosing(self._ready.take(with_people, others)) as places:
                async for place in places:
                    try:
                        if place not in failures and (
                            claim := await self._lease(*place, lease_ms, began)
                        ):
                            return claim
                    except StoreError as error:
                        # A partition that is away or full must not hold up the jobs of the others.
                        failures[place] = error
        finally:
            # A full one is due at once, so that each claim says so until there is room.
            for place, failure in failures.items():
                await self._ready.offer(
                    *place, 0 if isinstance(failure, StoreFull) else POSTPONE_MS
                )
        for failure in failures.values():
            if isinstance(failure, StoreFull):
                raise failure
        return None

    async def _lease(
        self, queue: Queue, partition: Partition, lease_ms: int, began: float
    ) -> Claim | None:
        waited_ms = round(1000 * (time.monotonic() - began))
        lease, keys = secrets.token_hex(8), [partition.jobs(queue.name), partition.leases]
        arguments = lease, lease_ms, MAX_TRIES, waited_ms, HEAD_START_MS
        found = await self._connection.run(CLAIM, keys, arguments)
        if found:
            await self._ready.offer(queue, partition, found[0])
        if len(found) <= 1:
            return None
        return Claim(Job(queue, found[1].decode()), lease, found[2], found[3])

    async def postpone(self, claim: Claim) -> None:
        """Put a job back for later. At the front of its queue, it would hold up the others."""
        partition, (queue, name) = self._keys.of(claim.job.match_id), claim.job
        keys = [partition.jobs(queue.name), partition.leases]
        await self._connection.run(POSTPONE, keys, (name, claim.lease, POSTPONE_MS))
        await self._ready.offer(queue, partition, POSTPONE_MS)

    async def release(self, job: Job, lease: str, *, failed: bool) -> None:
        """Give a job back, unless it has another lease by now."""
        partition = self._keys.of(job.match_id)
        keys = [partition.jobs(job.queue.name), partition.leases]
        await self._connection.run(RELEASE, keys, (job.name, lease, int(not failed)))
        await self._ready.offer(job.queue, partition)

    async def discard(self, job: Job) -> None:
        """Remove a job that nobody waits for any more."""
        partition = self._keys.of(job.match_id)
        await self._connection.call("HDEL", partition.leases, job.name, job.name + TRACE)
        await self._connection.call("ZREM", partition.jobs(job.queue.name), job.name)

    async def traceparent_of(self, job: Job) -> str:
        if not tracing.is_tracing():
            return ""
        leases = self._keys.of(job.match_id).leases
        return (await self._connection.call("HGET", leases, job.name + TRACE) or b"").decode()

    async def holds(self, job: Job) -> bool:
        """Return whether the job is waiting or leased."""
        queue = self._keys.of(job.match_id).jobs(job.queue.name)
        return await self._connection.call("ZSCORE", queue, job.name) is not None

    async def enqueue(self, job: Job) -> bool:
        """Add the job, and return whether it was missing."""
        partition, (queue, name) = self._keys.of(job.match_id), job
        keys = [partition.jobs(queue.name), partition.queue_names]
        was_missing = await self._connection.run(ENQUEUE, keys, (name, queue.name))
        await self._ready.offer(queue, partition)
        return bool(was_missing)

    async def depths(self, served: Collection[Queue]) -> dict[Queue, Depth]:
        """Measure each queue that has a job.

        Anybody can name a bot, so unserved queues are sampled.
        """
        partitions = self._keys.partitions
        samples = await self._connection.send_all(
            [command_request("SRANDMEMBER", one.queue_names, QUEUES_SAMPLED) for one in partitions]
        )
        queues: list[tuple[Partition, str]] = []
        for partition, some in zip(partitions, samples, strict=True):
            names = {name.decode() for name in some}
            if len(some) == QUEUES_SAMPLED:
                names.update(queue.name for queue in served)
            queues += [(partition, name) for name in names]
        measures = await self._connection.send_all(
            [
                script_request(MEASURE, [one.jobs(name), one.queue_names], (name, HEAD_START_MS))
                for one, name in queues
            ]
        )
        depths: dict[Queue, Depth] = {}
        for (_, name), (waiting, leased, oldest_ms) in zip(queues, measures, strict=True):
            if waiting or leased:
                depth = depths.setdefault(Queue.named(name), Depth())
                depth.waiting += waiting
                depth.leased += leased
                depth.oldest_ms = max(depth.oldest_ms, oldest_ms)
        return depths

    async def dead_letter(self, job: FailedJob) -> None:
        """Record a job that ran out of tries, in the dead letter list that `status` shows."""
        await self._connection.call("LPUSH", DEAD_LETTERS, job.SerializeToString())
        await self._connection.call("LTRIM", DEAD_LETTERS, 0, DEAD_LETTERS_KEPT - 1)

    async def dead_letters(self) -> list[FailedJob]:
        stored = await self._connection.call("LRANGE", DEAD_LETTERS, 0, -1)
        return list(map(FailedJob.FromString, stored))
