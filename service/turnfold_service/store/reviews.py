"""The decisions of a match that have been reviewed, each kept by its move's seq."""

from turnfold_service.store.keys import Keys
from turnfold_service.store.notices import Notices
from turnfold_service.store.redis.connection import Connection, command_request

# From when it was last asked for. Or reviews would fill a Redis whose matches are all archived.
REVIEW_KEPT_S = 30 * 24 * 3600


class ReviewStore:
    def __init__(self, connection: Connection, keys: Keys, notices: Notices) -> None:
        self._connection = connection
        self._keys = keys
        self._notices = notices

    async def renew(self, match_id: str) -> None:
        await self._connection.call("EXPIRE", self._key(match_id), REVIEW_KEPT_S)

    async def get(self, match_id: str, seq: int) -> bytes | None:
        stored: bytes | None = await self._connection.call("HGET", self._key(match_id), seq)
        return stored

    async def put(self, match_id: str, seq: int, review: bytes) -> None:
        """The first answer stands."""
        key = self._key(match_id)
        await self._connection.send_all(
            [
                command_request("HSETNX", key, seq, review),
                command_request("EXPIRE", key, REVIEW_KEPT_S),
            ]
        )
        await self._notices.announce(match_id)

    def _key(self, match_id: str) -> str:
        return self._keys.of(match_id).review(match_id)
