"""Archive, import and rebuild. Each is safe beside a running service, and safe to run again."""

from collections import Counter
from collections.abc import Callable
from pathlib import Path

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from turnfold_common.files import sync, write_atomically
from turnfold_engine.match.events import Ended
from turnfold_engine.match.match import Match
from turnfold_engine.records.audit import audit
from turnfold_engine.records.record import record_lines
from turnfold_engine.records.signatures import public_key_of
from turnfold_engine.rules.errors import RequestError, StaleSeq
from turnfold_engine.rules.registry import Registry
from turnfold_service.clock import now_ms
from turnfold_service.errors import (
    DamagedLog,
    HistoryLost,
    MalformedRequest,
    MatchNotFound,
    StoreError,
)
from turnfold_service.handlers import validation
from turnfold_service.store.inventory import Inventory
from turnfold_service.store.log import Appended, Log
from turnfold_service.store.queues import Queues, awaits, queue_of
from turnfold_service.store.redis.connection import Connection

Complain = Callable[[str], None]


class Upkeep:
    """A match that cannot be dealt with is left as it is, complained of, and counted as failed."""

    def __init__(self, connection: Connection, games: Registry, complain: Complain) -> None:
        self._games = games
        self._log = Log(connection, games, cached_matches=1)
        self._queues = Queues(connection)
        self._inventory = Inventory(connection)
        self._complain = complain
        self.counts: Counter[str] = Counter()

    async def archive(self, folder: Path, min_age_ms: int, key: Ed25519PrivateKey | None) -> None:
        async for match_id in self._inventory.match_ids():
            try:
                last = await self._inventory.last_event(match_id)
                if not isinstance(last, Ended):
                    self.counts["unfinished"] += 1
                elif now_ms() - last.time_ms < min_age_ms:
                    self.counts["too_recent"] += 1
                else:
                    await self._archive_one(match_id, folder, key)
            except RequestError as error:
                self._fail(match_id, error)

    async def _archive_one(
        self, match_id: str, folder: Path, key: Ed25519PrivateKey | None
    ) -> None:
        history = [match async for match in self._log.read(match_id)]
        last, file = history[-1], folder / f"{match_id}.jsonl"
        # An earlier run may have been killed before it could delete. Any other file is kept.
        if file.exists() and self._problem_with(file, last, key):
            signer = f"-{public_key_of(key)[:8]}" if key else ""
            file = folder / f"{match_id}-{last.hash.hex()[:8]}{signer}.jsonl"
        if file.exists():
            sync(file)
            sync(folder)
        else:
            write_atomically(file, b"".join(record_lines(history, key)))
        if problem := self._problem_with(file, last, key):
            raise DamagedLog(f"{file} fails its audit: {problem}")
        self.counts["archived"] += await self._inventory.delete(match_id, last.hash)

    def _problem_with(self, file: Path, last: Match, key: Ed25519PrivateKey | None) -> str:
        found = audit(self._games, file.read_bytes(), [public_key_of(key)] if key else [])
        is_this_match = found.verdict in ("sound", "unfair") and found.hash == last.hash.hex()
        return "" if is_this_match else found.problem or "it is of another match"

    async def restore(self, history: list[Match]) -> None:
        """Store an audited match, or whatever of it is missing. Nothing stored is ever replaced."""
        match_id = history[-1].id
        try:
            if not validation.MATCH_ID.fullmatch(match_id):
                raise MalformedRequest("its ID is not one that a service makes")
            if await self._log.append(None, history) is Appended.NOW:
                self.counts["imported"] += 1
                return
            stored = [match async for match in self._log.read(match_id)]
            shared = min(len(stored), len(history))
            if stored[shared - 1].hash != history[shared - 1].hash:
                raise HistoryLost("the store has another history under this ID")
            if shared == len(history):
                self.counts["present"] += 1
            elif await self._log.append(stored[-1], history[shared:]):
                self.counts["imported"] += 1
            else:
                raise StaleSeq("the stored match has just moved on")
        except RequestError as error:
            self._fail(match_id, error)

    async def rebuild(self) -> None:
        async for match_id, seq, queue in self._inventory.jobs():
            if not await self._is_awaited(match_id, seq, queue):
                await self._queues.discard(match_id, seq, queue)
                self.counts["jobs_removed"] += 1
        async for match_id in self._inventory.match_ids():
            try:
                match = await self._log.load(match_id)
                if queue := queue_of(match):
                    self.counts["jobs_restored"] += await self._queues.enqueue(match, queue)
                await self._log.restore_derived(match)
                self.counts["matches"] += 1
            except RequestError as error:
                self._fail(match_id, error)
        async for match_id, index, member in self._inventory.listings():
            if not await self._log.exists(match_id):
                await self._inventory.unlist(index, member)

    async def _is_awaited(self, match_id: str, seq: int, queue: str) -> bool:
        try:
            return awaits(await self._log.load(match_id), seq, queue)
        except RequestError as error:
            # A match that cannot be read here may be readable where its game is installed.
            return not isinstance(error, MatchNotFound)

    def _fail(self, match_id: str, error: RequestError) -> None:
        if isinstance(error, StoreError):
            raise error
        # Another run has archived it since the scan.
        if not isinstance(error, MatchNotFound):
            self._complain(f"match {match_id[:40]}: {error}")
            self.counts["failed"] += 1
