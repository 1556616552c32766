"""The blocking client: the asyncio client's code, over a transport that blocks."""

from collections.abc import Generator, Sequence
from os import PathLike
from typing import Self

from turnfold.v1.match_pb2 import MATCH_STATUS_UNSPECIFIED, MatchStatus, MatchSummary, MatchView
from turnfold.v1.match_service_pb2 import (
    ReviewMatchResponse,
    WatchEventsResponse,
    WatchMatchResponse,
)
from turnfold.v1.operator_service_pb2 import Act
from turnfold_client.addresses import transport_for
from turnfold_client.blocking import Facade, blocking, iterate, run, wrapped_in
from turnfold_client.connection import Connection
from turnfold_client.interruption_calls import InterruptionCalls
from turnfold_client.match_calls import MatchCalls
from turnfold_client.operator_calls import OperatorCalls
from turnfold_client.play_stream import AsyncPlayStream
from turnfold_client.requests import AskedEvent
from turnfold_client.retries import CONNECT_S, RETRY_S, RetryBudget
from turnfold_client.tokens import Token, TokenHeader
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


class _Calls(MatchCalls, InterruptionCalls, OperatorCalls):
    pass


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
        token: Token = "",
        token_header: TokenHeader = "authorization",
    ) -> None:
        """`address` is the gRPC port's HOST:PORT, or the HTTP port's ws:// or wss:// URL.

        `tls` trusts the system's authorities, and `tls_ca` only those in that PEM file.

        `token` is for the calls that are given none. Any token may be a function that returns one.
        """
        transport = transport_for(address, tls, tls_ca, token_header, blocks=True)
        connection = Connection(transport, RetryBudget(connect_s, retry_s), token)
        self._inner: _Calls = _Calls(connection)
        self.address = address.strip()

    list_games = blocking(MatchCalls.list_games)
    create_guest = blocking(MatchCalls.create_guest)
    replace_guest_token = blocking(MatchCalls.replace_guest_token)
    create_match = blocking(MatchCalls.create_match)
    find_match = blocking(MatchCalls.find_match)
    join_match = blocking(MatchCalls.join_match)
    leave_match = blocking(MatchCalls.leave_match)
    get_match = blocking(MatchCalls.get_match)
    get_match_details = blocking(MatchCalls.get_match_details)
    preview_move = blocking(MatchCalls.preview_move)
    submit_move = blocking(MatchCalls.submit_move)
    undo_move = blocking(MatchCalls.undo_move)
    resign_match = blocking(MatchCalls.resign_match)
    cancel_match = blocking(MatchCalls.cancel_match)
    rematch = blocking(MatchCalls.rematch)
    play_match = wrapped_in(PlayStream, MatchCalls.play_match)
    analyze = blocking(MatchCalls.analyze)
    export_match = blocking(MatchCalls.export_match)
    audit_match = blocking(MatchCalls.audit_match)
    list_keys = blocking(MatchCalls.list_keys)
    close = blocking(MatchCalls.close)

    make_offer = blocking(InterruptionCalls.make_offer)
    answer_offer = blocking(InterruptionCalls.answer_offer)
    resume_match = blocking(InterruptionCalls.resume_match)
    reclaim_seat = blocking(InterruptionCalls.reclaim_seat)
    send_signal = blocking(InterruptionCalls.send_signal)
    end_match = blocking(InterruptionCalls.end_match)
    adjust_clock = blocking(InterruptionCalls.adjust_clock)

    get_status = blocking(OperatorCalls.get_status)
    abort_match = blocking(OperatorCalls.abort_match)
    reissue_token = blocking(OperatorCalls.reissue_token)
    delete_match = blocking(OperatorCalls.delete_match)
    erase_player = blocking(OperatorCalls.erase_player)
    export_player = blocking(OperatorCalls.export_player)
    set_default_rules = blocking(OperatorCalls.set_default_rules)

    # The generators are written out: one that took *args would accept a wrong argument at the call,
    # and raise only at the first next().

    def list_matches(
        self,
        game: str = "",
        status: MatchStatus.ValueType = MATCH_STATUS_UNSPECIFIED,
        token: Token = "",
        *,
        player_id: str = "",
        my_turn: bool = False,
        since_ms: int = 0,
        until_ms: int = 0,
        label: str = "",
    ) -> Generator[MatchSummary, None, None]:
        """The public matches or one player's, newest first, a page at a time."""
        yield from iterate(
            self._inner.list_matches(
                game,
                status,
                token,
                player_id=player_id,
                my_turn=my_turn,
                since_ms=since_ms,
                until_ms=until_ms,
                label=label,
            )
        )

    def watch_match(
        self,
        match_id: str,
        token: Token = "",
        *,
        after: MatchView | None = None,
        latest_only: bool = False,
        as_seat: int | None = None,
        heartbeats: bool = False,
        invitation: str = "",
    ) -> Generator[WatchMatchResponse, None, None]:
        """Each event after the view `after`, or from the first, until the match ends."""
        yield from iterate(
            self._inner.watch_match(
                match_id,
                token,
                after=after,
                latest_only=latest_only,
                as_seat=as_seat,
                heartbeats=heartbeats,
                invitation=invitation,
            )
        )

    def watch_events(
        self,
        token: Token = "",
        *,
        cursor: str = "",
        heartbeats: bool = False,
        kinds: Sequence[AskedEvent] = (),
        part: int = 0,
        parts: int = 0,
    ) -> Generator[WatchEventsResponse, None, None]:
        """The feed after `cursor`, or from its oldest event, without end."""
        yield from iterate(
            self._inner.watch_events(
                token, cursor=cursor, heartbeats=heartbeats, kinds=kinds, part=part, parts=parts
            )
        )

    def review_match(
        self, match_id: str, token: Token = ""
    ) -> Generator[ReviewMatchResponse, None, None]:
        """Each of the seat's decisions in a finished match, in order, as the workers rate it."""
        yield from iterate(self._inner.review_match(match_id, token))

    def list_acts(self, token: Token = "") -> Generator[Act, None, None]:
        """What has been done with the operator's token, newest first, a page at a time."""
        yield from iterate(self._inner.list_acts(token))

    def latest_receipt(self, match_id: str) -> str | None:
        """The newest that a join, a move or a watch has brought, as `audit --receipt` reads it."""
        return self._inner.latest_receipt(match_id)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
