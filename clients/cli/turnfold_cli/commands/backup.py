"""`turnfold backup` and `turnfold restore`."""

from pathlib import Path

from turnfold_cli.commands.shared_flags import archive_flag, json_flag, store_flags
from turnfold_cli.flags import command, flag, is_typed, positional, switch
from turnfold_cli.targets import Store
from turnfold_common.parsers import number


@command("backup")
@positional("folder", "FOLDER", "a new folder for the backup", Path)
@archive_flag
@switch("--without-archive", "leave out the archive's records, if you back those up otherwise")
@store_flags
@json_flag
def backup(folder: Path, archive: str, without_archive: bool, store: Store, as_json: bool) -> int:
    """Copy a store while it runs, and check the copy."""
    from turnfold_cli.records.admin import print_counts
    from turnfold_cli.records.backups import run_backup

    counts = run_backup(
        store, folder := folder.expanduser(), archive, with_archive=not without_archive
    )
    meanings = {
        "matches": f"matches backed up to {folder}, and checked",
        "archived": "of them are archived" + ", and their records left out" * without_archive,
    }
    return print_counts(counts, meanings, as_json)


@command("restore")
@positional("folder", "FOLDER", "what `turnfold backup` wrote", Path)
@flag("--archive", "DIR|URL", "put the archived matches here (default: into Redis)", default="")
@flag("--partitions", "N", "(default: the backup's, and on a cluster 256 or more)", number(1, 1024))
@store_flags
@json_flag
def restore(folder: Path, archive: str, partitions: int | None, store: Store, as_json: bool) -> int:
    """Make a store from a backup, in an empty Redis or a new data folder."""
    from turnfold_cli.output.errors import printable
    from turnfold_cli.records.admin import print_counts
    from turnfold_cli.records.backups import run_restore

    # In a server's shell the variable names the live archive, which a rehearsal must leave alone.
    archive = archive if is_typed("archive") else ""
    counts = run_restore(store, folder := folder.expanduser(), archive, partitions)
    meanings = {"matches": "matches restored, and checked", "archived": "of them are archived"}
    status = print_counts(counts, meanings, as_json)
    if not as_json:
        if store.redis and (key := folder / "signing-key.pem").exists():
            print(printable(f"Give the servers --signing-key {key}, and the tokens beside it."))
        print("Servers or an archive that knew the old store wait for `turnfold accept-store`.")
        print("Run again each `turnfold erase` and `turnfold delete` since the backup began.")
    return status
