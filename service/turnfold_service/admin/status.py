"""How the service stands, for `turnfold status` and the metrics."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from turnfold.v1 import operator_service_pb2 as pb
from turnfold_service.admin.rules_versions import RulesVersions
from turnfold_service.archive.archiver import Archiver
from turnfold_service.clocks.timers import Timers
from turnfold_service.errors import StoreError, StoreFull
from turnfold_service.feed.projector import Projector
from turnfold_service.jobs.names import Queue
from turnfold_service.jobs.queues import Queues
from turnfold_service.jobs.registry import WorkerRegistry
from turnfold_service.log.games import ServedGames
from turnfold_service.redis.clock import now_ms
from turnfold_service.redis.requirements import memory_share
from turnfold_service.schema.database import Database

NOTHING_CAN_BE_LOST = "no acknowledged move can be lost"


@dataclass
class Status:
    """Reports on the store, the rules, the workers and their queues."""

    _database: Database
    _games: ServedGames
    _registry: WorkerRegistry
    _queues: Queues
    _timers: Timers
    _projector: Projector
    _archiver: Archiver
    _rules: RulesVersions
    _report_any_loss: Callable[[], Awaitable[None]]

    async def whole(self) -> pb.GetStatusResponse:
        """Return the whole status, even while play is stopped."""
        durability = await self._durability()
        try:
            status = await self.figures()
            status.servers, rules = await self._rules.survey()
            status.rules.extend(rules)
        except StoreError:
            if not self._database.guard.trouble:
                raise
            status = pb.GetStatusResponse()
        status.durability = durability
        status.stopped_games.extend(self._games.stopped.values())
        return status

    async def figures(self) -> pb.GetStatusResponse:
        """Return the part of the status that the metrics show."""
        workers = await self._registry.workers()
        played = {play for one in workers.values() for play in one.plays}
        depths = await self._queues.depths(
            [Queue.for_ability(play, has_people=way) for play in played for way in (False, True)]
        )
        status = pb.GetStatusResponse(
            failed_jobs=await self._queues.dead_letters(),
            unfinished_matches=await self._timers.count_unfinished(),
            feed_lag_ms=await self._projector.lag_ms(),
            archive_backlog=await self._archiver.backlog(),
            redis_memory_share=await memory_share(self._database.connection.routes),
        )
        for name, one in workers.items():
            plays = [play for play in one.plays if "+" not in play]
            status.workers.add(name=name, plays=plays, silent_ms=max(now_ms() - one.seen_ms, 0))
        for queue in sorted(depths, key=lambda queue: (queue.ability, queue.name)):
            status.queues.add(
                game=queue.game,
                rules_version=queue.rules_version,
                ai=queue.ai_with_needs,
                has_people=queue.has_people,
                waiting=depths[queue].waiting,
                leased=depths[queue].leased,
                oldest_ms=depths[queue].oldest_ms,
                workers=sum(queue.ability in one.plays for one in workers.values()),
            )
        return status

    async def _durability(self) -> str:
        """Try a write on each primary, so that the answer is of this moment."""
        guard = self._database.guard
        await guard.look_now()
        try:
            await guard.check_writable()
        except StoreFull:
            return "play is stopped: Redis has reached its memory limit"
        except StoreError as error:
            # The message may advise `accept-store`, which a script then runs at once.
            await self._report_any_loss()
            return f"play is stopped: {guard.trouble or error.__cause__ or error}"
        return "; ".join(guard.risks) or NOTHING_CAN_BE_LOST
