"""Each call of OperatorService. The log of acts keeps `by`, a person's name, and the `reason`."""

from collections.abc import AsyncGenerator
from contextlib import closing

from turnfold.v1 import operator_service_pb2 as pb
from turnfold.v1.match_pb2 import MatchView
from turnfold_client import requests
from turnfold_client.connection import Connection, ResumedStream
from turnfold_client.tokens import Token


class OperatorCalls:
    _connection: Connection

    async def get_status(self, token: Token = "") -> pb.GetStatusResponse:
        """The store, the rules, the workers and their jobs, over all servers."""
        return await self._connection.call(pb.GetStatusRequest(), pb.GetStatusResponse, token)

    async def abort_match(
        self, match_id: str, token: Token = "", *, by: str = "", reason: str = ""
    ) -> MatchView:
        """End a match with no winner."""
        request = pb.AbortMatchRequest(match_id=match_id, note=requests.note(by, reason))
        return (await self._connection.call(request, pb.AbortMatchResponse, token)).view

    async def reissue_token(
        self, match_id: str, seat: int, token: Token = "", *, by: str = "", reason: str = ""
    ) -> str:
        """A new token for a person's seat. The old one is void."""
        request = pb.ReissueTokenRequest(
            match_id=match_id, seat=seat, note=requests.note(by, reason)
        )
        return (await self._connection.call(request, pb.ReissueTokenResponse, token)).seat_token

    async def delete_match(
        self, match_id: str, token: Token = "", *, by: str = "", reason: str = ""
    ) -> None:
        request = pb.DeleteMatchRequest(match_id=match_id, note=requests.note(by, reason))
        await self._connection.call(request, pb.DeleteMatchResponse, token)

    async def erase_player(
        self, player_id: str, token: Token = "", *, by: str = "", reason: str = ""
    ) -> pb.ErasePlayerResponse:
        """Remove a player's ID and names from every match, and reject their tokens for good."""
        request = pb.ErasePlayerRequest(player_id=player_id, note=requests.note(by, reason))
        return await self._connection.call(request, pb.ErasePlayerResponse, token)

    async def export_player(
        self, player_id: str, token: Token = ""
    ) -> list[pb.ExportPlayerResponse]:
        """The player's own part in each of their matches."""
        request, parts = pb.ExportPlayerRequest(player_id=player_id), {}
        with closing(
            ResumedStream(self._connection, request, pb.ExportPlayerResponse, token)
        ) as stream:
            # A stream that is opened again begins from the first.
            while (part := await stream.read()) is not None:
                parts[part.match_id] = part
        return list(parts.values())

    async def set_default_rules(
        self, game: str, rules_version: int, token: Token = "", *, by: str = "", reason: str = ""
    ) -> None:
        """Choose the rules of the game's new matches."""
        request = pb.SetDefaultRulesRequest(
            game=game, rules_version=rules_version, note=requests.note(by, reason)
        )
        await self._connection.call(request, pb.SetDefaultRulesResponse, token)

    async def list_acts(self, token: Token = "") -> AsyncGenerator[pb.Act, None]:
        """What has been done with the operator's token, newest first, a page at a time."""
        request = pb.ListActsRequest(page_size=requests.PAGE_SIZE)
        async for page in self._connection.pages(request, pb.ListActsResponse, token):
            for act in page.acts:
                yield act
