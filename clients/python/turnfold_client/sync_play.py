"""One seat's PlayMatch stream, blocking."""

import time
from collections.abc import Callable
from queue import SimpleQueue
from typing import Any, Self

import grpc

from turnfold.v1 import match_service_pb2 as pb
from turnfold.v1.match_pb2 import MatchView
from turnfold_client import requests
from turnfold_client.following import Play


class PlayStream:
    """Iterate over it for the updates. It is for one thread at a time."""

    def __init__(
        self,
        play: Play,
        open_stream: Callable[..., Any],
        submit_alone: Callable[[pb.SubmitMoveRequest], object],
    ) -> None:
        self._play = play
        self._open_stream = open_stream
        self._submit_alone = submit_alone
        self._stream: Any = None
        self._outbox: SimpleQueue[pb.PlayMatchRequest | None] = SimpleQueue()

    def submit_move(self, view: MatchView, move: str) -> None:
        """Return once the move is in the log. Its update comes in turn with the others."""
        self._play.begin_move(request := requests.move(view, move))
        try:
            self._send_move()
            while self._play.unanswered and not self._play.has_ended:
                self._read()
            if self._play.unanswered:
                # The match ended first, perhaps by this very move.
                self._submit_alone(request)
        finally:
            self._play.unanswered = None

    def close(self) -> None:
        self._play.has_ended = True
        self._hang_up()

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> pb.WatchMatchResponse:
        while not self._play.unread:
            if self._play.has_ended:
                raise StopIteration
            self._read()
        return self._play.unread.popleft()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _send_move(self) -> None:
        if self._stream is not None:
            self._outbox.put(pb.PlayMatchRequest(move=self._play.unanswered))

    def _read(self) -> None:
        if self._stream is None:
            self._outbox = SimpleQueue()
            self._outbox.put(self._play.opening())
            self._stream = self._open_stream(iter(self._outbox.get, None))
        try:
            response = next(self._stream, None)
        except grpc.RpcError as error:
            self._hang_up()
            time.sleep(self._play.pause_after_break(error))
            return
        if response is None:
            self.close()
        elif pause_s := self._play.receive(response):
            time.sleep(pause_s)
            self._send_move()

    def _hang_up(self) -> None:
        if self._stream is not None:
            self._stream.cancel()
            self._outbox.put(None)
            self._stream = None
