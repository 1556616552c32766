"""The blocking client."""

import time
from collections.abc import Callable, Generator, Mapping, Sequence
from functools import partial
from os import PathLike
from typing import Any, Self, TypeVar

import grpc

from turnfold.v1 import match_service_pb2 as pb
from turnfold.v1.game_pb2 import GameInfo
from turnfold.v1.match_pb2 import (
    MATCH_STATUS_UNSPECIFIED,
    MatchStatus,
    MatchSummary,
    MatchView,
    RatedMove,
)
from turnfold.v1.match_service_pb2_grpc import MatchServiceStub
from turnfold_client import requests
from turnfold_client.following import Play, Watch
from turnfold_client.receipts import Receipts
from turnfold_client.sync_play import PlayStream
from turnfold_client.tls import credentials
from turnfold_client.transport import (
    CALL_TIMEOUT_S,
    DEFAULT_ADDRESS,
    Patience,
    Retries,
    bearer,
    open_channel,
)

T = TypeVar("T")


class Client:
    """Calls one Turnfold service, from any number of threads.

    While the service is away or limits its rate, each call is retried safely: for `connect_s` if it
    has never answered, and for `retry_s` once it has. Then, and for any other refusal,
    TurnfoldError is raised.
    """

    def __init__(
        self,
        address: str = DEFAULT_ADDRESS,
        *,
        connect_s: float = 3,
        retry_s: float = 300,
        tls: bool = False,
        tls_ca: str | PathLike[str] | None = None,
    ) -> None:
        """`tls` trusts the system's authorities, and `tls_ca` only those in that PEM file."""
        self._channel = open_channel(address, credentials(tls, tls_ca))
        self.address = address.strip()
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
        turn_s: int | None = None,
        hand_to_ai: bool = False,
        api_key: str = "",
    ) -> pb.CreateMatchResponse:
        """Each seat is "open", for a person to join, or an AI: a level or "bot:NAME"."""
        request = requests.create(game, seats, options, private, hints, turn_s, hand_to_ai)
        return self._call(self._stub.CreateMatch, request, api_key)

    def list_matches(
        self,
        game: str = "",
        status: MatchStatus.ValueType = MATCH_STATUS_UNSPECIFIED,
        token: str = "",
    ) -> Generator[MatchSummary, None, None]:
        """Newest first, a page at a time. The operator's token adds the private matches."""
        request = pb.ListMatchesRequest(game=game, status=status, page_size=requests.PAGE_SIZE)
        while True:
            page = self._call(self._stub.ListMatches, request, token)
            yield from page.matches
            if not page.next_page_token:
                return
            request.page_token = page.next_page_token

    def join_match(
        self, match_id: str, name: str = "", token: str = "", *, seat: int | None = None
    ) -> pb.JoinMatchResponse:
        """Take an open seat, adding entropy to the deal. A private match needs its invitation."""
        return self._join(self.get_match(match_id, token), name, seat, token)

    def get_match(
        self,
        match_id: str,
        token: str = "",
        *,
        at_seq: int | None = None,
        as_seat: int | None = None,
    ) -> MatchView:
        request = pb.GetMatchRequest(match_id=match_id, at_seq=at_seq, as_seat=as_seat)
        return (self._call(self._stub.GetMatch, request, token)).view

    def submit_move(self, view: MatchView, move: str, token: str) -> MatchView:
        """Play a move that was chosen from `view`, and return the view after it."""
        return self._submit(requests.move(view, move), token)

    def undo_move(self, view: MatchView, token: str) -> MatchView:
        """Take back the move that led to `view`, and return the view after that."""
        return (self._call(self._stub.UndoMove, requests.undo(view), token)).view

    def resign_match(self, match_id: str, token: str) -> MatchView:
        request = pb.ResignMatchRequest(match_id=match_id)
        return (self._call(self._stub.ResignMatch, request, token)).view

    def cancel_match(self, match_id: str, token: str) -> MatchView:
        """Call off a match that has not started, with a seat's token or the creator's."""
        request = pb.CancelMatchRequest(match_id=match_id)
        return (self._call(self._stub.CancelMatch, request, token)).view

    def rematch(self, match_id: str, token: str) -> pb.JoinMatchResponse:
        """Offer or accept the rematch of a finished match, and take one's seat in it."""
        offer = self._call(self._stub.Rematch, pb.RematchRequest(match_id=match_id), token)
        return self._join(offer.view, offer.view.seats[offer.seat].name, offer.seat, token)

    def watch_match(
        self,
        match_id: str,
        token: str = "",
        *,
        after: MatchView | None = None,
        latest_only: bool = False,
        as_seat: int | None = None,
        heartbeats: bool = False,
    ) -> Generator[pb.WatchMatchResponse, None, None]:
        """Each event after the view `after`, or from the first, until the match ends."""
        watch = Watch(self._receipts, match_id, after, latest_only, heartbeats, as_seat)
        retries = Retries(self._patience)
        while True:
            stream = self._stub.WatchMatch(watch.request, metadata=bearer(token))
            try:
                for update in stream:
                    retries.succeeded()
                    if watch.receive(update):
                        yield update
                return
            except grpc.RpcError as error:
                time.sleep(retries.pause_after(error))
            finally:
                stream.cancel()

    def play_match(
        self,
        match_id: str,
        token: str,
        *,
        after: MatchView | None = None,
        latest_only: bool = False,
        heartbeats: bool = False,
    ) -> PlayStream:
        """watch_match and submit_move for one seat in one stream, which costs the service less."""
        watch = Watch(self._receipts, match_id, after, latest_only, heartbeats)
        open_stream = partial(self._stub.PlayMatch, metadata=bearer(token))
        submit_alone = partial(self._submit, token=token)
        return PlayStream(Play(watch, self._patience), open_stream, submit_alone)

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

    def _join(
        self, before: MatchView, name: str, seat: int | None, token: str
    ) -> pb.JoinMatchResponse:
        request = requests.join(before.match_id, name, seat)
        joined = self._call(self._stub.JoinMatch, request, token)
        requests.check_commitment(before, joined.view)
        self._receipts.keep(joined.receipt)
        return joined

    def _submit(self, request: pb.SubmitMoveRequest, token: str) -> MatchView:
        accepted = self._call(self._stub.SubmitMove, request, token)
        self._receipts.keep(accepted.receipt)
        return accepted.view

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
