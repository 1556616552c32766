"""Whether this server should be sent calls: Redis answers, and it is not draining."""

import asyncio
import logging

from grpc_health.v1 import health, health_pb2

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
                is_up = await asyncio.wait_for(self._store.is_up(), ANSWER_WITHIN_S)
            except TimeoutError:
                is_up = False
            if is_up != self.is_store_up:
                self.is_store_up = is_up
                logger.warning("Redis is back" if is_up else "Redis is away")
                await self.publish()

    async def drain(self) -> None:
        self.is_draining = True
        await self.servicer.enter_graceful_shutdown()
