"""`turnfold rebuild`."""

import asyncio
from argparse import Namespace

from turnfold_cli.local_store import redis_url, report, upkeep_on
from turnfold_service.store.redis.connection import connected

MEANINGS = {
    "matches": "matches read",
    "jobs_restored": "missing jobs restored",
    "jobs_removed": "stale jobs removed",
}


def run(arguments: Namespace) -> int:
    with redis_url(arguments) as url:
        return asyncio.run(_rebuild(arguments, url))


async def _rebuild(arguments: Namespace, url: str) -> int:
    async with connected(url) as connection:
        upkeep = upkeep_on(connection)
        await upkeep.rebuild()
    return report(arguments, upkeep, MEANINGS)
