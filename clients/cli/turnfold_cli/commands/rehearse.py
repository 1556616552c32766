"""`turnfold rehearse`."""

from turnfold_cli.commands.shared_flags import archive_flag, json_flag, processes_flag, store_flags
from turnfold_cli.flags import command
from turnfold_cli.targets import Store


@command("rehearse")
@archive_flag
@processes_flag
@store_flags
@json_flag
def rehearse(archive: str, processes: int | None, store: Store, as_json: bool) -> int:
    """Replay every stored match under this build, and name each that differs."""
    from turnfold_cli.records.rehearsal import rehearse_store
    from turnfold_cli.store_access import redis_url

    with redis_url(store) as url:
        return rehearse_store(url, archive, processes, as_json)
