"""Makes all that derives from the streams agree with them: jobs, deadlines and listings."""

from turnfold_engine.rules.errors import RequestError
from turnfold_service.admin.report import Report
from turnfold_service.errors import MatchNotFound
from turnfold_service.store.queues import awaits, queue_of
from turnfold_service.store.store import Store


async def rebuild(store: Store, report: Report) -> None:
    async for match_id, seq, queue in store.inventory.jobs():
        if not await _is_awaited(store, match_id, seq, queue):
            await store.queues.discard(match_id, seq, queue)
            report.counts["jobs_removed"] += 1
    async for match_id in store.inventory.match_ids():
        with report.attempting(match_id):
            match = await store.log.load(match_id)
            if queue := queue_of(match):
                report.counts["jobs_restored"] += await store.queues.enqueue(match, queue)
            await store.log.restore_derived(match)
            report.counts["matches"] += 1
    async for match_id, index, member in store.inventory.listings():
        if not await store.log.exists(match_id):
            await store.inventory.unlist(index, member)


async def _is_awaited(store: Store, match_id: str, seq: int, queue: str) -> bool:
    try:
        return awaits(await store.log.load(match_id), seq, queue)
    except MatchNotFound:
        return False
    except RequestError:
        # A match that cannot be read here may be readable where its game is installed.
        return True
