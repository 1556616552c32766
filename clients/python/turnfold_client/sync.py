"""The blocking client: the asyncio client's code, over a transport that blocks."""

from os import PathLike
from typing import Self

from turnfold.v1.match_service_pb2 import WatchMatchResponse
from turnfold_client.blocking import Facade, blocking, blocking_generator, run, wrapped_in
from turnfold_client.connection import Connection
from turnfold_client.grpc_transport import BlockingGrpcTransport
from turnfold_client.match_calls import MatchCalls
from turnfold_client.play_stream import AsyncPlayStream
from turnfold_client.retries import CONNECT_S, RETRY_S, RetryBudget
from turnfold_client.tls import credentials
from turnfold_client.transport import DEFAULT_ADDRESS


class PlayStream(Facade):
    """Iterate over it for the updates. It is for one thread at a time."""

    def __init__(self, inner: AsyncPlayStream) -> None:
        self._inner: AsyncPlayStream = inner

    submit_move = blocking(AsyncPlayStream.submit_move)
    close = blocking(AsyncPlayStream.close)

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> WatchMatchResponse:
        try:
            return run(self._inner.__anext__())
        except StopAsyncIteration:
            raise StopIteration from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class Client(Facade):
    """Calls one Turnfold service, from any number of threads.

    While the service is away or limits its rate, each call is retried safely: for `connect_s` if it
    has never answered, and for `retry_s` once it has. Then, and for any other error,
    TurnfoldError is raised.
    """

    def __init__(
        self,
        address: str = DEFAULT_ADDRESS,
        *,
        connect_s: float = CONNECT_S,
        retry_s: float = RETRY_S,
        tls: bool = False,
        tls_ca: str | PathLike[str] | None = None,
    ) -> None:
        """`tls` trusts the system's authorities, and `tls_ca` only those in that PEM file."""
        transport = BlockingGrpcTransport(address, credentials(tls, tls_ca))
        self._connection = Connection(transport, RetryBudget(connect_s, retry_s))
        self._inner: MatchCalls = MatchCalls(self._connection)
        self.address = address.strip()

    list_games = blocking(MatchCalls.list_games)
    create_match = blocking(MatchCalls.create_match)
    list_matches = blocking_generator(MatchCalls.list_matches)
    join_match = blocking(MatchCalls.join_match)
    get_match = blocking(MatchCalls.get_match)
    submit_move = blocking(MatchCalls.submit_move)
    undo_move = blocking(MatchCalls.undo_move)
    resign_match = blocking(MatchCalls.resign_match)
    cancel_match = blocking(MatchCalls.cancel_match)
    rematch = blocking(MatchCalls.rematch)
    watch_match = blocking_generator(MatchCalls.watch_match)
    play_match = wrapped_in(PlayStream, MatchCalls.play_match)
    analyze = blocking(MatchCalls.analyze)
    export_match = blocking(MatchCalls.export_match)
    list_keys = blocking(MatchCalls.list_keys)
    close = blocking(MatchCalls.close)

    def latest_receipt(self, match_id: str) -> str | None:
        """The newest that a join, a move or a watch has brought, as `audit --receipt` reads it."""
        return self._inner.latest_receipt(match_id)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
