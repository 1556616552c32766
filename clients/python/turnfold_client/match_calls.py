"""Each call of MatchService. AsyncClient inherits them, and Client wraps them."""

from collections.abc import AsyncGenerator, Mapping, Sequence

from turnfold.v1 import match_service_pb2 as pb
from turnfold.v1.game_pb2 import GameInfo
from turnfold.v1.match_pb2 import (
    MATCH_STATUS_UNSPECIFIED,
    MatchStatus,
    MatchSummary,
    MatchView,
    RatedMove,
)
from turnfold_client import requests
from turnfold_client.connection import Connection
from turnfold_client.errors import TurnfoldError
from turnfold_client.play_stream import AsyncPlayStream
from turnfold_client.receipts import Receipts
from turnfold_client.retries import Backoff
from turnfold_client.watch import Watch


class MatchCalls:
    # Await only the connection and its transport here: Client runs this with no event loop.

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._receipts = Receipts()

    async def list_games(self) -> list[GameInfo]:
        response = await self._connection.call(pb.ListGamesRequest(), pb.ListGamesResponse)
        return list(response.games)

    async def create_match(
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
        return await self._connection.call(request, pb.CreateMatchResponse, api_key)

    async def list_matches(
        self,
        game: str = "",
        status: MatchStatus.ValueType = MATCH_STATUS_UNSPECIFIED,
        token: str = "",
    ) -> AsyncGenerator[MatchSummary, None]:
        """Newest first, a page at a time. The operator's token adds the private matches."""
        request = pb.ListMatchesRequest(game=game, status=status, page_size=requests.PAGE_SIZE)
        while True:
            page = await self._connection.call(request, pb.ListMatchesResponse, token)
            for match in page.matches:
                yield match
            if not page.next_page_token:
                return
            request.page_token = page.next_page_token

    async def join_match(
        self, match_id: str, name: str = "", token: str = "", *, seat: int | None = None
    ) -> pb.JoinMatchResponse:
        """Take an open seat, adding entropy to the deal. A private match needs its invitation."""
        return await self._join(await self.get_match(match_id, token), name, seat, token)

    async def get_match(
        self,
        match_id: str,
        token: str = "",
        *,
        at_seq: int | None = None,
        as_seat: int | None = None,
    ) -> MatchView:
        request = pb.GetMatchRequest(match_id=match_id, at_seq=at_seq, as_seat=as_seat)
        return (await self._connection.call(request, pb.GetMatchResponse, token)).view

    async def submit_move(self, view: MatchView, move: str, token: str) -> MatchView:
        """Play a move that was chosen from `view`, and return the view after it."""
        return await self._submit(requests.move(view, move), token)

    async def undo_move(self, view: MatchView, token: str) -> MatchView:
        """Take back the move that led to `view`, and return the view after that."""
        request = requests.undo(view)
        return (await self._connection.call(request, pb.UndoMoveResponse, token)).view

    async def resign_match(self, match_id: str, token: str) -> MatchView:
        request = pb.ResignMatchRequest(match_id=match_id)
        return (await self._connection.call(request, pb.ResignMatchResponse, token)).view

    async def cancel_match(self, match_id: str, token: str) -> MatchView:
        """Call off a match that has not started, with a seat's token or the creator's."""
        request = pb.CancelMatchRequest(match_id=match_id)
        return (await self._connection.call(request, pb.CancelMatchResponse, token)).view

    async def rematch(self, match_id: str, token: str) -> pb.JoinMatchResponse:
        """Offer or accept the rematch of a finished match, and take one's seat in it."""
        request = pb.RematchRequest(match_id=match_id)
        offer = await self._connection.call(request, pb.RematchResponse, token)
        return await self._join(offer.view, offer.view.seats[offer.seat].name, offer.seat, token)

    async def watch_match(
        self,
        match_id: str,
        token: str = "",
        *,
        after: MatchView | None = None,
        latest_only: bool = False,
        as_seat: int | None = None,
        heartbeats: bool = False,
    ) -> AsyncGenerator[pb.WatchMatchResponse, None]:
        """Each event after the view `after`, or from the first, until the match ends."""
        watch = Watch(self._receipts, match_id, after, latest_only, heartbeats, as_seat)
        transport, backoff = self._connection.transport, Backoff(self._connection.budget)
        while True:
            stream = transport.open_stream(watch.request, pb.WatchMatchResponse, token)
            try:
                while (update := await stream.read()) is not None:
                    backoff.succeeded()
                    if watch.receive(update):
                        yield update
                return
            except TurnfoldError as error:
                await transport.sleep(backoff.pause_after(error))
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
    ) -> AsyncPlayStream:
        """watch_match and submit_move for one seat in one stream, which costs the server less."""
        watch = Watch(self._receipts, match_id, after, latest_only, heartbeats)
        return AsyncPlayStream(self._connection, watch, token, self._submit)

    async def analyze(self, match_id: str, token: str) -> list[RatedMove]:
        """The best moves for the seat, which must be to move in a match with hints."""
        request = pb.AnalyzeRequest(match_id=match_id)
        response = await self._connection.call(request, pb.AnalyzeResponse, token)
        return list(response.moves)

    async def export_match(self, match_id: str, token: str = "") -> str:
        """The match's record, as JSON Lines."""
        request = pb.ExportMatchRequest(match_id=match_id)
        parts = await self._connection.read_all(request, pb.ExportMatchResponse, token)
        return "".join(part.text for part in parts)

    async def list_keys(self) -> list[pb.SigningKey]:
        response = await self._connection.call(pb.ListKeysRequest(), pb.ListKeysResponse)
        return list(response.keys)

    def latest_receipt(self, match_id: str) -> str | None:
        """The newest that a join, a move or a watch has brought, as `audit --receipt` reads it."""
        return self._receipts.as_text(match_id)

    async def close(self) -> None:
        await self._connection.close()

    async def _join(
        self, before: MatchView, name: str, seat: int | None, token: str
    ) -> pb.JoinMatchResponse:
        request = requests.join(before.match_id, name, seat)
        joined = await self._connection.call(request, pb.JoinMatchResponse, token)
        requests.check_commitment(before, joined.view)
        self._receipts.keep(joined.receipt)
        return joined

    async def _submit(self, request: pb.SubmitMoveRequest, token: str) -> MatchView:
        accepted = await self._connection.call(request, pb.SubmitMoveResponse, token)
        self._receipts.keep(accepted.receipt)
        return accepted.view
