"""The operator's calls, for the command line."""

from turnfold.v1 import operator_service_pb2 as pb
from turnfold.v1.match_pb2 import MatchView
from turnfold_client.blocking import run
from turnfold_client.sync import Client


class OperatorClient(Client):
    def get_status(self, token: str) -> pb.GetStatusResponse:
        return run(self._connection.call(pb.GetStatusRequest(), pb.GetStatusResponse, token))

    def abort_match(self, match_id: str, token: str) -> MatchView:
        request = pb.AbortMatchRequest(match_id=match_id)
        return run(self._connection.call(request, pb.AbortMatchResponse, token)).view

    def reissue_token(self, match_id: str, seat: int, token: str) -> str:
        request = pb.ReissueTokenRequest(match_id=match_id, seat=seat)
        return run(self._connection.call(request, pb.ReissueTokenResponse, token)).seat_token

    def delete_match(self, match_id: str, token: str) -> None:
        request = pb.DeleteMatchRequest(match_id=match_id)
        run(self._connection.call(request, pb.DeleteMatchResponse, token))
