"""Each call of MatchService. AsyncClient inherits them, and Client wraps them."""

from collections.abc import AsyncGenerator, Mapping, Sequence
from contextlib import aclosing, closing

from turnfold.v1 import match_service_pb2 as pb
from turnfold.v1.game_pb2 import GameInfo
from turnfold.v1.match_pb2 import (
    MATCH_STATUS_OPEN,
    MATCH_STATUS_UNSPECIFIED,
    MatchStatus,
    MatchSummary,
    MatchView,
    RatedMove,
    Seat,
)
from turnfold_client import requests
from turnfold_client.connection import Connection, ResumedStream
from turnfold_client.errors import TurnfoldError
from turnfold_client.play_stream import AsyncPlayStream
from turnfold_client.receipts import Receipts
from turnfold_client.tokens import Token
from turnfold_client.watch import Watch

FIND_TRIES = 5
# What JoinMatch says once a reserved seat, or its match, has gone.
RESERVATION_LAPSED = ("NO_OPEN_SEAT", "MATCH_OVER", "MATCH_NOT_FOUND")


class MatchCalls:
    # Await only the connection and its transport here: Client runs this with no event loop.

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._receipts = Receipts()

    async def list_games(self) -> list[GameInfo]:
        response = await self._connection.call(pb.ListGamesRequest(), pb.ListGamesResponse, None)
        return list(response.games)

    async def create_guest(self) -> pb.CreateGuestResponse:
        """A new player, with no account. Keep the token: it is the only way to be that player."""
        return await self._connection.call(pb.CreateGuestRequest(), pb.CreateGuestResponse, None)

    async def replace_guest_token(self, token: str, *, request_id: str = "") -> str:
        """A guest's new token. Every device that has the old one is signed out."""
        request_id = request_id or requests.secret_id()
        request = pb.ReplaceGuestTokenRequest(token=token, request_id=request_id)
        return (await self._connection.call(request, pb.ReplaceGuestTokenResponse, None)).token

    async def create_match(
        self,
        game: str,
        seats: Sequence[str | Seat],
        *,
        options: Mapping[str, str] | None = None,
        private: bool = False,
        public: bool = False,
        hints: bool = False,
        turn_s: int | None = None,
        bank_s: int | None = None,
        increment_s: int = 0,
        hand_to_ai: bool = False,
        offers: Sequence[requests.AskedOffer] = (),
        pause_s: int = 0,
        start_by_s: int = 0,
        api_key: str = "",
        token: Token = "",
        labels: Mapping[str, str] | None = None,
        component_set: str = "",
        component_file: str = "",
        rules_version: int = 0,
        request_id: str = "",
    ) -> pb.CreateMatchResponse:
        """Each seat is "open", an AI (a level or "bot:NAME"), or a Seat that names a player."""
        request = pb.CreateMatchRequest(
            game=game,
            seats=requests.seats(seats),
            options=options,
            private=private,
            public=public,
            hints=hints,
            clock=requests.clock(turn_s, hand_to_ai, bank_s, increment_s),
            offers=requests.offer_kinds(offers),
            pause_s=pause_s,
            start_by_s=start_by_s,
            labels=labels,
            component_set=component_set,
            component_file=component_file,
            rules_version=rules_version,
            api_key=api_key.strip(),
            request_id=request_id or requests.secret_id(),
        )
        return await self._connection.call(request, pb.CreateMatchResponse, token)

    async def list_matches(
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
    ) -> AsyncGenerator[MatchSummary, None]:
        """The public matches or one player's, newest first, a page at a time."""
        request = pb.ListMatchesRequest(
            game=game,
            status=status,
            page_size=requests.PAGE_SIZE,
            player_id=player_id,
            my_turn=my_turn,
            since_ms=since_ms,
            until_ms=until_ms,
            label=label,
        )
        async for page in self._connection.pages(request, pb.ListMatchesResponse, token):
            for match in page.matches:
                yield match

    async def find_match(
        self,
        game: str,
        name: str = "",
        token: Token = "",
        *,
        players: int = 0,
        options: Mapping[str, str] | None = None,
        turn_s: int | None = None,
        bank_s: int | None = None,
        increment_s: int = 0,
        hand_to_ai: bool = False,
        offers: Sequence[requests.AskedOffer] = (),
        api_key: str = "",
        component_set: str = "",
        public: bool = False,
        wait: bool = False,
    ) -> pb.JoinMatchResponse:
        """Seat a player in the oldest waiting match with these settings, or in a new one.

        With `wait`, return only once it has started, and move to meet anybody who waits elsewhere.
        """
        request = pb.FindMatchRequest(
            game=game,
            players=players,
            options=options,
            clock=requests.clock(turn_s, hand_to_ai, bank_s, increment_s),
            offers=requests.offer_kinds(offers),
            api_key=api_key.strip(),
            component_set=component_set,
            public=public,
        )
        joined = await self._find(request, name, token)
        while wait and joined.view.status == MATCH_STATUS_OPEN:
            request.waiting_in = joined.view.match_id
            if view := await self._start_of(joined.view, token):
                joined.view.CopyFrom(view)
            else:
                joined = await self._find(request, name, token)
        return joined

    async def join_match(
        self,
        match_id: str,
        name: str = "",
        token: Token = "",
        *,
        seat: int | None = None,
        invitation: str = "",
        request_id: str = "",
    ) -> pb.JoinMatchResponse:
        """Take an open seat, adding entropy to the deal. A private match needs its invitation."""
        before = await self.get_match(match_id, token, invitation=invitation)
        return await self._join(before, name, seat, token, invitation, request_id)

    async def leave_match(self, match_id: str, token: Token = "") -> MatchView:
        """Free one's seat before the start, or decline a reserved one."""
        request = pb.LeaveMatchRequest(match_id=match_id)
        return (await self._connection.call(request, pb.LeaveMatchResponse, token)).view

    async def get_match(
        self,
        match_id: str,
        token: Token = "",
        *,
        at_seq: int | None = None,
        as_seat: int | None = None,
        invitation: str = "",
    ) -> MatchView:
        details = await self.get_match_details(
            match_id, token, at_seq=at_seq, as_seat=as_seat, invitation=invitation
        )
        return details.view

    async def get_match_details(
        self,
        match_id: str,
        token: Token = "",
        *,
        at_seq: int | None = None,
        as_seat: int | None = None,
        invitation: str = "",
    ) -> pb.GetMatchResponse:
        """As get_match, with `no_worker` and `rematch_id` beside the view."""
        request = pb.GetMatchRequest(
            match_id=match_id, at_seq=at_seq, as_seat=as_seat, invitation=invitation
        )
        return await self._connection.call(request, pb.GetMatchResponse, token)

    async def preview_move(
        self, view: MatchView, move: str, token: Token = ""
    ) -> pb.PreviewMoveResponse:
        """How a move from `view` would turn out, as far as that is certain. It plays nothing."""
        request = pb.PreviewMoveRequest(match_id=view.match_id, seq=view.seq, move=move)
        return await self._connection.call(request, pb.PreviewMoveResponse, token)

    async def submit_move(
        self, view: MatchView, move: str, token: Token = "", *, request_id: str = ""
    ) -> MatchView:
        """Play a move that was chosen from `view`, and return the view after it."""
        return await self._submit(requests.move(view, move, request_id), token)

    async def undo_move(
        self, view: MatchView, token: Token = "", *, request_id: str = ""
    ) -> MatchView:
        """Take back the move that led to `view`, and return the view after that."""
        request = requests.undo(view, request_id)
        return (await self._connection.call(request, pb.UndoMoveResponse, token)).view

    async def resign_match(self, match_id: str, token: Token = "") -> MatchView:
        request = pb.ResignMatchRequest(match_id=match_id)
        return (await self._connection.call(request, pb.ResignMatchResponse, token)).view

    async def cancel_match(self, match_id: str, token: Token = "") -> MatchView:
        """Call off a match that has not started, as its creator."""
        request = pb.CancelMatchRequest(match_id=match_id)
        return (await self._connection.call(request, pb.CancelMatchResponse, token)).view

    async def rematch(
        self, match_id: str, token: Token = "", *, request_id: str = ""
    ) -> pb.JoinMatchResponse:
        """Offer or accept the rematch of a finished match, and take one's seat in it."""
        request = pb.RematchRequest(match_id=match_id)
        offer = await self._connection.call(request, pb.RematchResponse, token)
        name = offer.view.seats[offer.seat].name
        return await self._join(offer.view, name, offer.seat, token, request_id=request_id)

    async def watch_match(
        self,
        match_id: str,
        token: Token = "",
        *,
        after: MatchView | None = None,
        latest_only: bool = False,
        as_seat: int | None = None,
        heartbeats: bool = False,
        invitation: str = "",
    ) -> AsyncGenerator[pb.WatchMatchResponse, None]:
        """Each event after the view `after`, or from the first, until the match ends."""
        watch = Watch(self._receipts, match_id, after, latest_only, heartbeats, as_seat, invitation)
        stream = ResumedStream(self._connection, watch.request, pb.WatchMatchResponse, token)
        with closing(stream):
            while (update := await stream.read(watch.silence_s)) is not None:
                if watch.receive(update):
                    yield update

    def play_match(
        self,
        match_id: str,
        token: Token = "",
        *,
        after: MatchView | None = None,
        latest_only: bool = False,
        heartbeats: bool = False,
    ) -> AsyncPlayStream:
        """watch_match and submit_move for one seat in one stream, which costs the server less."""
        watch = Watch(self._receipts, match_id, after, latest_only, heartbeats)
        return AsyncPlayStream(self._connection, watch, token, self._submit)

    async def watch_events(
        self,
        token: Token = "",
        *,
        cursor: str = "",
        heartbeats: bool = False,
        kinds: Sequence[requests.AskedEvent] = (),
        part: int = 0,
        parts: int = 0,
    ) -> AsyncGenerator[pb.WatchEventsResponse, None]:
        """The feed after `cursor`, or from its oldest event, without end."""
        request = pb.WatchEventsRequest(
            cursor=cursor, kinds=requests.event_kinds(kinds), part=part, parts=parts
        )
        stream = ResumedStream(
            self._connection, request, pb.WatchEventsResponse, token, is_endless=True
        )
        with closing(stream):
            while (message := await stream.read()) is not None:
                request.cursor = message.cursor
                if heartbeats or message.HasField("summary"):
                    yield message

    async def analyze(self, match_id: str, token: Token = "") -> list[RatedMove]:
        """The best moves for the seat, which must be to move in a match with hints."""
        request = pb.AnalyzeRequest(match_id=match_id)
        response = await self._connection.call(request, pb.AnalyzeResponse, token)
        return list(response.moves)

    async def review_match(
        self, match_id: str, token: Token = ""
    ) -> AsyncGenerator[pb.ReviewMatchResponse, None]:
        """Each of the seat's decisions in a finished match, in order, as the workers rate it."""
        request, last_seq = pb.ReviewMatchRequest(match_id=match_id), 0
        stream = ResumedStream(self._connection, request, pb.ReviewMatchResponse, token)
        with closing(stream):
            while (decision := await stream.read()) is not None:
                # A stream that is opened again begins from the first.
                if decision.seq > last_seq:
                    last_seq = decision.seq
                    yield decision

    async def export_match(self, match_id: str, token: Token = "", *, invitation: str = "") -> str:
        """The match's record, as JSON Lines."""
        request = pb.ExportMatchRequest(match_id=match_id, invitation=invitation)
        parts = await self._connection.read_all(request, pb.ExportMatchResponse, token)
        return "".join(part.text for part in parts)

    async def audit_match(
        self, match_id: str, token: Token = "", *, invitation: str = ""
    ) -> pb.AuditMatchResponse:
        """The service's own audit of a finished match. For proof, audit its record elsewhere."""
        request = pb.AuditMatchRequest(match_id=match_id, invitation=invitation)
        return await self._connection.call(request, pb.AuditMatchResponse, token)

    async def list_keys(self) -> list[pb.SigningKey]:
        response = await self._connection.call(pb.ListKeysRequest(), pb.ListKeysResponse, None)
        return list(response.keys)

    def latest_receipt(self, match_id: str) -> str | None:
        """The newest that a join, a move or a watch has brought, as `audit --receipt` reads it."""
        return self._receipts.as_text(match_id)

    async def close(self) -> None:
        await self._connection.close()

    async def _find(
        self, request: pb.FindMatchRequest, name: str, token: Token
    ) -> pb.JoinMatchResponse:
        for _ in range(FIND_TRIES - 1):
            found = await self._connection.call(request, pb.FindMatchResponse, token)
            try:
                return await self._take_found_seat(found, name, token)
            except TurnfoldError as error:
                if error.reason not in RESERVATION_LAPSED:
                    raise
        found = await self._connection.call(request, pb.FindMatchResponse, token)
        return await self._take_found_seat(found, name, token)

    async def _start_of(self, waiting: MatchView, token: Token) -> MatchView | None:
        """Return the view once the match has started or ended, or None if it is time to move."""
        updates = self.watch_match(waiting.match_id, token, after=waiting, heartbeats=True)
        async with aclosing(updates):
            async for update in updates:
                if update.HasField("view") and update.view.status != MATCH_STATUS_OPEN:
                    return update.view
                if update.find_again:
                    break
        return None

    async def _take_found_seat(
        self, found: pb.FindMatchResponse, name: str, token: Token
    ) -> pb.JoinMatchResponse:
        if not found.view.seats[found.seat].open:
            return pb.JoinMatchResponse(view=found.view, seat=found.seat)
        try:
            return await self._join(found.view, name, found.seat, token)
        except TurnfoldError as error:
            if error.reason != "ALREADY_SEATED":
                raise
        # The player's other device joined first. Finding again might begin a second match.
        view = await self.get_match(found.view.match_id, token)
        return pb.JoinMatchResponse(view=view, seat=view.my_seat)

    async def _join(
        self,
        before: MatchView,
        name: str,
        seat: int | None,
        token: Token,
        invitation: str = "",
        request_id: str = "",
    ) -> pb.JoinMatchResponse:
        request = requests.join(before.match_id, name, seat, invitation, request_id)
        joined = await self._connection.call(request, pb.JoinMatchResponse, token)
        requests.check_commitment(before, joined.view)
        self._receipts.keep(joined.receipt)
        return joined

    async def _submit(self, request: pb.SubmitMoveRequest, token: Token) -> MatchView:
        accepted = await self._connection.call(request, pb.SubmitMoveResponse, token)
        self._receipts.keep(accepted.receipt)
        return accepted.view
