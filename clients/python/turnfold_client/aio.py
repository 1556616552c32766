"""The asyncio client."""

import asyncio
from collections.abc import AsyncGenerator, Awaitable, Callable, Mapping, Sequence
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


class AsyncClient:
    """Client, for asyncio. Create it inside the event loop that will use it."""

    def __init__(
        self, address: str = DEFAULT_ADDRESS, *, connect_s: float = 3, retry_s: float = 300
    ) -> None:
        self._channel = grpc.aio.insecure_channel(address.strip(), list(CHANNEL_OPTIONS.items()))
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
    ) -> pb.CreateMatchResponse:
        request = requests.create(game, seats, options, private, hints)
        return await self._call(self._stub.CreateMatch, request)

    async def join_match(
        self, match_id: str, name: str = "", token: str = "", *, seat: int | None = None
    ) -> pb.JoinMatchResponse:
        before = await self.get_match(match_id, token)
        joined = await self._call(self._stub.JoinMatch, requests.join(match_id, name, seat), token)
        requests.check_commitment(before, joined.view)
        self._receipts.keep(joined.receipt)
        return joined

    async def get_match(
        self, match_id: str, token: str = "", *, at_seq: int | None = None
    ) -> MatchView:
        request = pb.GetMatchRequest(match_id=match_id, at_seq=at_seq)
        return (await self._call(self._stub.GetMatch, request, token)).view

    async def submit_move(self, view: MatchView, move: str, token: str) -> MatchView:
        accepted = await self._call(self._stub.SubmitMove, requests.move(view, move), token)
        self._receipts.keep(accepted.receipt)
        return accepted.view

    async def watch_match(
        self,
        match_id: str,
        token: str = "",
        *,
        after: MatchView | None = None,
        latest_only: bool = False,
    ) -> AsyncGenerator[pb.WatchMatchResponse, None]:
        request, retries = requests.watch(match_id, after, latest_only), Retries(self._patience)
        while True:
            stream = self._stub.WatchMatch(request, metadata=bearer(token))
            try:
                async for update in stream:
                    retries.succeeded()
                    if requests.advance(request, update):
                        self._receipts.keep(update.receipt)
                        yield update
                return
            except grpc.RpcError as error:
                await asyncio.sleep(retries.pause_after(error))
            finally:
                stream.cancel()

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
