"""Brings a record back into Redis, for `turnfold import`."""

from turnfold_engine.match import decide
from turnfold_engine.match.fold import fold_new
from turnfold_engine.match.match import Match
from turnfold_engine.match.people import NOBODY, People
from turnfold_engine.records.record import Record
from turnfold_engine.rules.errors import StaleSeq
from turnfold_service.admin.report import Report
from turnfold_service.errors import HistoryLost, MalformedRequest
from turnfold_service.log.append import Appended
from turnfold_service.redis.clock import now_ms
from turnfold_service.schema.keys import MATCH_ID
from turnfold_service.storage import Storage


async def import_record(storage: Storage, record: Record, report: Report) -> None:
    """Store an audited match, or whatever of it is missing. Nothing stored is ever replaced."""
    with report.attempting(record.history[-1].id):
        was_missing = await _append_missing(
            storage, record.history, await _people_to_keep(storage, record)
        )
        report.counts["imported" if was_missing else "present"] += 1


async def _people_to_keep(storage: Storage, record: Record) -> People:
    """Leave out whoever has been erased, and a player known only by name, who never could be."""
    people, created_ms = record.people, record.history[0].created.time_ms
    players = [
        (storage.log.people.digest_of(person.player_id), person)
        for person in people.by_pseudonym.values()
        if person.player_id
    ]
    return NOBODY.plus(
        [
            person
            for known_as, person in (*players, *people.by_alias.items())
            if not await storage.player_lists.is_erased(known_as, created_ms)
        ]
    )


def _mark_of_exposure(last: Match) -> list[Match]:
    """Mark an unfinished match as exposed, since its record shows the seed."""
    return [] if last.is_over else fold_new(last, decide.expose(last, time_ms=now_ms()))


async def _append_missing(storage: Storage, history: list[Match], people: People) -> bool:
    match_id = history[-1].id
    if not MATCH_ID.fullmatch(match_id):
        raise MalformedRequest("its ID is not one that a service makes")
    # An archived match's people have stayed in Redis.
    before = await storage.log.people.read(match_id)
    people = before.plus([*people.by_pseudonym.values(), *people.by_alias.values()])
    await storage.archive.unmark_deleted(match_id)
    mark = _mark_of_exposure(history[-1])
    if await storage.appender.append(None, [*history, *mark], before, people) is Appended.NOW:
        return True
    if await storage.archive.has_tombstone(match_id):
        raise HistoryLost("this match was archived, and the record is not that of its end")
    stored = [match async for match in storage.log.read(match_id)]
    shared = min(len(stored), len(history))
    if stored[shared - 1].hash != history[shared - 1].hash:
        raise HistoryLost("the store has another history under this ID")
    if shared < len(history) and not await storage.appender.append(
        stored[-1], [*history[shared:], *mark], before, people
    ):
        raise StaleSeq("the stored match has just moved on")
    return shared < len(history)
