"""`turnfold archive`."""

import asyncio
from argparse import Namespace

from turnfold_cli.environment import signing_key
from turnfold_cli.local_store import complain, redis_url, report, upkeep_on
from turnfold_cli.output.errors import CommandError
from turnfold_common.files import sync
from turnfold_service.store.redis.connection import connected


def run(arguments: Namespace) -> int:
    with redis_url(arguments) as url:
        try:
            arguments.folder.mkdir(parents=True, exist_ok=True)
            sync(arguments.folder.resolve().parent)
            return asyncio.run(_archive(arguments, url))
        except OSError as error:
            raise CommandError(f"cannot use {error.filename}: {error.strerror}") from None


async def _archive(arguments: Namespace, url: str) -> int:
    key = signing_key(arguments)
    if key is None:
        complain("warning: with no --signing-key, the records will not be signed")
    async with connected(url) as connection:
        upkeep = upkeep_on(connection)
        await upkeep.archive(arguments.folder, arguments.min_age_s * 1000, key)
    meanings = {
        "archived": f"archived to {arguments.folder}",
        "too_recent": f"kept, as they ended under {arguments.min_age_s} s ago (see --min-age-s)",
        "unfinished": "kept, as they are unfinished",
    }
    return report(arguments, upkeep, meanings)
