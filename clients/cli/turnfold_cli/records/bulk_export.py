"""Writes a store's finished matches as Parquet tables and as records, and changes nothing."""

import asyncio
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from pyarrow.parquet import ParquetWriter

from turnfold.v1.match_pb2 import MATCH_STATUS_FINISHED
from turnfold_cli.output.errors import complain
from turnfold_cli.records.admin import Counts
from turnfold_cli.records.batches import in_batches
from turnfold_cli.records.new_folder import check_is_new, draft_of
from turnfold_cli.records.table_rows import Rows, rows_of
from turnfold_engine.records.record import record_lines
from turnfold_engine.rules.errors import RequestError
from turnfold_engine.rules.registry import installed_games
from turnfold_service.archive.archive import record_name
from turnfold_service.errors import MatchNotFound, StoreError
from turnfold_service.feed.listings import summary_in
from turnfold_service.storage import Storage, open_storage

TEXT, NUMBER, FLAG, TIME = pa.string(), pa.int64(), pa.bool_(), pa.timestamp("ms", "UTC")
SCHEMAS = {
    "matches": pa.schema(
        {
            "match_id": TEXT,
            "game": TEXT,
            "rules_version": NUMBER,
            "options": pa.map_(TEXT, TEXT),
            "component_set": TEXT,
            "labels": pa.map_(TEXT, TEXT),
            "private": FLAG,
            "seats": NUMBER,
            "moves": NUMBER,
            "created_at": TIME,
            "started_at": TIME,
            "ended_at": TIME,
            "end_reason": TEXT,
        }
    ),
    "seats": pa.schema(
        {
            "match_id": TEXT,
            "seat": NUMBER,
            "player": TEXT,
            "ai": TEXT,
            "score": NUMBER,
            "won": FLAG,
            "forfeited": FLAG,
        }
    ),
    "moves": pa.schema(
        {
            "match_id": TEXT,
            "seq": NUMBER,
            "seat": NUMBER,
            "move": TEXT,
            "verb": TEXT,
            "chosen_by": TEXT,
            "played_at": TIME,
            "wait_ms": NUMBER,
            "draws": pa.list_(TEXT),
            "undone": FLAG,
        }
    ),
}
ROWS_PER_GROUP = 100_000


class Export(NamedTuple):
    """What each process needs to export some of a store's matches."""

    url: str
    archive: str
    with_records: bool
    signing_key: bytes | None


class Exported(NamedTuple):
    """One match, or why it could not be read."""

    match_id: str
    rows: Rows
    record: bytes = b""
    problem: str = ""


def export_all(export: Export, folder: Path, since_ms: int, processes: int | None) -> Counts:
    """The folder gets its name only once its tables are whole."""
    check_is_new(folder, "an export")
    match_ids = asyncio.run(_finished_since(export.url, since_ms))
    with draft_of(folder) as draft:
        if export.with_records:
            (draft / "records").mkdir()
        return _write(draft, in_batches(partial(_read_batch, export), match_ids, processes))


async def _finished_since(url: str, since_ms: int) -> list[str]:
    """Return the finished matches, by their ends. One that is running would show hidden moves."""
    async with open_storage(url, installed_games()) as storage:
        listed = (summary_in(listing) async for _, listing in storage.listings.every_listing())
        ends = {
            one.match_id: one.ended_ms
            async for one in listed
            if one.status == MATCH_STATUS_FINISHED and one.ended_ms >= since_ms
        }
    return sorted(ends, key=ends.__getitem__)


def _read_batch(export: Export, match_ids: Sequence[str]) -> list[Exported]:
    key = Ed25519PrivateKey.from_private_bytes(export.signing_key) if export.signing_key else None

    async def read(storage: Storage, match_id: str) -> Exported:
        try:
            history = [match async for match in storage.log.read(match_id)]
        except StoreError:
            raise
        except RequestError as error:
            return Exported(
                match_id, {}, problem="" if isinstance(error, MatchNotFound) else str(error)
            )
        if not history[-1].is_over:
            # A failover has taken its end away.
            return Exported(match_id, {})
        people = await storage.log.people.read(match_id)
        record = b"".join(record_lines(history, key)) if export.with_records else b""
        return Exported(match_id, rows_of(history, people, storage.token_key.digest_of), record)

    async def read_each() -> list[Exported]:
        async with open_storage(export.url, installed_games()) as storage:
            await storage.archive.use_remembered(export.archive)
            return [await read(storage, match_id) for match_id in match_ids]

    return asyncio.run(read_each())


def _write(folder: Path, matches: Iterable[Exported]) -> Counts:
    counts = Counter[str]()
    waiting: Rows = {name: [] for name in SCHEMAS}
    with ExitStack() as stack:
        writers = {
            name: stack.enter_context(
                ParquetWriter(folder / f"{name}.parquet", schema, compression="zstd")
            )
            for name, schema in SCHEMAS.items()
        }

        def flush(name: str) -> None:
            writers[name].write_table(pa.Table.from_pylist(waiting[name], SCHEMAS[name]))
            waiting[name].clear()

        for match in matches:
            if match.problem:
                complain(f"match {match.match_id}: {match.problem}")
                counts["failed"] += 1
            if match.record:
                (folder / "records" / record_name(match.match_id)).write_bytes(match.record)
            for name, rows in match.rows.items():
                waiting[name] += rows
                counts[name] += len(rows)
                if len(waiting[name]) >= ROWS_PER_GROUP:
                    flush(name)
        for name in SCHEMAS:
            flush(name)
    return counts
