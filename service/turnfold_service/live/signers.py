"""Tells the store which keys this server publishes, so that `archive` signs with no other."""

import asyncio
from contextlib import suppress

from turnfold_engine.records.signatures import public_key_of
from turnfold_service.errors import StoreError
from turnfold_service.settings import Settings
from turnfold_service.store.store import Store

# Again and again, since Redis may be full at the start, or lose its data.
REGISTER_EVERY_S = 30


class Signers:
    def __init__(self, store: Store, settings: Settings) -> None:
        self._store = store
        self.current = public_key_of(settings.signing_key) if settings.signing_key else ""
        self.published = list(filter(None, dict.fromkeys([self.current, *settings.retired_keys])))

    async def register(self) -> None:
        with suppress(StoreError):
            await self._store.add_signers(self.published)

    async def keep_registering(self) -> None:
        while True:
            await asyncio.sleep(REGISTER_EVERY_S)
            await self.register()
