"""Hints: each is a job until a worker answers, and is then kept by its position's hash."""

from turnfold_engine.match.match import Match
from turnfold_service.store.keys import Keys, job_name
from turnfold_service.store.notices import Notices
from turnfold_service.store.queues import Queues, hint_queue_of
from turnfold_service.store.redis.connection import Connection

HINT_KEPT_S = 600


class HintStore:
    def __init__(
        self, connection: Connection, keys: Keys, queues: Queues, notices: Notices
    ) -> None:
        self._connection = connection
        self._keys = keys
        self._queues = queues
        self._notices = notices

    async def request(self, match: Match) -> None:
        await self._queues.enqueue(match, hint_queue_of(match))

    async def withdraw(self, match: Match) -> None:
        await self._queues.discard(match.id, match.seq, hint_queue_of(match))

    async def is_requested(self, match: Match) -> bool:
        queue, job = (
            self._keys.of(match.id).jobs(hint_queue_of(match)),
            job_name(match.id, match.seq),
        )
        return await self._connection.call("ZSCORE", queue, job) is not None

    async def get(self, match: Match) -> bytes | None:
        stored: bytes | None = await self._connection.call("GET", self._key(match))
        return stored

    async def put(self, match: Match, hint: bytes) -> None:
        key, news = self._key(match), self._notices.for_old_servers(match.id)
        await self._connection.call("SET", key, hint, "EX", HINT_KEPT_S, notice=news)
        await self._notices.announce(match.id)
        await self.withdraw(match)

    def _key(self, match: Match) -> str:
        return self._keys.of(match.id).analysis(match.hash)
