"""Reads a backup through, and checks each match's chain of hashes. That needs no game's rules."""

from pathlib import Path

from turnfold_engine.match import fairness
from turnfold_service.admin.report import Report
from turnfold_service.archive.archive import entries_in, stub_in
from turnfold_service.backup.file import StoredMatch, read_entries
from turnfold_service.errors import DamagedLog
from turnfold_service.log.reader import Entries, fields_of


def check_backup(path: Path, report: Report) -> None:
    """Count the matches and name each damaged one. Raise SetupError if the file is damaged."""
    for match in read_entries(path):
        if isinstance(match, StoredMatch) and is_served(match):
            with report.attempting(match.id):
                _check_chain(events_of(match))
                report.counts["matches"] += 1
                report.counts["archived"] += not match.events


def is_served(match: StoredMatch) -> bool:
    return bool(match.events or stub_in(match.left))


def events_of(match: StoredMatch) -> Entries:
    """Return the match's events, from its stream or its record, or none if it has neither."""
    if match.record and (stub := stub_in(match.left)):
        return entries_in(match.id, match.record, stub.hash)
    return list(map(fields_of, match.events))


def _check_chain(events: Entries) -> None:
    salt = fairness.salt_of(events[0].get(b"seed", b"")) if events else b""
    last_hash = fairness.HASH_BEFORE_FIRST_EVENT
    for seq, fields in enumerate(events, 1):
        last_hash = fairness.event_hash(salt, last_hash, fields.get(b"event", b""))
        if last_hash != fields.get(b"hash"):
            raise DamagedLog(f"event {seq} was damaged in the store, and is kept as it was")
