"""The ready sets, which lead a claim straight to a partition that has a job.

They lie in another slot than the jobs, so a server can die between writing the one and the other.
Claims therefore also go slowly round the partitions, and offer what they find.

A worker may serve a thousand queues, of which few have a job. So a claim first reads which do.
"""

import asyncio
import time
from bisect import bisect_left
from collections.abc import AsyncGenerator, Sequence
from dataclasses import dataclass

from lru import LRU

from turnfold_service.errors import StoreError
from turnfold_service.jobs.names import Queue
from turnfold_service.redis.connection import Connection, Request, command_request, script_request
from turnfold_service.redis.scripts import Script
from turnfold_service.schema.keys import READY_KEYS, Keys, Partition, ready_key
from turnfold_service.schema.rotation import Rotation

OFFER = Script(__file__, "offer")
PEEK = Script(__file__, "peek")
# An idle worker looks once a second, and each of its looks should count.
SWEEP_EVERY_S = 1.0
SWEEP_EARLY_S = 0.1
MAX_SWEEPS = 200
# Anybody can name a bot, and so a queue that no worker will ever empty.
KEPT_MS = 3_600_000
OFFER_WAIT_S = 0.1
# A partition that names this many queues may have any number, so its names are not all read.
NAMES_READ = 200
QUEUES_REMEMBERED = 10_000


@dataclass
class Sweep:
    """How far the claims for one set of queues have gone round the partitions."""

    rotation: Rotation
    places: dict[str, int]
    """Each queue's name has its place among the queues."""
    bots: list[int]
    """These are the places of the queues whose ready sets are not listed."""
    due_at: float = 0


class ReadySets:
    """Keeps, for each queue, the partitions that have a job in it."""

    def __init__(self, connection: Connection, keys: Keys) -> None:
        self._connection = connection
        self._keys = keys
        self._sweeps: dict[tuple[Queue, ...], Sweep] = {}
        self._served_at: LRU[Queue, float] = LRU(QUEUES_REMEMBERED)
        self._offers: set[asyncio.Task[object]] = set()

    async def offer(self, queue: Queue, partition: Partition, wait_ms: int = 0) -> None:
        """Note that the partition has a job. This never fails, and waits only briefly for Redis."""
        sending = asyncio.create_task(
            self._connection.send_each([_offer(queue, partition, wait_ms)])
        )
        self._offers.add(sending)
        sending.add_done_callback(self._offers.discard)
        await asyncio.wait([sending], timeout=OFFER_WAIT_S)

    async def take(
        self, with_people: Sequence[Queue], others: Sequence[Queue]
    ) -> AsyncGenerator[tuple[Queue, Partition]]:
        """Give the places that may have a job due, and offer again any that has more.

        Queues of one rank take turns, so that a flood in one game or level holds up no other.
        """
        queues, urgent = (*with_people, *others), len(with_people)
        sweep = self._sweep_of(queues)
        found = None
        if time.monotonic() >= sweep.due_at:
            found = await self._look_round(sweep, queues, urgent)
        try:
            await self._connection.send_all([_offer(*place) for place in found or ()])
            while places := await self._offered(sweep):
                in_turn = sorted((queues[place] for place in places), key=self._place_in_line)
                ready = [*(ready_key(queue.name) for queue in in_turn), READY_KEYS]
                if not (taken := await self._connection.run(PEEK, ready, (0, "remove"))):
                    break
                self._served_at[in_turn[taken[2]]] = time.monotonic()
                yield in_turn[taken[2]], self._keys.partitions[int(taken[3])]
        except StoreError:
            # The sets' Redis must not hold up the jobs on the others.
            for queue, partition, _ in found or await self._look_round(sweep, queues, urgent):
                yield queue, partition

    def _place_in_line(self, queue: Queue) -> tuple[int, float]:
        return queue.rank, self._served_at.get(queue, 0.0)

    async def _offered(self, sweep: Sweep) -> list[int]:
        """Return the places of the queues whose ready sets may hold something."""
        keys = await self._connection.call("SMEMBERS", READY_KEYS)
        names = (key.decode().removeprefix(ready_key("")) for key in keys)
        return sorted([*sweep.bots, *(sweep.places[one] for one in names if one in sweep.places)])

    def _sweep_of(self, queues: tuple[Queue, ...]) -> Sweep:
        if (sweep := self._sweeps.get(queues)) is None:
            if len(self._sweeps) == MAX_SWEEPS:
                self._sweeps.clear()
            sweep = self._sweeps[queues] = Sweep(
                Rotation(self._keys.partitions, SWEEP_EVERY_S),
                {queue.name: place for place, queue in enumerate(queues)},
                [place for place, queue in enumerate(queues) if _is_a_bots(queue)],
            )
        return sweep

    async def _look_round(
        self, sweep: Sweep, queues: Sequence[Queue], urgent: int
    ) -> list[tuple[Queue, Partition, int]]:
        """Return the most urgent queue of each partition in the next slice, with its job's wait."""
        sweep.due_at = time.monotonic() + SWEEP_EVERY_S - SWEEP_EARLY_S
        partitions = sweep.rotation.next_slice()
        answers = await self._connection.send_each(
            [command_request("SRANDMEMBER", one.queue_names, NAMES_READ) for one in partitions]
        )
        if all(isinstance(answer, StoreError) for answer in answers):
            raise answers[0]
        looks = [
            (partition, places[first : first + NAMES_READ])
            for partition, names in zip(partitions, answers, strict=True)
            if isinstance(names, list) and (places := _places_among(sweep, names))
            for first in range(0, len(places), NAMES_READ)
        ]
        heads = await self._connection.send_each(
            [
                script_request(
                    PEEK,
                    [partition.jobs(queues[place].name) for place in places],
                    (bisect_left(places, urgent),),
                )
                for partition, places in looks
            ]
        )
        due = sorted((*head, n) for n, head in enumerate(heads) if isinstance(head, list) and head)
        return [(queues[looks[n][1][at]], looks[n][0], wait_ms) for _, wait_ms, at, _, n in due]


def _places_among(sweep: Sweep, names: Sequence[bytes]) -> list[int]:
    if len(names) == NAMES_READ:
        return sorted(sweep.places.values())
    return sorted(sweep.places[one] for one in map(bytes.decode, names) if one in sweep.places)


def _is_a_bots(queue: Queue) -> bool:
    """Anybody can name a bot, so a list of the bots' ready sets could grow without end."""
    return queue.ai.startswith("bot:")


def _offer(queue: Queue, partition: Partition, wait_ms: int) -> Request:
    keys = [ready_key(queue.name), *([] if _is_a_bots(queue) else [READY_KEYS])]
    return script_request(OFFER, keys, (partition.number, wait_ms, KEPT_MS))
