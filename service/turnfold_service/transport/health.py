"""Whether this server should be sent calls: Redis takes writes, and it is not draining."""

import asyncio
import logging
from contextlib import suppress

from grpc_health.v1 import health, health_pb2

from turnfold_service.errors import StoreError
from turnfold_service.store.store import Store

CHECK_EVERY_S = 1.0
ANSWER_WITHIN_S = 3.0

logger = logging.getLogger(__name__)


class Health:
    def __init__(self, store: Store, service_names: list[str]) -> None:
        self._store = store
        self._names = ["", *service_names]
        self.servicer = health.aio.HealthServicer()
        self.is_store_up = True
        self.is_draining = False
        self.is_store_replaced = asyncio.Event()
        """Once set, this server's tokens and digests are another store's, and it must stop."""

    async def publish(self) -> None:
        status = health_pb2.HealthCheckResponse
        for name in self._names:
            await self.servicer.set(
                name, status.SERVING if self.is_store_up else status.NOT_SERVING
            )

    async def follow_store(self) -> None:
        """Each check also looks the primaries up, so an idle server too learns of a failover."""
        while True:
            await asyncio.sleep(CHECK_EVERY_S)
            try:
                is_up = await asyncio.wait_for(self._check_store(), ANSWER_WITHIN_S)
            except TimeoutError:
                is_up = False
            if is_up != self.is_store_up:
                self.is_store_up = is_up
                logger.warning("Redis is back" if is_up else "Redis is away")
                await self.publish()

    async def _check_store(self) -> bool:
        if not await self._store.is_up():
            return False
        # On a cluster, that one key's primary may be down while the others serve.
        with suppress(StoreError, TimeoutError):
            if await asyncio.wait_for(self._store.is_replaced(), CHECK_EVERY_S):
                self.is_store_replaced.set()
        return not self.is_store_replaced.is_set()

    async def drain(self) -> None:
        self.is_draining = True
        await self.servicer.enter_graceful_shutdown()
