"""Audits many records, on several processes, and prints what it finds."""

import asyncio
import gc
import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path

from turnfold_cli.output.audit_report import caveats, in_brief, in_full
from turnfold_cli.output.errors import CommandError, complain, printable
from turnfold_cli.records.batches import in_batches
from turnfold_cli.records.files import UNREADABLE, UNSOUND
from turnfold_cli.records.forks import Finding, with_forks_marked
from turnfold_cli.records.sources import Source, find_records
from turnfold_cli.records.trust import Trust, read_receipts
from turnfold_cli.targets import Store
from turnfold_engine.records.audit import Audit
from turnfold_engine.records.signatures import Receipt

STATUS = {
    "sound": 0,
    "unverified": UNSOUND,
    "unfinished": UNSOUND,
    "unfair": UNSOUND,
    "unsound": UNSOUND,
    "missing": UNSOUND,
    "unreadable": UNREADABLE,
}
ALLOCATIONS_PER_COLLECTION = 20_000


class Auditor:
    """Runs one audit, of files or of a store, and returns the exit status."""

    def __init__(
        self, trust: Trust, receipt: Path | None, processes: int | None, as_json: bool
    ) -> None:
        self._trust = trust
        self._receipt_path = receipt
        self._processes = processes
        self._as_json = as_json
        self._totals = Counter[str]()

    def audit_files(self, places: Sequence[Path | str]) -> int:
        receipts, sources = self._receipts(self._trust), find_records(places)
        audit_batch = partial(_audit_sources, self._trust, list(receipts.values()))
        findings = with_forks_marked(in_batches(audit_batch, sources.records, self._processes))
        is_alone = len(sources.records) == 1
        unused = self._print_all(findings, receipts, is_stored=False, is_alone=is_alone)
        if sources.is_one_file and self._receipt_path and self._receipt_path.is_dir():
            # A player's folder has a receipt for every match that they have played.
            for file, receipt in unused.items():
                match_id = receipt.receipt.match_id[:40]
                complain(f"passed over the receipt {file}, which is for match {match_id}")
            unused = {}
        return self._conclude(unused, sources.passed_over, is_alone=is_alone)

    def audit_store(self, store: Store, archive: str) -> int:
        # Imported here, so that an audit of files need not import Redis.
        from turnfold_cli.records.stored_audits import audit_stored, survey
        from turnfold_cli.store_access import redis_url

        with redis_url(store) as url:
            match_ids, stored = asyncio.run(survey(url, archive, self._trust))
            receipts = self._receipts(stored.trust)
            audit_batch = partial(audit_stored, stored, list(receipts.values()))
            findings = in_batches(audit_batch, match_ids, self._processes)
            is_alone = len(match_ids) == 1
            unused = self._print_all(findings, receipts, is_stored=True, is_alone=is_alone)
        return self._conclude(unused, 0, is_alone=is_alone)

    def _receipts(self, trust: Trust) -> dict[Path, Receipt]:
        return read_receipts(self._receipt_path, trust) if self._receipt_path else {}

    def _print_all(
        self,
        findings: Iterable[Finding],
        receipts: Mapping[Path, Receipt],
        *,
        is_stored: bool,
        is_alone: bool,
    ) -> dict[Path, Receipt]:
        """Return the receipts for whose matches there was no record."""
        unseen = {receipt.receipt.match_id for receipt in receipts.values()}
        for source, found in findings:
            warnings = caveats(found, is_stored=is_stored, has_receipts=bool(self._receipt_path))
            unseen.discard(found.match_id)
            self._print(source, found, warnings, is_alone=is_alone)
        return {file: one for file, one in receipts.items() if one.receipt.match_id in unseen}

    def _print(self, source: str, found: Audit, warnings: Sequence[str], *, is_alone: bool) -> None:
        self._totals.update([found.verdict, *warnings])
        if self._as_json:
            facts = asdict(replace(found, hashes=()))
            del facts["hashes"]
            print(json.dumps({"source": source, **facts, "warnings": warnings}))
        elif is_alone:
            print(printable(in_full(source, found, warnings)))
        elif found.verdict != "sound" or any(seat.fallback_events for seat in found.seats):
            print(printable(in_brief(source, found)))

    def _conclude(self, unused: Mapping[Path, Receipt], passed_over: int, *, is_alone: bool) -> int:
        for file, receipt in unused.items():
            match_id = receipt.receipt.match_id[:40]
            problem = f"the receipt is for match {match_id}, which no record here is of"
            self._print(str(file), Audit("missing", problem, match_id=match_id), [], is_alone=False)
        if not self._as_json and (passed_over or not is_alone):
            _print_totals(self._totals, passed_over)
        return max((STATUS[verdict] for verdict in STATUS if self._totals[verdict]), default=0)


def _print_totals(totals: Counter[str], passed_over: int) -> None:
    counts = {verdict: totals[verdict] for verdict in STATUS if totals[verdict]}
    counted = ", ".join(f"{count} {verdict}" for verdict, count in counts.items())
    others = f"; other files passed over: {passed_over}" if passed_over else ""
    print(f"{sum(counts.values())} records: {counted or 'nothing to audit'}{others}")
    for warning in (name for name in totals if name not in STATUS):
        print(f"Warning, for {totals[warning]} of them: {warning}")


def _audit_sources(
    trust: Trust, receipts: Sequence[Receipt], sources: Sequence[Source]
) -> list[Finding]:
    async def audited(source: Source) -> Audit:
        try:
            return trust.judge(await source.read(), receipts)
        except CommandError as error:
            return Audit("unreadable", str(error))

    async def audit_each() -> list[Finding]:
        return [(str(source), await audited(source)) for source in sources]

    # At Python's threshold, searching each record's positions for cycles is a tenth of the work.
    gc.set_threshold(ALLOCATIONS_PER_COLLECTION)
    return asyncio.run(audit_each())
