"""`turnfold audit`."""

import json
import os
from argparse import Namespace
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
from turnfold_cli.record_files import UNREADABLE, UNSOUND, files_in, read_file, read_receipts
from turnfold_common.errors import SetupError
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


AuditBatch = Callable[[Sequence[str]], list[tuple[str, Audit]]]


def run(arguments: Namespace) -> int:
    if arguments.paths and arguments.flags.given & {"redis", "data"}:
        raise CommandError("audit files or a store, not both at once", UNREADABLE)
    if not (arguments.paths or arguments.redis or arguments.data):
        raise CommandError("name records or folders, or a store with --redis or --data", UNREADABLE)
    try:
        keys = read_public_keys(arguments.key) if arguments.key else []
        receipts = read_receipts(arguments.receipt, keys) if arguments.receipt else []
        if arguments.paths:
            files = [str(file) for file in files_in(arguments.paths)]
            return _audit_all(arguments, partial(_audit_files, keys, receipts), files, receipts)
        from turnfold_cli.local_store import redis_url
        from turnfold_cli.stored_audits import audit_stored, stored_match_ids

        with redis_url(arguments) as url:
            auditor = partial(audit_stored, url, receipts)
            return _audit_all(arguments, auditor, stored_match_ids(url), receipts)
    except SetupError as error:
        raise CommandError(str(error), UNREADABLE) from None


def _audit_files(
    keys: Sequence[str], receipts: Sequence[Receipt], files: Sequence[str]
) -> list[tuple[str, Audit]]:
    def audited(file: str) -> Audit:
        try:
            return audit(installed_games(), read_file(Path(file)), keys, receipts)
        except CommandError as error:
            return Audit("unreadable", str(error))

    return [(file, audited(file)) for file in files]


def _audit_all(
    arguments: Namespace, auditor: AuditBatch, sources: Sequence[str], receipts: Sequence[Receipt]
) -> int:
    totals: Counter[str] = Counter()
    unused = {receipt.receipt.match_id for receipt in receipts}
    with progress("Records", len(sources), is_shown=len(sources) > BATCH) as advance:
        for source, found in _in_order(
            auditor, sources, arguments.processes or os.cpu_count() or 1
        ):
            warnings = caveats(
                found, is_stored=not arguments.paths, has_receipts=bool(arguments.receipt)
            )
            totals.update([found.verdict, *warnings])
            unused.discard(found.match_id)
            if arguments.json:
                print(json.dumps({"source": source, **asdict(found), "warnings": warnings}))
            elif len(sources) == 1:
                print(printable(in_full(source, found, warnings)))
            elif found.verdict != "sound" or any(seat.fallback_events for seat in found.seats):
                print(printable(in_brief(source, found)))
            advance()
    if len(sources) != 1 and not arguments.json:
        counted = ", ".join(f"{totals[verdict]} {verdict}" for verdict in STATUS if totals[verdict])
        print(f"{len(sources)} records: {counted or 'nothing to audit'}")
        for warning in (name for name in totals if name not in STATUS):
            print(f"Warning, for {totals[warning]} of them: {warning}")
    status = max((STATUS[verdict] for verdict in STATUS if totals[verdict]), default=0)
    if status == 0 and unused and not arguments.receipt.is_dir():
        message = f"the receipt is for match {min(unused)[:40]}, which no record here is of"
        raise CommandError(message, UNSOUND)
    return status


def _in_order(
    auditor: AuditBatch,
    sources: Sequence[str],
    processes: int,
) -> Iterable[tuple[str, Audit]]:
    """Only a few batches are under way at once, so memory does not grow with the records."""
    batches: Iterator[Sequence[str]] = (
        sources[n : n + BATCH] for n in range(0, len(sources), BATCH)
    )
    if processes == 1 or len(sources) <= BATCH:
        for batch in batches:
            yield from auditor(batch)
        return
    with process_pool(processes) as pool:
        under_way: deque[Future[list[tuple[str, Audit]]]] = deque()
        under_way.extend(pool.submit(auditor, batch) for batch in islice(batches, 2 * processes))
        while under_way:
            yield from under_way.popleft().result()
            under_way.extend(pool.submit(auditor, batch) for batch in islice(batches, 1))
