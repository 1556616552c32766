"""FindMatch's pools: for each kind of match, the free seats of those that are waiting.

A pool and its matches lie in different cluster slots, so a pool only hands out tickets. The match's
own log decides who sits where, and a ticket that it turns down is exchanged for another.
"""

import hashlib
from collections.abc import Awaitable, Mapping, Sequence
from typing import NamedTuple

from turnfold_engine.match.events import Clock, OfferKind, Vacated, canonical_json
from turnfold_engine.match.match import Match
from turnfold_engine.match.seats import is_free
from turnfold_engine.rules.component_sets import as_json
from turnfold_service.log.steps import Step
from turnfold_service.redis.scripts import Script
from turnfold_service.schema.database import Database

TICKET = Script(__file__, "pool")
OLDER_SEAT = Script(__file__, "pool_older")
SETTLE = Script(__file__, "pool_settle")
# A seat goes back to the pool if its ticket's holder has not reserved it by then.
HOLD_MS = 10_000
POOL_KEEP_MS = 7 * 24 * 3600 * 1000


class Pool(NamedTuple):
    """What its matches have in common."""

    game: str
    rules_version: int
    seats: int
    options: Mapping[str, str]
    clock: Clock | None
    component_set: str
    components: str
    is_private: bool
    offers: tuple[OfferKind, ...]

    @classmethod
    def of(cls, match: Match) -> "Pool":
        created = match.created
        return cls(
            created.game,
            created.rules_version,
            len(match.seats),
            created.options,
            created.clock,
            created.component_set,
            as_json(created.components) if created.component_set else "",
            created.private,
            created.offers,
        )


class Ticket(NamedTuple):
    """A claim to try for one seat."""

    match_id: str
    seat: int

    def __str__(self) -> str:
        return f"{self.match_id}:{self.seat}"


class Pools:
    """Hands out tickets, and takes free seats back."""

    def __init__(self, database: Database) -> None:
        self._connection = database.connection
        self._keys = database.keys

    def after_append(self, steps: Sequence[Step]) -> Awaitable[None] | None:
        """Give a seat that has just been freed back to its pool."""
        match = steps[-1].after
        return self.offer_free_seats(match) if isinstance(match.event, Vacated) else None

    async def ticket(
        self, pool: Pool, digest: str, new_match_id: str, spent: Ticket | None
    ) -> Ticket:
        """Return the player's one ticket, or a new one in place of `spent`."""
        free = self._key(pool)
        keys = [free, f"{free}:holds", f"{free}:ticket:{digest}"]
        arguments = (digest, str(spent or ""), new_match_id, pool.seats, HOLD_MS, POOL_KEEP_MS)
        match_id, seat = (await self._connection.run(TICKET, keys, arguments)).decode().split(":")
        return Ticket(match_id, int(seat))

    async def settle(self, pool: Pool, digest: str, ticket: Ticket, *, is_gone: bool) -> None:
        free = self._key(pool)
        await self._connection.run(
            SETTLE, [free, f"{free}:holds"], (str(ticket), digest, int(is_gone))
        )

    async def has_seat_in_older_match(self, match: Match) -> bool:
        """Return whether the next player to come would be sent to another match than this one."""
        if match.is_over or not any(is_free(match, seat) for seat in range(len(match.seats))):
            return False
        free = self._key(Pool.of(match))
        return bool(await self._connection.run(OLDER_SEAT, [free, f"{free}:holds"], (match.id,)))

    async def offer_free_seats(self, match: Match) -> None:
        created, pool = match.created, Pool.of(match)
        seats = [seat for seat in range(pool.seats) if is_free(match, seat)]
        if seats and created.matchmade and not match.is_over:
            members = [
                part for seat in seats for part in (created.time_ms, str(Ticket(match.id, seat)))
            ]
            await self._connection.call("ZADD", self._key(pool), "NX", *members)
            await self._connection.call("PEXPIRE", self._key(pool), POOL_KEEP_MS)

    def _key(self, pool: Pool) -> str:
        # A public pool with no offers has the name under which release 2 stored it.
        named = pool if pool.is_private or pool.offers else pool[:-2]
        digest = hashlib.sha256(canonical_json(named)).hexdigest()[:32]
        return self._keys.of(digest).pool(digest)
