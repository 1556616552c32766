"""Makes all that derives from the streams agree with them: jobs, deadlines and all lists."""

from turnfold.v1.match_pb2 import MatchSummary
from turnfold.v1.match_service_pb2 import EVENT_KIND_DELETED
from turnfold_engine.rules.errors import RequestError
from turnfold_service.admin.report import Report
from turnfold_service.errors import MatchNotFound
from turnfold_service.feed.listings import summary_in
from turnfold_service.feed.projector import Projector
from turnfold_service.feed.reader import Retention
from turnfold_service.jobs.names import Job, move_jobs, possible_jobs
from turnfold_service.log import outbox
from turnfold_service.log.reader import Log
from turnfold_service.settings import MAX_FEED_KEEP_S
from turnfold_service.storage import Storage

# Only a server knows how long the feed is to be kept, and it will trim it.
LONGEST_RETENTION = Retention(1000 * MAX_FEED_KEEP_S)


async def rebuild(storage: Storage, report: Report) -> None:
    log, queues = storage.log, storage.queues
    async for job in queues.every_job():
        if not await _is_awaited(log, job):
            await queues.discard(job)
            report.counts["jobs_removed"] += 1
    async for match_id in storage.raw_log.match_ids():
        with report.attempting(match_id):
            match = await log.load(match_id)
            for job in move_jobs(match):
                report.counts["jobs_restored"] += await queues.enqueue(job)
            is_unheard_of = await storage.listings.is_behind(match)
            await storage.appender.restore_derived(match, announce=is_unheard_of)
            report.counts["matches"] += 1
    async for index, listing in storage.listings.every_listing():
        summary = summary_in(listing)
        if await storage.archive.holds(summary.match_id):
            await add_to_outbox(storage, summary, b"")
        elif not await log.exists(summary.match_id):
            del summary.seats[:]
            await storage.archive.mark_deleted(summary.match_id)
            await add_to_outbox(storage, summary, bytes([EVENT_KIND_DELETED]))
            await storage.database.connection.call("ZREM", index, listing)
    async for match_id in storage.timers.every_match_id():
        if not await log.exists(match_id):
            await storage.timers.forget(match_id)
    await Projector(storage.database, log, storage.appender, LONGEST_RETENTION).project_all()


async def _is_awaited(log: Log, job: Job) -> bool:
    try:
        match = await log.load(job.match_id)
    except MatchNotFound:
        return False
    except RequestError:
        # A match that cannot be read here may be readable where its game is installed.
        return True
    return match.is_over if job.queue.kind == "review" else job in possible_jobs(match)


async def add_to_outbox(storage: Storage, summary: MatchSummary, kinds: bytes) -> None:
    """Tell the lists and the feed of a match that has no stream to append to."""
    database, people = storage.database, await storage.log.people.read(summary.match_id)
    digest_of = storage.token_key.digest_of
    players = outbox.players_of(summary.seats, people.by_pseudonym, people, digest_of)
    fields = outbox.entry_fields(kinds, outbox.without_names(summary), players, is_repair=True)
    await database.connection.call("XADD", database.keys.of(summary.match_id).outbox, "*", *fields)
