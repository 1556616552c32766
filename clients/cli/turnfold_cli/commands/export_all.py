"""`turnfold export-all`."""

from importlib.util import find_spec
from pathlib import Path

from turnfold_cli.commands.shared_flags import (
    archive_flag,
    json_flag,
    processes_flag,
    signing_key_flag,
    store_flags,
)
from turnfold_cli.flags import command, flag, positional, switch
from turnfold_cli.targets import Store
from turnfold_common import parsers


@command("export-all")
@positional("folder", "FOLDER", "a new folder for the tables", Path)
@flag(
    "--since",
    "DATE",
    "only those that ended since this ISO date or time, in UTC unless it has an offset",
    parsers.time_ms,
    parameter="since_ms",
)
@switch("--records", "also write each match's record, with no names")
@signing_key_flag
@archive_flag
@processes_flag
@store_flags
@json_flag
def export_all(
    folder: Path,
    since_ms: int | None,
    records: bool,
    signing_key_file: Path | None,
    archive: str,
    processes: int | None,
    store: Store,
    as_json: bool,
) -> int:
    """Write the finished matches as Parquet tables, and leave them in place."""
    from turnfold_cli.output.errors import CommandError, complain
    from turnfold_cli.records.admin import print_counts
    from turnfold_cli.store_access import redis_url, signing_key

    if not find_spec("pyarrow"):
        raise CommandError("Parquet tables need the extra parquet: pip install pyarrow")
    from turnfold_cli.records import bulk_export

    key = signing_key(store, signing_key_file, may_make=False) if records else None
    if records and key is None:
        complain("warning: with no --signing-key, the records will not be signed")
    with redis_url(store) as url:
        export = bulk_export.Export(url, archive, records, key.private_bytes_raw() if key else None)
        counts = bulk_export.export_all(
            export, folder := folder.expanduser(), since_ms or 0, processes
        )
    return print_counts(
        counts, {"matches": f"matches exported to {folder}", "moves": "moves"}, as_json
    )
