"""Each call of OperatorService. They need the operator's token."""

from turnfold.v1 import operator_service_pb2 as pb
from turnfold.v1.match_pb2 import MatchView
from turnfold_client.connection import Connection
from turnfold_client.tokens import Token


class OperatorCalls:
    _connection: Connection

    async def get_status(self, token: Token = "") -> pb.GetStatusResponse:
        """The workers and their jobs, over all servers."""
        return await self._connection.call(pb.GetStatusRequest(), pb.GetStatusResponse, token)

    async def abort_match(self, match_id: str, token: Token = "") -> MatchView:
        """End a match with no winner."""
        request = pb.AbortMatchRequest(match_id=match_id)
        return (await self._connection.call(request, pb.AbortMatchResponse, token)).view

    async def reissue_token(self, match_id: str, seat: int, token: Token = "") -> str:
        """A new token for a person's seat. The old one is void."""
        request = pb.ReissueTokenRequest(match_id=match_id, seat=seat)
        return (await self._connection.call(request, pb.ReissueTokenResponse, token)).seat_token

    async def delete_match(self, match_id: str, token: Token = "") -> None:
        request = pb.DeleteMatchRequest(match_id=match_id)
        await self._connection.call(request, pb.DeleteMatchResponse, token)

    async def erase_player(self, player_id: str, token: Token = "") -> pb.ErasePlayerResponse:
        """Remove a player's ID and names from every match, and reject their tokens for good."""
        request = pb.ErasePlayerRequest(player_id=player_id)
        return await self._connection.call(request, pb.ErasePlayerResponse, token)
