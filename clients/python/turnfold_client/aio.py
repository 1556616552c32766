"""The asyncio client."""

import asyncio
from collections.abc import AsyncGenerator, Awaitable, Callable, Mapping, Sequence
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
from turnfold_client.aio_play import AsyncPlayStream
from turnfold_client.following import Play, Watch
from turnfold_client.receipts import Receipts
from turnfold_client.tls import credentials
from turnfold_client.transport import (
    CALL_TIMEOUT_S,
    DEFAULT_ADDRESS,
    Patience,
    Retries,
    bearer,
    open_async_channel,
)

T = TypeVar("T")


class AsyncClient:
    """Client, for asyncio. Create it inside the event loop that will use it."""

    def __init__(
        self,
        address: str = DEFAULT_ADDRESS,
        *,
        connect_s: float = 3,
        retry_s: float = 300,
        tls: bool = False,
        tls_ca: str | PathLike[str] | None = None,
    ) -> None:
        self._channel = open_async_channel(address, credentials(tls, tls_ca))
        self.address = address.strip()
        self._stub = MatchServiceStub(self._channel)
        self._patience = Patience(address, connect_s, retry_s)
        self._receipts = Receipts()

    async def list_games(self) -> list[GameInfo]:
        return list((await self._call(self._stub.ListGames, pb.ListGamesRequest())).games)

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
        request = requests.create(game, seats, options, private, hints, turn_s, hand_to_ai)
        return await self._call(self._stub.CreateMatch, request, api_key)

    async def list_matches(
        self,
        game: str = "",
        status: MatchStatus.ValueType = MATCH_STATUS_UNSPECIFIED,
        token: str = "",
    ) -> AsyncGenerator[MatchSummary, None]:
        request = pb.ListMatchesRequest(game=game, status=status, page_size=requests.PAGE_SIZE)
        while True:
            page = await self._call(self._stub.ListMatches, request, token)
            for match in page.matches:
                yield match
            if not page.next_page_token:
                return
            request.page_token = page.next_page_token

    async def join_match(
        self, match_id: str, name: str = "", token: str = "", *, seat: int | None = None
    ) -> pb.JoinMatchResponse:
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
        return (await self._call(self._stub.GetMatch, request, token)).view

    async def submit_move(self, view: MatchView, move: str, token: str) -> MatchView:
        return await self._submit(requests.move(view, move), token)

    async def undo_move(self, view: MatchView, token: str) -> MatchView:
        return (await self._call(self._stub.UndoMove, requests.undo(view), token)).view

    async def resign_match(self, match_id: str, token: str) -> MatchView:
        request = pb.ResignMatchRequest(match_id=match_id)
        return (await self._call(self._stub.ResignMatch, request, token)).view

    async def cancel_match(self, match_id: str, token: str) -> MatchView:
        request = pb.CancelMatchRequest(match_id=match_id)
        return (await self._call(self._stub.CancelMatch, request, token)).view

    async def rematch(self, match_id: str, token: str) -> pb.JoinMatchResponse:
        offer = await self._call(self._stub.Rematch, pb.RematchRequest(match_id=match_id), token)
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
        watch = Watch(self._receipts, match_id, after, latest_only, heartbeats, as_seat)
        retries = Retries(self._patience)
        while True:
            stream = self._stub.WatchMatch(watch.request, metadata=bearer(token))
            try:
                async for update in stream:
                    retries.succeeded()
                    if watch.receive(update):
                        yield update
                return
            except grpc.RpcError as error:
                await asyncio.sleep(retries.pause_after(error))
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
        watch = Watch(self._receipts, match_id, after, latest_only, heartbeats)
        open_stream = partial(self._stub.PlayMatch, metadata=bearer(token))
        submit_alone = partial(self._submit, token=token)
        return AsyncPlayStream(Play(watch, self._patience), open_stream, submit_alone)

    async def analyze(self, match_id: str, token: str) -> list[RatedMove]:
        request = pb.AnalyzeRequest(match_id=match_id)
        return list((await self._call(self._stub.Analyze, request, token)).moves)

    async def export_match(self, match_id: str, token: str = "") -> str:
        async def read_all(request: pb.ExportMatchRequest, **settings: Any) -> str:
            parts = self._stub.ExportMatch(request, **settings)
            return "".join([part.text async for part in parts])

        return await self._call(read_all, pb.ExportMatchRequest(match_id=match_id), token)

    async def list_keys(self) -> list[pb.SigningKey]:
        return list((await self._call(self._stub.ListKeys, pb.ListKeysRequest())).keys)

    def latest_receipt(self, match_id: str) -> str | None:
        return self._receipts.as_text(match_id)

    async def close(self) -> None:
        self._patience.run_out()
        await self._channel.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()

    async def _join(
        self, before: MatchView, name: str, seat: int | None, token: str
    ) -> pb.JoinMatchResponse:
        request = requests.join(before.match_id, name, seat)
        joined = await self._call(self._stub.JoinMatch, request, token)
        requests.check_commitment(before, joined.view)
        self._receipts.keep(joined.receipt)
        return joined

    async def _submit(self, request: pb.SubmitMoveRequest, token: str) -> MatchView:
        accepted = await self._call(self._stub.SubmitMove, request, token)
        self._receipts.keep(accepted.receipt)
        return accepted.view

    async def _call(
        self, method: Callable[..., Awaitable[T]], request: object, token: str = ""
    ) -> T:
        retries = Retries(self._patience)
        while True:
            try:
                response = await method(request, metadata=bearer(token), timeout=CALL_TIMEOUT_S)
            except grpc.RpcError as error:
                await asyncio.sleep(retries.pause_after(error))
            else:
                retries.succeeded()
                return response
