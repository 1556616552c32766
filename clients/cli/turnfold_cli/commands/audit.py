"""`turnfold audit`."""

from collections.abc import Sequence
from pathlib import Path

from turnfold_cli.commands.shared_flags import (
    json_flag,
    key_flag,
    store_flags,
)
from turnfold_cli.flags import (
    command,
    flag,
    is_typed,
    positional,
)
from turnfold_cli.targets import Store
from turnfold_common.parsers import number


@command("audit")
@positional("paths", "PATH", "a record, or a folder of them", Path, "any")
@key_flag
@flag("--receipt", "PATH", "a player's receipt, or a folder of them", Path)
@flag("--processes", "N", "records at once (default: one for each core)", number(1, 1024))
@store_flags
@json_flag
def audit(
    paths: Sequence[Path],
    key: str | None,
    receipt: Path | None,
    processes: int | None,
    store: Store,
    as_json: bool,
) -> int:
    """Check that matches were played by the rules, and fairly dealt."""
    from turnfold_cli.output.errors import CommandError
    from turnfold_cli.records.audits import Auditor
    from turnfold_cli.records.files import UNREADABLE
    from turnfold_common.errors import SetupError

    # A variable that names the usual store must not bar an audit of files.
    if paths and (is_typed("redis") or is_typed("data")):
        raise CommandError("audit files or a store, not both at once", UNREADABLE)
    if not (paths or store.redis or store.data):
        raise CommandError("name records or folders, or a store with --redis or --data", UNREADABLE)
    try:
        auditor = Auditor(key, receipt, processes, as_json)
        return auditor.audit_files(paths) if paths else auditor.audit_store(store)
    except SetupError as error:
        raise CommandError(str(error), UNREADABLE) from None
