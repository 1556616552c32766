"""Makes all that derives from the streams agree with them: jobs, deadlines and all lists."""

from turnfold.v1.match_pb2 import MatchSummary
from turnfold_engine.rules.errors import RequestError
from turnfold_service.admin.report import Report
from turnfold_service.errors import MatchNotFound
from turnfold_service.settings import MAX_FEED_KEEP_S
from turnfold_service.store.feed import Retention
from turnfold_service.store.jobs import Job, move_jobs, possible_jobs
from turnfold_service.store.listings import POSITION_LENGTH
from turnfold_service.store.projector import Projector
from turnfold_service.store.store import Store

# Only a server knows how long the feed is to be kept, and it will trim it.
LONGEST_RETENTION = Retention(1000 * MAX_FEED_KEEP_S)


async def rebuild(store: Store, report: Report) -> None:
    async for job in store.inventory.jobs():
        if not await _is_awaited(store, job):
            await store.queues.discard(job)
            report.counts["jobs_removed"] += 1
    async for match_id in store.inventory.match_ids():
        with report.attempting(match_id):
            match = await store.log.load(match_id)
            for job in move_jobs(match):
                report.counts["jobs_restored"] += await store.queues.enqueue(job)
            is_unheard_of = await store.listings.is_behind(match)
            await store.appender.restore_derived(match, announce=is_unheard_of)
            report.counts["matches"] += 1
    async for match_id, index, member in store.inventory.listings():
        summary = MatchSummary.FromString(member[POSITION_LENGTH:])
        if await store.archive.stub_of(match_id):
            await store.inventory.relist_archived(summary)
        elif not await store.log.exists(match_id):
            await store.inventory.announce_loss(summary)
            await store.inventory.unlist(index, member)
    async for match_id in store.inventory.timed_match_ids():
        if not await store.log.exists(match_id):
            await store.timers.forget(match_id)
    await Projector(store, LONGEST_RETENTION).project_all()


async def _is_awaited(store: Store, job: Job) -> bool:
    try:
        return job in possible_jobs(await store.log.load(job.match_id))
    except MatchNotFound:
        return False
    except RequestError:
        # A match that cannot be read here may be readable where its game is installed.
        return True
