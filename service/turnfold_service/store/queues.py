"""The AI seats' jobs: sorted sets, scored by when each job is next available."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass

from turnfold_engine.match import Match
from turnfold_service.store.connection import Connection, redis_errors
from turnfold_service.store.keys import ANALYSIS, WAKE_CHANNEL, job_name, queue_name
from turnfold_service.store.scripts import Script

MAX_TRIES = 3
ANALYSIS_KEPT_S = 600


@dataclass(frozen=True)
class Claim:
    match_id: str
    seq: int
    queue: str
    lease: str
    tries: int


def queue_of(match: Match) -> str:
    """The queue of the move that the match waits for, or "" if it waits for no AI."""
    seat = match.to_move
    if seat is None or not match.seats[seat].ai:
        return ""
    has_people = not all(other.ai for other in match.seats)
    game = match.game
    return queue_name(game.name, game.rules_version, match.seats[seat].ai, has_people=has_people)


def analysis_queue_of(match: Match) -> str:
    return queue_name(match.game.name, match.game.rules_version, ANALYSIS, has_people=True)


class Queues:
    def __init__(self, connection: Connection) -> None:
        self._redis = connection.redis
        self._keys = connection.keys
        self._peek = Script(self._redis, "peek").source
        self._claim = Script(self._redis, "claim")
        self._release = Script(self._redis, "release")
        self._enqueue = Script(self._redis, "enqueue")

    async def claim(
        self, with_people: Sequence[str], unattended: Sequence[str], lease_ms: int
    ) -> Claim | None:
        """Lease the most urgent job that is due in these queues, in any partition."""
        queues = [*with_people, *unattended]
        with redis_errors():
            pipeline = self._redis.pipeline(transaction=False)
            for partition in range(self._keys.partitions):
                keys = [self._keys.jobs(partition, queue) for queue in queues]
                # EVAL, because a pipeline does not recover from NOSCRIPT.
                pipeline.eval(self._peek, len(keys), *keys, len(with_people))
            heads = await pipeline.execute()
            for *_, index, partition in sorted((*head, n) for n, head in enumerate(heads) if head):
                lease = secrets.token_hex(8)
                keys = [self._keys.jobs(partition, queues[index]), self._keys.leases(partition)]
                if claimed := await self._claim(keys, [lease, lease_ms, MAX_TRIES]):
                    match_id, seq = claimed[0].decode().split(":")
                    return Claim(match_id, int(seq), queues[index], lease, claimed[1])
        return None

    async def release(self, match: Match, lease: str, *, failed: bool) -> None:
        partition = self._keys.partition_of(match.id)
        queue = queue_of(match) or analysis_queue_of(match)
        with redis_errors():
            await self._release(
                [self._keys.jobs(partition, queue), self._keys.leases(partition)],
                [job_name(match.id, match.seq), lease, int(not failed), WAKE_CHANNEL, f" {queue}"],
            )

    async def discard(self, match_id: str, seq: int, queue: str) -> None:
        """Remove a job that nobody waits for any more."""
        partition, job = self._keys.partition_of(match_id), job_name(match_id, seq)
        with redis_errors():
            await self._redis.hdel(self._keys.leases(partition), job)
            await self._redis.zrem(self._keys.jobs(partition, queue), job)

    async def enqueue(self, match: Match, queue: str) -> bool:
        """Whether the job was missing."""
        keys = [self._keys.jobs(self._keys.partition_of(match.id), queue)]
        with redis_errors():
            return bool(
                await self._enqueue(
                    keys, [job_name(match.id, match.seq), WAKE_CHANNEL, f" {queue}"]
                )
            )

    async def analysis(self, match: Match) -> bytes | None:
        with redis_errors():
            stored = await self._redis.get(self._keys.analysis(match.id, match.hash))
        return stored if isinstance(stored, bytes) else None

    async def store_analysis(self, match: Match, analysis: bytes) -> None:
        key = self._keys.analysis(match.id, match.hash)
        with redis_errors():
            await self._redis.set(key, analysis, ex=ANALYSIS_KEPT_S)
            await self._redis.publish(WAKE_CHANNEL, match.id)
        await self.discard(match.id, match.seq, analysis_queue_of(match))
