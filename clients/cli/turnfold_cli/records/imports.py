"""Audits the records that `turnfold import` is given, and stores those that pass."""

from collections.abc import Mapping, Sequence

from turnfold_cli.output.audit_report import in_brief
from turnfold_cli.output.errors import CommandError, complain
from turnfold_cli.records.admin import open_for_changes
from turnfold_cli.records.sources import Source
from turnfold_engine.records.audit import audit, audit_record
from turnfold_engine.records.json_lines import BadRecord
from turnfold_engine.records.record import Record, read_record
from turnfold_engine.rules.errors import RequestError
from turnfold_engine.rules.registry import installed_games
from turnfold_service.admin.imports import import_record
from turnfold_service.admin.report import Report

UNFINISHED = (
    "the match has not ended, and its record shows the seed, so whoever saw it knows every hidden "
    "card and every draw to come. With --unfinished it is played on, and marked as exposed"
)


async def run_import(
    url: str, files: Sequence[Source], keys: Sequence[str], *, takes_unfinished: bool
) -> Mapping[str, int]:
    report = Report(complain)
    async with open_for_changes(url) as store:
        for file in files:
            try:
                record = await _audited_record(file, keys)
            except CommandError as error:
                report.fail(str(error))
                continue
            if record.history[-1].is_over or takes_unfinished:
                await import_record(store, record, report)
            else:
                report.fail(f"{file}: {UNFINISHED}")
    return report.counts


async def _audited_record(file: Source, keys: Sequence[str]) -> Record:
    games, data = installed_games(), await file.read()
    try:
        record = read_record(games, data)
    except (BadRecord, RequestError):
        # Only a bad record is read again, for the audit's words on it.
        raise CommandError(in_brief(str(file), audit(games, data, keys))) from None
    if (found := audit_record(record, keys)).verdict == "unsound":
        raise CommandError(in_brief(str(file), found))
    return record
