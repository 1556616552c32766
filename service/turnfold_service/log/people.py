"""Each match's personal data: the only place in Redis with a player's ID, a name or labels."""

import asyncio
import time
from collections.abc import Sequence
from typing import NamedTuple

from lru import LRU

from turnfold_engine.match.match import Match
from turnfold_engine.match.people import NOBODY, SALT_BYTES, People, Person
from turnfold_service.auth.revocations import Notice, Revocations
from turnfold_service.auth.tokens import TokenKey
from turnfold_service.log.labels import holds_id
from turnfold_service.redis.connection import write_request
from turnfold_service.schema.database import Database
from turnfold_service.shielding import shielded

# A field's first byte. A player has two, as Redis packs a hash only while its values are short.
ID, SALT_AND_NAME, LABEL, ALIAS = b"i", b"n", b"l", b"a"


class Eviction(NamedTuple):
    """An erased player who may still have a seat in a match."""

    match_id: str
    digest: str


class Cached:
    """One match's people, or the read that will bring them."""

    __slots__ = ("asked_at", "people", "pseudonyms", "reading")

    def __init__(self, pseudonyms: tuple[str, ...], reading: asyncio.Task[People]) -> None:
        self.pseudonyms = pseudonyms
        self.asked_at = time.monotonic()
        self.reading: asyncio.Task[People] | None = reading
        self.people: People | None = None
        """This is None while they are being read, and if that failed."""
        reading.add_done_callback(self._settle)

    def covers(self, wanted: tuple[str, ...]) -> bool:
        return wanted is self.pseudonyms or wanted == self.pseudonyms[: len(wanted)]

    def _settle(self, reading: asyncio.Task[People]) -> None:
        self.reading = None
        if not reading.cancelled() and reading.exception() is None:
            self.people = reading.result()


class PeopleStore:
    """Reads and erases people, and caches them under the lease of revocations.py."""

    def __init__(
        self, database: Database, token_key: TokenKey, revocations: Revocations, cache_size: int
    ) -> None:
        self._connection = database.connection
        self._keys = database.keys
        self._revocations = revocations
        self._cache: LRU[str, Cached] = LRU(cache_size)
        self.digest_of = token_key.digest_of
        revocations.caches.append(self)

    def cached(self, match: Match) -> People | None:
        """Return what `of` would, or None if that would take a wait."""
        if not (wanted := match.pseudonyms):
            return NOBODY
        entry = self._entry(match.id, wanted)
        return entry.people if entry else None

    async def of(self, match: Match) -> People:
        """Return the match's people, from the cache if that has all its pseudonyms.

        Labels may be missing.
        """
        if not (wanted := match.pseudonyms):
            return NOBODY
        if entry := self._entry(match.id, wanted):
            if entry.people is not None:
                return entry.people
            if entry.reading:
                return await shielded(entry.reading)
        # The read itself is cached, so that all of a match's watchers share it.
        reading = asyncio.create_task(self.read(match.id))
        self._cache[match.id] = Cached(wanted, reading)
        return await shielded(reading)

    async def read(self, match_id: str) -> People:
        key, wait_key = self._key(match_id), self._keys.of(match_id).wait_key
        return decode_people(await self._connection.call("HGETALL", key, wait_key=wait_key))

    async def erase(self, match_id: str, digest: str) -> bool:
        """Remove one player, and any label that holds their ID. Return whether they were there."""
        people = await self.read(match_id)
        gone = [
            one for one in people.by_pseudonym.values() if self.digest_of(one.player_id) == digest
        ]
        labels = {
            key: value
            for key, value in people.labels.items()
            if gone and holds_id(key, value, gone[0].player_id)
        }
        if gone:
            # This comes first, since afterwards nothing else would lead to their seat.
            await self.note_eviction(Eviction(match_id, digest))
            await self.remove(match_id, NOBODY.plus(gone, labels))
        self.forget(match_id)
        return bool(gone)

    async def note_eviction(self, eviction: Eviction) -> None:
        key, wait_key = self._keys.evictions, self._keys.first.wait_key
        await self._connection.send(
            write_request("SADD", key, " ".join(eviction), wait_key=wait_key)
        )

    async def evictions(self, count: int) -> list[Eviction]:
        """Return some of those that are still to be done."""
        found = await self._connection.call("SRANDMEMBER", self._keys.evictions, count)
        return [Eviction(*member.decode().split()) for member in found]

    async def settle_eviction(self, eviction: Eviction) -> None:
        await self._connection.call("SREM", self._keys.evictions, " ".join(eviction))

    async def remove(self, match_id: str, some: People) -> None:
        fields, wait_key = encode_people(some), self._keys.of(match_id).wait_key
        await self._connection.call("HDEL", self._key(match_id), *fields, wait_key=wait_key)
        self.forget(match_id)

    def forget(self, match_id: str) -> None:
        self._cache.pop(match_id, None)

    async def announce_change(self, match_ids: Sequence[str]) -> None:
        """Tell every server that these matches' people have changed, which no append does."""
        await self._revocations.announce("", match_ids)

    def hear(self, notice: Notice) -> None:
        for match_id in notice.match_ids:
            self.forget(match_id)

    def forget_all(self) -> None:
        self._cache.clear()

    def _entry(self, match_id: str, wanted: tuple[str, ...]) -> Cached | None:
        entry = self._cache.get(match_id)
        is_good = entry and entry.covers(wanted) and self._revocations.covers(entry.asked_at)
        return entry if is_good else None

    def _key(self, match_id: str) -> str:
        return self._keys.of(match_id).people(match_id)


def encode_people(people: People) -> dict[bytes, bytes]:
    fields = {LABEL + key.encode(): value.encode() for key, value in people.labels.items()}
    for pseudonym, person in people.by_pseudonym.items():
        fields[ID + bytes.fromhex(pseudonym)] = person.player_id.encode()
        fields[SALT_AND_NAME + bytes.fromhex(pseudonym)] = person.salt + person.name.encode()
    for alias, person in people.by_alias.items():
        fields[ALIAS + bytes.fromhex(alias)] = person.salt + person.name.encode()
    return fields


def decode_people(stored: Sequence[bytes]) -> People:
    fields, persons, labels = dict(zip(stored[::2], stored[1::2], strict=True)), {}, {}
    aliases = {}
    for field, value in fields.items():
        if field.startswith(LABEL):
            labels[field[1:].decode()] = value.decode()
        elif field.startswith(SALT_AND_NAME):
            player_id, name = fields[ID + field[1:]].decode(), value[SALT_BYTES:].decode()
            persons[field[1:].hex()] = Person(player_id, name, value[:SALT_BYTES])
        elif field.startswith(ALIAS):
            aliases[field[1:].hex()] = Person("", value[SALT_BYTES:].decode(), value[:SALT_BYTES])
    return People(persons, labels, aliases)
