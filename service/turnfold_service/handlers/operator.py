"""What the operator asks."""

import logging
import secrets
from contextlib import suppress

from turnfold.v1 import operator_service_pb2 as pb
from turnfold_engine.match import decide
from turnfold_engine.match.match import Match
from turnfold_engine.rules.errors import RequestError
from turnfold_service.clock import now_ms
from turnfold_service.handlers import auth, validation
from turnfold_service.live.encoding import as_field
from turnfold_service.live.writer import Change, Writer
from turnfold_service.settings import Settings
from turnfold_service.store.inventory import Inventory
from turnfold_service.store.keys import ability_for, queues_for
from turnfold_service.store.log import Log, not_found
from turnfold_service.store.queues import Queues, queue_of
from turnfold_service.store.redis.connection import Connection
from turnfold_service.store.roster import Roster
from turnfold_service.store.timers import Timers

logger = logging.getLogger(__name__)


class Operating:
    def __init__(
        self, connection: Connection, log: Log, writer: Writer, roster: Roster, settings: Settings
    ) -> None:
        self._log = log
        self._writer = writer
        self._roster = roster
        self._queues = Queues(connection)
        self._timers = Timers(connection)
        self._inventory = Inventory(connection)
        self._operator_token = settings.operator_token

    async def get_status(self, request: pb.GetStatusRequest, token: str) -> pb.GetStatusResponse:
        self._authorise(token)
        return await self.status()

    async def status(self) -> pb.GetStatusResponse:
        workers = await self._roster.workers()
        played = {play for one in workers.values() for play in one.plays}
        depths = await self._queues.depths([queue for play in played for queue in queues_for(play)])
        status = pb.GetStatusResponse(
            failed_jobs=await self._queues.failed_jobs(),
            unfinished_matches=(await self._timers.survey()).unfinished,
        )
        for name, one in workers.items():
            status.workers.add(name=name, plays=one.plays, silent_ms=max(now_ms() - one.seen_ms, 0))
        for queue in sorted(depths, key=lambda queue: (ability_for(queue), queue)):
            audience, game, rules_version, ai = queue.split(":", 3)
            status.queues.add(
                game=game,
                rules_version=int(rules_version),
                ai=ai,
                has_people=audience == "people",
                waiting=depths[queue].waiting,
                leased=depths[queue].leased,
                oldest_ms=depths[queue].oldest_ms,
                workers=sum(ability_for(queue) in one.plays for one in workers.values()),
            )
        return status

    async def abort(self, request: pb.AbortMatchRequest, token: str) -> bytes:
        self._authorise(token)
        match_id = validation.match_id(request.match_id)

        def stop(match: Match) -> Change:
            if match.cut_short == "aborted":
                return Change()
            return Change(decide.stop(match, cause="aborted", time_ms=now_ms()))

        outcome = await self._writer.change(match_id, stop)
        logger.info("the operator aborted match %s", match_id, extra={"match_id": match_id})
        return as_field(pb.AbortMatchResponse.VIEW_FIELD_NUMBER, outcome.view)

    async def reissue(self, request: pb.ReissueTokenRequest, token: str) -> pb.ReissueTokenResponse:
        self._authorise(token)
        match_id, seat = validation.match_id(request.match_id), request.seat
        seat_token = secrets.token_hex(16)
        token_hash = auth.hash_token(seat_token)

        def replace_token(match: Match) -> Change:
            return Change(decide.reissue(match, seat=seat, token_hash=token_hash, time_ms=now_ms()))

        await self._writer.change(match_id, replace_token)
        about = {"match_id": match_id, "seat": seat}
        logger.info("the operator reissued seat %d of match %s", seat, match_id, extra=about)
        return pb.ReissueTokenResponse(seat_token=seat_token)

    async def delete(self, request: pb.DeleteMatchRequest, token: str) -> pb.DeleteMatchResponse:
        self._authorise(token)
        match_id, match = validation.match_id(request.match_id), None
        # A match that cannot be read can still be deleted. A worker's claim then clears its job.
        with suppress(RequestError):
            match = await self._log.load(match_id)
        if not await self._inventory.delete(match_id):
            raise not_found(match_id)
        self._log.forget(match_id)
        if match and (queue := queue_of(match)):
            await self._queues.discard(match_id, match.seq, queue)
        logger.info("the operator deleted match %s", match_id, extra={"match_id": match_id})
        return pb.DeleteMatchResponse()

    def _authorise(self, token: str) -> None:
        auth.authorise_role("operator", token, self._operator_token)
