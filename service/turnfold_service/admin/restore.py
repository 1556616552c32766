"""Brings a record back into Redis, for `turnfold import`."""

from turnfold_engine.match.match import Match
from turnfold_engine.rules.errors import StaleSeq
from turnfold_service.admin.report import Report
from turnfold_service.errors import HistoryLost, MalformedRequest
from turnfold_service.store.keys import MATCH_ID
from turnfold_service.store.log import Appended, Log
from turnfold_service.store.store import Store


async def restore(store: Store, history: list[Match], report: Report) -> None:
    """Store an audited match, or whatever of it is missing. Nothing stored is ever replaced."""
    with report.attempting(history[-1].id):
        was_missing = await _append_missing(store.log, history)
        report.counts["imported" if was_missing else "present"] += 1


async def _append_missing(log: Log, history: list[Match]) -> bool:
    match_id = history[-1].id
    if not MATCH_ID.fullmatch(match_id):
        raise MalformedRequest("its ID is not one that a service makes")
    if await log.append(None, history) is Appended.NOW:
        return True
    stored = [match async for match in log.read(match_id)]
    shared = min(len(stored), len(history))
    if stored[shared - 1].hash != history[shared - 1].hash:
        raise HistoryLost("the store has another history under this ID")
    if shared < len(history) and not await log.append(stored[-1], history[shared:]):
        raise StaleSeq("the stored match has just moved on")
    return shared < len(history)
