"""`turnfold rebuild`."""

from turnfold_cli.commands.shared_flags import (
    json_flag,
    store_flags,
)
from turnfold_cli.flags import (
    command,
)
from turnfold_cli.targets import Store

MEANINGS = {
    "matches": "matches read",
    "jobs_restored": "missing jobs restored",
    "jobs_removed": "stale jobs removed",
}


@command("rebuild")
@store_flags
@json_flag
def rebuild(store: Store, as_json: bool) -> int:
    """Restore all else in Redis from the streams."""
    import asyncio

    from turnfold_cli.records import admin
    from turnfold_cli.store_access import redis_url

    with redis_url(store) as url:
        counts = asyncio.run(admin.run_rebuild(url))
    return admin.print_counts(counts, MEANINGS, as_json)
