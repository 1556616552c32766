"""`turnfold audit`."""

from collections.abc import Sequence
from pathlib import Path

from turnfold_cli.commands.shared_flags import (
    archive_flag,
    json_flag,
    key_flag,
    processes_flag,
    store_flags,
)
from turnfold_cli.flags import (
    command,
    flag,
    is_typed,
    positional,
    switch,
)
from turnfold_cli.targets import Store, path_or_bucket


@command("audit")
@positional(
    "paths", "PATH", "a record, a folder of them, or s3://BUCKET/PREFIX", path_or_bucket, "any"
)
@key_flag
@switch("--unverified", "pass a sound record that no trusted key has signed")
@flag("--receipt", "PATH", "a player's receipt, or a folder of them", Path)
@processes_flag
@store_flags
@archive_flag
@json_flag
def audit(
    paths: Sequence[Path | str],
    key: str | None,
    unverified: bool,
    receipt: Path | None,
    processes: int | None,
    store: Store,
    archive: str,
    as_json: bool,
) -> int:
    """Check that matches were played by the rules, and fairly dealt."""
    from turnfold_cli.output.errors import CommandError
    from turnfold_cli.records.audits import Auditor
    from turnfold_cli.records.files import UNREADABLE
    from turnfold_cli.records.trust import Trust
    from turnfold_common.errors import SetupError
    from turnfold_local.data_folder import data_folder
    from turnfold_service.auth.key_files import read_public_keys

    # A variable that names the usual store must not bar an audit of files.
    if paths and (is_typed("redis") or is_typed("archive")):
        raise CommandError("audit files or a store, not both at once", UNREADABLE)
    if not (paths or store.redis or store.data):
        raise CommandError("name records or folders, or a store with --redis or --data", UNREADABLE)
    try:
        named = read_public_keys(key) if key else []
        trust = Trust(named or data_folder(store.data).public_keys(), bool(named), unverified)
        auditor = Auditor(trust, receipt, processes, as_json)
        return auditor.audit_files(paths) if paths else auditor.audit_store(store, archive)
    except SetupError as error:
        raise CommandError(str(error), UNREADABLE) from None
