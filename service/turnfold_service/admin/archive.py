"""Moves finished matches from Redis to record files."""

from pathlib import Path

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from turnfold_common.files import sync, write_atomically
from turnfold_engine.match.events import Ended
from turnfold_engine.records.audit import audit
from turnfold_engine.records.record import record_lines
from turnfold_engine.records.signatures import public_key_of
from turnfold_service.admin.report import Report
from turnfold_service.clock import now_ms
from turnfold_service.errors import DamagedLog
from turnfold_service.store.store import Store


async def archive(
    store: Store, folder: Path, min_age_ms: int, key: Ed25519PrivateKey | None, report: Report
) -> None:
    async for match_id in store.inventory.match_ids():
        with report.attempting(match_id):
            last = await store.inventory.last_event(match_id)
            if not isinstance(last, Ended):
                report.counts["unfinished"] += 1
            elif now_ms() - last.time_ms < min_age_ms:
                report.counts["too_recent"] += 1
            else:
                report.counts["archived"] += await _archive_one(store, match_id, folder, key)


async def _archive_one(
    store: Store, match_id: str, folder: Path, key: Ed25519PrivateKey | None
) -> bool:
    history = [match async for match in store.log.read(match_id)]
    last_hash, file = history[-1].hash, folder / f"{match_id}.jsonl"

    def problem_with(file: Path) -> str:
        found = audit(store.games, file.read_bytes(), [public_key_of(key)] if key else [])
        is_this_match = found.verdict in ("sound", "unfair") and found.hash == last_hash.hex()
        return "" if is_this_match else found.problem or "it is of another match"

    # An earlier run may have been killed before it could delete. Any other file is kept.
    if file.exists() and problem_with(file):
        signer = f"-{public_key_of(key)[:8]}" if key else ""
        file = folder / f"{match_id}-{last_hash.hex()[:8]}{signer}.jsonl"
    if file.exists():
        sync(file)
        sync(folder)
    else:
        write_atomically(file, b"".join(record_lines(history, key)))
    if problem := problem_with(file):
        raise DamagedLog(f"{file} fails its audit: {problem}")
    return await store.archive.retire(history[-1], needs_stub=False)
