"""One seat's PlayMatch stream, for asyncio."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Any, Self

import grpc

from turnfold.v1 import match_service_pb2 as pb
from turnfold.v1.match_pb2 import MatchView
from turnfold_client import requests
from turnfold_client.following import Play

Outbox = asyncio.Queue[pb.PlayMatchRequest | None]


class AsyncPlayStream:
    """PlayStream, for one task at a time."""

    def __init__(
        self,
        play: Play,
        open_stream: Callable[..., Any],
        submit_alone: Callable[[pb.SubmitMoveRequest], Awaitable[object]],
    ) -> None:
        self._play = play
        self._open_stream = open_stream
        self._submit_alone = submit_alone
        self._stream: Any = None
        self._outbox = Outbox()

    async def submit_move(self, view: MatchView, move: str) -> None:
        self._play.begin_move(request := requests.move(view, move))
        try:
            self._send_move()
            while self._play.unanswered and not self._play.has_ended:
                await self._read()
            if self._play.unanswered:
                await self._submit_alone(request)
        finally:
            self._play.unanswered = None

    async def close(self) -> None:
        self._play.has_ended = True
        self._hang_up()

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> pb.WatchMatchResponse:
        while not self._play.unread:
            if self._play.has_ended:
                raise StopAsyncIteration
            await self._read()
        return self._play.unread.popleft()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()

    def _send_move(self) -> None:
        if self._stream is not None:
            self._outbox.put_nowait(pb.PlayMatchRequest(move=self._play.unanswered))

    async def _read(self) -> None:
        if self._stream is None:
            self._outbox = Outbox()
            self._outbox.put_nowait(self._play.opening())
            self._stream = self._open_stream(_until_none(self._outbox))
        try:
            response = await self._stream.read()
        except grpc.RpcError as error:
            self._hang_up()
            await asyncio.sleep(self._play.pause_after_break(error))
            return
        except asyncio.CancelledError:
            # That cancels the call too. After a caller's timeout, the next read opens another.
            self._hang_up()
            raise
        if not isinstance(response, pb.PlayMatchResponse):
            await self.close()
        elif pause_s := self._play.receive(response):
            await asyncio.sleep(pause_s)
            self._send_move()

    def _hang_up(self) -> None:
        if self._stream is not None:
            self._stream.cancel()
            self._outbox.put_nowait(None)
            self._stream = None


async def _until_none(outbox: Outbox) -> AsyncIterator[pb.PlayMatchRequest]:
    while (request := await outbox.get()) is not None:
        yield request
