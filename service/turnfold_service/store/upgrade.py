"""Tells whether servers of the first release are or were about.

They write no outbox, offer no jobs, and know only one channel for all notices.
"""

from turnfold_service.store.keys import (
    ALL_ANNOUNCED,
    ANNOUNCER,
    META,
    PRESENCE_CHANNEL,
    WAKE_CHANNEL,
)
from turnfold_service.store.redis.connection import Connection, Request
from turnfold_service.store.redis.scripts import Script

LEASE = Script("lease")
LEASE_MS = 10_000


class UpgradeState:
    def __init__(self, connection: Connection, origin: str) -> None:
        self._connection = connection
        self._origin = origin
        self.has_old_servers = True
        """Until a look shows otherwise."""

    async def look_for_old_servers(self) -> None:
        # Every server subscribes at the node that has this key.
        command = "PUBSUB", "NUMSUB", WAKE_CHANNEL, PRESENCE_CHANNEL
        _, all_servers, _, new_servers = await self._connection.send(Request(META, command))
        self.has_old_servers = all_servers > new_servers

    async def is_all_announced(self) -> bool:
        """Whether the outboxes have been told of every head that such a server wrote."""
        return bool(await self._connection.call("EXISTS", ALL_ANNOUNCED))

    async def set_all_announced(self, is_so: bool) -> None:
        await (
            self._connection.call("SET", ALL_ANNOUNCED, "")
            if is_so
            else self._connection.call("DEL", ALL_ANNOUNCED)
        )

    async def hold_lease(self) -> bool:
        """Whether this server is the one to announce them."""
        return bool(await self._connection.run(LEASE, [ANNOUNCER], (self._origin, LEASE_MS)))
