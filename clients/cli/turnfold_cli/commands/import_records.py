"""`turnfold import`."""

from collections.abc import Sequence
from pathlib import Path

from turnfold_cli.commands.shared_flags import (
    json_flag,
    key_flag,
    store_flags,
)
from turnfold_cli.flags import (
    command,
    positional,
    switch,
)
from turnfold_cli.targets import Store, path_or_bucket

MEANINGS = {"imported": "imported", "present": "stored before"}


@command("import")
@positional(
    "paths", "PATH", "a record, a folder of them, or s3://BUCKET/PREFIX", path_or_bucket, "some"
)
@key_flag
@switch("--unverified", "without --key, take records that no trusted key has signed")
@switch("--unfinished", "take matches that have not ended, and mark that their seeds are exposed")
@store_flags
@json_flag
def import_records(
    paths: Sequence[Path | str],
    key: str | None,
    unverified: bool,
    unfinished: bool,
    store: Store,
    as_json: bool,
) -> int:
    """Bring records back into Redis."""
    import asyncio

    from turnfold_cli.output.errors import CommandError
    from turnfold_cli.records.admin import print_counts
    from turnfold_cli.records.imports import run_import
    from turnfold_cli.records.sources import find_records
    from turnfold_cli.store_access import redis_url
    from turnfold_local.data_folder import data_folder
    from turnfold_service.auth.key_files import read_public_keys

    files = find_records(paths).records
    keys = read_public_keys(key) if key else []
    if not (keys or unverified):
        keys = [] if store.redis else data_folder(store.data).public_keys()
        if not keys:
            raise CommandError(
                "the service signs whatever it stores, so name the keys that you trust with --key, "
                "or vouch for these records yourself with --unverified"
            )
    with redis_url(store, may_create=True) as url:
        counts = asyncio.run(run_import(url, files, keys, takes_unfinished=unfinished))
    return print_counts(counts, MEANINGS, as_json)
