"""Audits matches straight from a store. Apart, so that auditing files need not import Redis."""

import asyncio
from collections.abc import Sequence

from turnfold_engine.records.audit import Audit, audit
from turnfold_engine.records.signatures import Receipt
from turnfold_engine.rules.registry import installed_games
from turnfold_service.store.store import open_store


def stored_match_ids(url: str) -> list[str]:
    async def scan() -> list[str]:
        async with open_store(url, installed_games()) as store:
            return sorted({match_id async for match_id in store.inventory.match_ids()})

    return asyncio.run(scan())


def audit_stored(
    url: str, receipts: Sequence[Receipt], match_ids: Sequence[str]
) -> list[tuple[str, Audit]]:
    async def read() -> list[tuple[str, Audit]]:
        async with open_store(url, installed_games()) as store:
            return [
                (match_id, audit(installed_games(), record, receipts=receipts))
                for match_id in match_ids
                # One that has been archived since the scan is no longer ours to audit.
                if (record := await store.inventory.record_of(match_id))
            ]

    return asyncio.run(read())
