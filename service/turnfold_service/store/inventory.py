"""Goes over all that is stored. Only the operator's commands do."""

from collections.abc import AsyncIterator
from typing import Any

from turnfold_engine.events import Ended, Event, decode_event
from turnfold_engine.record import event_line, seal_line
from turnfold_engine.refusals import Reason, Refusal
from turnfold_engine.signatures import Seal
from turnfold_service.store.connection import Connection, redis_errors
from turnfold_service.store.scripts import Script

KEYS_PER_SCAN = 500


class Inventory:
    """A scan may give an item twice, and misses none that exists from its start to its end."""

    def __init__(self, connection: Connection) -> None:
        self._redis = connection.redis
        self._keys = connection.keys
        self._delete = Script(self._redis, "delete")

    async def match_ids(self) -> AsyncIterator[str]:
        async for key in self._scan("match:*"):
            yield key.rpartition(":")[2]

    async def jobs(self) -> AsyncIterator[tuple[str, int, str]]:
        """The match, the seq and the queue of each."""
        async for key in self._scan("jobs:*"):
            with redis_errors():
                names: Any = await self._redis.zrange(key, 0, -1)
            for name in names:
                match_id, _, seq = name.decode().partition(":")
                yield match_id, int(seq), key.partition(":jobs:")[2]

    async def last_event(self, match_id: str) -> Event:
        """Without folding or verifying those before it."""
        with redis_errors():
            head: Any = await self._redis.xrevrange(self._keys.stream(match_id), count=1)
        if not head:
            raise Refusal(Reason.MATCH_NOT_FOUND, f"there is no match {match_id}")
        if (event := _readable(head[0][1].get(b"event", b""))) is None:
            raise Refusal(Reason.DAMAGED_LOG, "its last event cannot be read")
        return event

    async def record_of(self, match_id: str) -> bytes | None:
        """The stream as a record, unverified, so that an audit can say what is wrong with it."""
        with redis_errors():
            entries: Any = await self._redis.xrange(self._keys.stream(match_id))
        if not entries:
            return None
        stored = [(fields.get(b"event", b""), fields.get(b"hash", b"")) for _, fields in entries]
        is_over = isinstance(_readable(stored[-1][0]), Ended)
        seed = None if is_over else entries[0][1].get(b"seed", b"").hex()
        seal = Seal(match_id, len(stored), stored[-1][1].hex(), seed)
        return b"".join([*(event_line(*entry) for entry in stored), seal_line(seal)])

    async def delete(self, match_id: str, last_hash: bytes) -> bool:
        with redis_errors():
            return bool(await self._delete([self._keys.stream(match_id)], [last_hash]))

    async def _scan(self, pattern: str) -> AsyncIterator[str]:
        with redis_errors():
            async for key in self._redis.scan_iter(f"tf:{{p*}}:{pattern}", count=KEYS_PER_SCAN):
                yield key.decode()


def _readable(event_json: bytes) -> Event | None:
    try:
        event: Event = decode_event(event_json)
    except ValueError:
        return None
    return event
