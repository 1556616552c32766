"""Deletes a match, even a damaged one, from Redis and from the archive."""

from contextlib import suppress
from dataclasses import dataclass

from turnfold.v1.match_pb2 import MatchSummary
from turnfold.v1.match_service_pb2 import EVENT_KIND_DELETED
from turnfold_engine.match.events import Created
from turnfold_engine.rules.errors import RequestError
from turnfold_service.archive.archive import TOMBSTONE, Archive
from turnfold_service.feed.listings import (
    Listed,
    Listings,
    Place,
    indexes_of,
    place_of,
    position_of,
    summary_in,
)
from turnfold_service.jobs.names import move_jobs
from turnfold_service.jobs.queues import Queues
from turnfold_service.log import outbox
from turnfold_service.log.raw import RawLog, event_in
from turnfold_service.log.reader import Log, not_found
from turnfold_service.redis.scripts import Script
from turnfold_service.schema.database import Database
from turnfold_service.schema.keys import POSITION_LENGTH, TIME_DIGITS

DELETE = Script(__file__, "delete")
# It matches no head, so that watchers look, and find the match gone.
NO_HEAD = bytes(32)


@dataclass
class Deleter:
    """Leaves only a tombstone of a match, and tells the feed."""

    _database: Database
    _log: Log
    _listings: Listings
    _archive: Archive
    _queues: Queues

    async def delete(self, match_id: str) -> None:
        match = None
        # A match that cannot be read can still be deleted. A worker's claim then clears its job.
        with suppress(RequestError):
            match = await self._log.load(match_id)
        # The copy goes first, or an archive that is away would keep it with nothing left to say so.
        if may_have_copy := match is None or match.is_over:
            await self._archive.delete_copy(match_id)
        if not await self._delete_keys(match_id):
            raise not_found(match_id)
        if may_have_copy:
            # The archiver may have made one since.
            await self._archive.delete_copy(match_id)
        self._log.people.forget(match_id)
        self._log.cache.forget(match_id)
        for job in move_jobs(match) if match else ():
            await self._queues.discard(job)

    async def _delete_keys(self, match_id: str) -> bool:
        """Return whether there were any."""
        connection, partition = self._database.connection, self._database.keys.of(match_id)
        people_key, wait_key = partition.people(match_id), partition.wait_key
        if (place := await self._place_of(match_id)) is None:
            # A match that `turnfold archive` took out has left its people behind.
            return bool(await connection.call("UNLINK", people_key, wait_key=wait_key))
        summary, people = await self._listings.describe(place)
        summary = summary or MatchSummary(
            match_id=match_id, game=place.game, created_ms=place.time_ms
        )
        del summary.seats[:]
        players = outbox.players_of((), people.by_pseudonym, people, self._log.people.digest_of)
        keys = [partition.stream(match_id), people_key, partition.outbox, partition.stubs]
        keys.append(partition.review(match_id))
        keys += [partition.deadlines, partition.activity, partition.saved, partition.finished]
        keys += indexes_of(partition, place)
        entry = bytes([EVENT_KIND_DELETED]), summary.SerializeToString(), players
        arguments = match_id, position_of(place), *entry, TOMBSTONE
        was_there = await connection.run(DELETE, keys, arguments, wait_key=wait_key)
        await self._log.notices.announce(match_id, NO_HEAD)
        return bool(was_there)

    async def _place_of(self, match_id: str) -> Listed | None:
        if not (first := await RawLog(self._database).first_entry(match_id)):
            stub = await self._archive.stub_of(match_id)
            return stub.place(match_id) if stub else None
        if isinstance(created := event_in(first[0]), Created) and created.match_id == match_id:
            return created
        async for _, listing in self._listings.every_listing():
            if listing[TIME_DIGITS:POSITION_LENGTH].decode() == match_id:
                return place_of(summary_in(listing))
        return Place(match_id, "", False, 0)
