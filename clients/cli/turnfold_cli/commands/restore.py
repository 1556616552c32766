"""`turnfold import`."""

import asyncio
from argparse import Namespace
from pathlib import Path

from turnfold_cli.environment import data_folder
from turnfold_cli.local_store import complain, redis_url, report, upkeep_on
from turnfold_cli.output.audit_report import in_brief
from turnfold_cli.output.errors import CommandError
from turnfold_cli.record_files import files_in, read_file
from turnfold_engine.match.match import Match
from turnfold_engine.records.audit import audit, audit_record
from turnfold_engine.records.json_lines import BadRecord
from turnfold_engine.records.record import read_record
from turnfold_engine.rules.errors import RequestError
from turnfold_engine.rules.registry import installed_games
from turnfold_service.admin.key_files import read_public_keys
from turnfold_service.store.redis.connection import connected


def run(arguments: Namespace) -> int:
    files = list(files_in(arguments.paths))
    keys = read_public_keys(arguments.key) if arguments.key else []
    if not (keys or arguments.unverified):
        keys = [] if arguments.redis else data_folder(arguments).public_keys()
        if not keys:
            raise CommandError(
                "the service signs whatever it stores, so name the keys that you trust with --key, "
                "or vouch for these records yourself with --unverified"
            )
    with redis_url(arguments, may_create=True) as url:
        return asyncio.run(_restore(arguments, url, files, keys))


async def _restore(arguments: Namespace, url: str, files: list[Path], keys: list[str]) -> int:
    async with connected(url) as connection:
        upkeep = upkeep_on(connection)
        for file in files:
            try:
                history = _audited_history(file, keys)
            except CommandError as error:
                complain(str(error))
                upkeep.counts["failed"] += 1
            else:
                await upkeep.restore(history)
    return report(arguments, upkeep, {"imported": "imported", "present": "stored before"})


def _audited_history(file: Path, keys: list[str]) -> list[Match]:
    games, data = installed_games(), read_file(file)
    try:
        record = read_record(games, data)
    except (BadRecord, RequestError):
        # Only a bad record is read again, for the audit's words on it.
        raise CommandError(in_brief(str(file), audit(games, data, keys))) from None
    if (found := audit_record(record, keys)).verdict == "unsound":
        raise CommandError(in_brief(str(file), found))
    return record.history
