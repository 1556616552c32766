"""The blocking client."""

import time
from collections.abc import Callable, Generator, Mapping, Sequence
from typing import Any, Self, TypeVar

import grpc

from turnfold.v1 import match_service_pb2 as pb
from turnfold.v1.game_pb2 import GameInfo
from turnfold.v1.match_pb2 import MatchView, RatedMove
from turnfold.v1.match_service_pb2_grpc import MatchServiceStub
from turnfold_client import requests
from turnfold_client.receipts import Receipts
from turnfold_client.transport import (
    CALL_TIMEOUT_S,
    CHANNEL_OPTIONS,
    DEFAULT_ADDRESS,
    Patience,
    Retries,
    bearer,
)

T = TypeVar("T")


class Client:
    """Calls one Turnfold service, from any number of threads.

    While the service is away, each call is retried safely: for `connect_s` if it has never
    answered, and for `retry_s` once it has. Then, and for any refusal, TurnfoldError is raised.
    """

    def __init__(
        self, address: str = DEFAULT_ADDRESS, *, connect_s: float = 3, retry_s: float = 300
    ) -> None:
        self._channel = grpc.insecure_channel(address.strip(), list(CHANNEL_OPTIONS.items()))
        self._stub = MatchServiceStub(self._channel)
        self._patience = Patience(address, connect_s, retry_s)
        self._receipts = Receipts()

    def list_games(self) -> list[GameInfo]:
        return list(self._call(self._stub.ListGames, pb.ListGamesRequest()).games)

    def create_match(
        self,
        game: str,
        seats: Sequence[str],
        *,
        options: Mapping[str, str] | None = None,
        private: bool = False,
        hints: bool = False,
    ) -> pb.CreateMatchResponse:
        """Each seat is "open", for a person to join, or an AI: a level or "bot:NAME"."""
        return self._call(
            self._stub.CreateMatch, requests.create(game, seats, options, private, hints)
        )

    def join_match(
        self, match_id: str, name: str = "", token: str = "", *, seat: int | None = None
    ) -> pb.JoinMatchResponse:
        """Take an open seat, adding entropy to the deal. A private match needs its invitation."""
        before = self.get_match(match_id, token)
        joined = self._call(self._stub.JoinMatch, requests.join(match_id, name, seat), token)
        requests.check_commitment(before, joined.view)
        self._receipts.keep(joined.receipt)
        return joined

    def get_match(self, match_id: str, token: str = "", *, at_seq: int | None = None) -> MatchView:
        request = pb.GetMatchRequest(match_id=match_id, at_seq=at_seq)
        return (self._call(self._stub.GetMatch, request, token)).view

    def submit_move(self, view: MatchView, move: str, token: str) -> MatchView:
        """Play a move that was chosen from `view`, and return the view after it."""
        accepted = self._call(self._stub.SubmitMove, requests.move(view, move), token)
        self._receipts.keep(accepted.receipt)
        return accepted.view

    def watch_match(
        self,
        match_id: str,
        token: str = "",
        *,
        after: MatchView | None = None,
        latest_only: bool = False,
    ) -> Generator[pb.WatchMatchResponse, None, None]:
        """Each event after the view `after`, or from the first, until the match ends."""
        request, retries = requests.watch(match_id, after, latest_only), Retries(self._patience)
        while True:
            stream = self._stub.WatchMatch(request, metadata=bearer(token))
            try:
                for update in stream:
                    retries.succeeded()
                    if requests.advance(request, update):
                        self._receipts.keep(update.receipt)
                        yield update
                return
            except grpc.RpcError as error:
                time.sleep(retries.pause_after(error))
            finally:
                stream.cancel()

    def analyze(self, match_id: str, token: str) -> list[RatedMove]:
        """The best moves for the seat, which must be to move in a match with hints."""
        request = pb.AnalyzeRequest(match_id=match_id)
        return list((self._call(self._stub.Analyze, request, token)).moves)

    def export_match(self, match_id: str, token: str = "") -> str:
        """The match's record, as JSON Lines."""

        def read_all(request: pb.ExportMatchRequest, **settings: Any) -> str:
            return "".join(part.text for part in self._stub.ExportMatch(request, **settings))

        return self._call(read_all, pb.ExportMatchRequest(match_id=match_id), token)

    def list_keys(self) -> list[pb.SigningKey]:
        return list((self._call(self._stub.ListKeys, pb.ListKeysRequest())).keys)

    def latest_receipt(self, match_id: str) -> str | None:
        """The newest that a join, a move or a watch has brought, as `audit --receipt` reads it."""
        return self._receipts.as_text(match_id)

    def close(self) -> None:
        self._patience.run_out()
        self._channel.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _call(self, method: Callable[..., T], request: object, token: str = "") -> T:
        retries = Retries(self._patience)
        while True:
            try:
                response = method(request, metadata=bearer(token), timeout=CALL_TIMEOUT_S)
            except grpc.RpcError as error:
                time.sleep(retries.pause_after(error))
            else:
                retries.succeeded()
                return response
