"""Audits many records, on several processes, and prints what it finds."""

import gc
import json
import os
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import asdict
from functools import partial
from itertools import islice
from pathlib import Path

from turnfold_cli.output.audit_report import caveats, in_brief, in_full
from turnfold_cli.output.errors import CommandError, printable
from turnfold_cli.output.progress import progress
from turnfold_cli.records.files import UNREADABLE, UNSOUND, files_in, read_file, read_receipts
from turnfold_cli.targets import Store
from turnfold_common.processes import process_pool
from turnfold_engine.records.audit import Audit, audit
from turnfold_engine.records.signatures import Receipt
from turnfold_engine.rules.registry import installed_games
from turnfold_service.admin.key_files import read_public_keys

STATUS = {
    "sound": 0,
    "unfinished": UNSOUND,
    "unfair": UNSOUND,
    "unsound": UNSOUND,
    "unreadable": UNREADABLE,
}
# Fewer than this many records are audited sooner than another process starts.
BATCH = 64
ALLOCATIONS_PER_COLLECTION = 20_000


AuditBatch = Callable[[Sequence[str]], list[tuple[str, Audit]]]


class Auditor:
    """Each of its audits returns the exit status."""

    def __init__(
        self, key: str | None, receipt: Path | None, processes: int | None, as_json: bool
    ) -> None:
        self._keys = read_public_keys(key) if key else []
        self._receipt_path = receipt
        self._receipts = read_receipts(receipt, self._keys) if receipt else []
        self._processes = processes or os.cpu_count() or 1
        self._as_json = as_json

    def audit_files(self, paths: Sequence[Path]) -> int:
        files = [str(file) for file in files_in(paths)]
        audit_batch = partial(_audit_files, self._keys, self._receipts)
        return self._audit_all(audit_batch, files, is_stored=False)

    def audit_store(self, store: Store) -> int:
        # Imported here, so that an audit of files need not import Redis.
        from turnfold_cli.records.stored_audits import audit_stored, stored_match_ids
        from turnfold_cli.store_access import redis_url

        with redis_url(store) as url:
            audit_batch = partial(audit_stored, url, self._receipts)
            return self._audit_all(audit_batch, stored_match_ids(url), is_stored=True)

    def _audit_all(
        self, audit_batch: AuditBatch, sources: Sequence[str], *, is_stored: bool
    ) -> int:
        totals: Counter[str] = Counter()
        unused = {receipt.receipt.match_id for receipt in self._receipts}
        with progress("Records", len(sources), is_shown=len(sources) > BATCH) as advance:
            for source, found in _in_order(audit_batch, sources, self._processes):
                warnings = caveats(
                    found, is_stored=is_stored, has_receipts=bool(self._receipt_path)
                )
                totals.update([found.verdict, *warnings])
                unused.discard(found.match_id)
                self._print(source, found, warnings, is_alone=len(sources) == 1)
                advance()
        if len(sources) != 1 and not self._as_json:
            _print_totals(len(sources), totals)
        status = max((STATUS[verdict] for verdict in STATUS if totals[verdict]), default=0)
        if status == 0 and unused and self._receipt_path and not self._receipt_path.is_dir():
            message = f"the receipt is for match {min(unused)[:40]}, which no record here is of"
            raise CommandError(message, UNSOUND)
        return status

    def _print(self, source: str, found: Audit, warnings: Sequence[str], *, is_alone: bool) -> None:
        if self._as_json:
            print(json.dumps({"source": source, **asdict(found), "warnings": warnings}))
        elif is_alone:
            print(printable(in_full(source, found, warnings)))
        elif found.verdict != "sound" or any(seat.fallback_events for seat in found.seats):
            print(printable(in_brief(source, found)))


def _print_totals(records: int, totals: Counter[str]) -> None:
    counted = ", ".join(f"{totals[verdict]} {verdict}" for verdict in STATUS if totals[verdict])
    print(f"{records} records: {counted or 'nothing to audit'}")
    for warning in (name for name in totals if name not in STATUS):
        print(f"Warning, for {totals[warning]} of them: {warning}")


def _audit_files(
    keys: Sequence[str], receipts: Sequence[Receipt], files: Sequence[str]
) -> list[tuple[str, Audit]]:
    def audited(file: str) -> Audit:
        try:
            return audit(installed_games(), read_file(Path(file)), keys, receipts)
        except CommandError as error:
            return Audit("unreadable", str(error))

    # At Python's threshold, searching each record's positions for cycles is a tenth of the work.
    gc.set_threshold(ALLOCATIONS_PER_COLLECTION)
    return [(file, audited(file)) for file in files]


def _in_order(
    audit_batch: AuditBatch, sources: Sequence[str], processes: int
) -> Iterable[tuple[str, Audit]]:
    """Only a few batches are under way at once, so memory does not grow with the records."""
    batches: Iterator[Sequence[str]] = (
        sources[n : n + BATCH] for n in range(0, len(sources), BATCH)
    )
    if processes == 1 or len(sources) <= BATCH:
        for batch in batches:
            yield from audit_batch(batch)
        return
    with process_pool(processes) as pool:
        under_way: deque[Future[list[tuple[str, Audit]]]] = deque()
        under_way.extend(
            pool.submit(audit_batch, batch) for batch in islice(batches, 2 * processes)
        )
        while under_way:
            yield from under_way.popleft().result()
            under_way.extend(pool.submit(audit_batch, batch) for batch in islice(batches, 1))
