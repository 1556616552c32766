"""Which match is a match's rematch. Every player who asks is led to the same one."""

from turnfold_service.handlers.auth import Secrets
from turnfold_service.store.store import Store

# Each is read to find the next, so the last one stays.
MAX_CALLED_OFF = 20


async def find_rematch(store: Store, match_id: str) -> tuple[str, bool]:
    """Its ID, and whether it exists yet. One that is gone, or was called off, gives way."""
    found, called_off = Secrets(store.token_key, "rematch", match_id).match_id(), 0
    while True:
        if not await store.archive.has_tombstone(found):
            if not await store.log.exists(found):
                return found, False
            rematch = await store.log.load(found)
            if rematch.state is not None or not rematch.is_over or called_off == MAX_CALLED_OFF:
                return found, True
            called_off += 1
        found = Secrets(store.token_key, "in place of", found).match_id()
