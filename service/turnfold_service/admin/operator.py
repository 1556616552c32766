"""OperatorService: the pool's status, and aborting, reissuing, deleting and erasing."""

import secrets
from dataclasses import dataclass

from turnfold.v1 import operator_service_pb2 as pb
from turnfold_engine.match import decide
from turnfold_engine.match.match import Match
from turnfold_engine.match.people import People
from turnfold_service import validation
from turnfold_service.admin.deletion import Deleter
from turnfold_service.admin.erasure import Erasures
from turnfold_service.admin.status import Status
from turnfold_service.auth import policy
from turnfold_service.auth.principal import Principal, hash_token
from turnfold_service.errors import MalformedRequest
from turnfold_service.log.steps import encode
from turnfold_service.log.writer import Change, Writer
from turnfold_service.redis.clock import now_ms
from turnfold_service.redis.connection import Connection
from turnfold_service.redis.rewriting import rewrite_files
from turnfold_service.settings import Settings


@dataclass
class Operator:
    """Serves OperatorService."""

    _connection: Connection
    _writer: Writer
    _status: Status
    _deleter: Deleter
    _erasures: Erasures
    _settings: Settings

    async def get_status(
        self, request: pb.GetStatusRequest, caller: Principal
    ) -> pb.GetStatusResponse:
        policy.authorise(caller, policy.INSPECT)
        status = await self._status.whole()
        status.role = "operator" if policy.can(caller, policy.OPERATE) else "support"
        return status

    async def abort_match(self, request: pb.AbortMatchRequest, caller: Principal) -> bytes:
        policy.authorise(caller, policy.OPERATE)
        match_id = validation.match_id(request.match_id)

        def stop(match: Match, people: People) -> Change:
            if match.cut_short == "aborted":
                return Change()
            return Change(decide.stop(match, cause="aborted", time_ms=now_ms()))

        outcome = await self._writer.change(match_id, None, stop)
        return encode(pb.AbortMatchResponse(), view=outcome.view)

    async def reissue_token(
        self, request: pb.ReissueTokenRequest, caller: Principal
    ) -> pb.ReissueTokenResponse:
        policy.authorise(caller, policy.OPERATE)
        match_id, seat = validation.match_id(request.match_id), request.seat
        seat_token = secrets.token_hex(16)
        token_hash = hash_token(seat_token)

        def replace_token(match: Match, people: People) -> Change:
            return Change(decide.reissue(match, seat=seat, token_hash=token_hash, time_ms=now_ms()))

        await self._writer.change(match_id, None, replace_token)
        return pb.ReissueTokenResponse(seat_token=seat_token)

    async def delete_match(
        self, request: pb.DeleteMatchRequest, caller: Principal
    ) -> pb.DeleteMatchResponse:
        policy.authorise(caller, policy.OPERATE)
        await self._deleter.delete(validation.match_id(request.match_id))
        await self._clear_files()
        return pb.DeleteMatchResponse()

    async def erase_player(
        self, request: pb.ErasePlayerRequest, caller: Principal
    ) -> pb.ErasePlayerResponse:
        policy.authorise(caller, policy.OPERATE)
        if not (player_id := validation.player_id(request.player_id)):
            raise MalformedRequest("player_id is missing")
        matches = await self._erasures.erase(player_id)
        await self._clear_files()
        return pb.ErasePlayerResponse(matches=matches)

    async def _clear_files(self) -> None:
        """Clear deleted data out of the data folder's files.

        Any other Redis is its operator's to clear.
        """
        if self._settings.data_folder:
            await rewrite_files(self._connection)
