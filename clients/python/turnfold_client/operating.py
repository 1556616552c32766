"""The operator's calls, for the command line."""

from functools import cached_property

from turnfold.v1 import operator_service_pb2 as pb
from turnfold.v1.match_pb2 import MatchView
from turnfold.v1.operator_service_pb2_grpc import OperatorServiceStub
from turnfold_client.sync import Client


class OperatorClient(Client):
    @cached_property
    def _operator(self) -> OperatorServiceStub:
        return OperatorServiceStub(self._channel)

    def get_status(self, token: str) -> pb.GetStatusResponse:
        return self._call(self._operator.GetStatus, pb.GetStatusRequest(), token)

    def abort_match(self, match_id: str, token: str) -> MatchView:
        request = pb.AbortMatchRequest(match_id=match_id)
        return self._call(self._operator.AbortMatch, request, token).view

    def reissue_token(self, match_id: str, seat: int, token: str) -> str:
        request = pb.ReissueTokenRequest(match_id=match_id, seat=seat)
        return self._call(self._operator.ReissueToken, request, token).seat_token

    def delete_match(self, match_id: str, token: str) -> None:
        self._call(self._operator.DeleteMatch, pb.DeleteMatchRequest(match_id=match_id), token)
