"""Before the first move: finding, creating, joining and calling off a match, and the rematch."""

import hashlib
import secrets
from collections.abc import Sequence

from turnfold.v1 import match_pb2
from turnfold.v1 import match_service_pb2 as pb
from turnfold_engine.match import decide, fairness
from turnfold_engine.match.events import Event, Joined, Seat
from turnfold_engine.match.match import Match
from turnfold_engine.rules.errors import BadSeats, RequestError
from turnfold_engine.rules.registry import check_player_count
from turnfold_engine.views.game_info import game_info
from turnfold_engine.views.match_view import match_view
from turnfold_service.clock import now_ms
from turnfold_service.errors import (
    MatchNotOver,
    RequestExpired,
    TooManyMatches,
    log_game_fault,
)
from turnfold_service.handlers import auth, validation
from turnfold_service.live.encoding import encode
from turnfold_service.live.writer import Change, Outcome, Writer
from turnfold_service.settings import Settings
from turnfold_service.store.store import Store


class Lobby:
    def __init__(self, store: Store, writer: Writer, settings: Settings) -> None:
        self._store = store
        self._writer = writer
        self._settings = settings

    async def list_games(self, request: pb.ListGamesRequest, token: str) -> pb.ListGamesResponse:
        response = pb.ListGamesResponse()
        for game in self._store.games.newest_versions():
            try:
                response.games.append(game_info(game))
            except RequestError as fault:
                # One broken plug-in must not hide the other games.
                log_game_fault(fault)
        return response

    async def list_matches(
        self, request: pb.ListMatchesRequest, token: str
    ) -> pb.ListMatchesResponse:
        games = self._store.games
        chosen = [games.newest(request.game)] if request.game.strip() else games.newest_versions()
        found, last = await self._store.listings.page(
            [game.name for game in chosen],
            validation.statuses(request.status),
            with_private=auth.is_same_token(token, self._settings.operator_token),
            before=validation.page_token(request.page_token),
            size=validation.page_size(request.page_size),
        )
        return pb.ListMatchesResponse(matches=found, next_page_token=last)

    async def create_match(self, request: pb.CreateMatchRequest, token: str) -> bytes:
        request_id = validation.secret_request_id(request.request_id)
        clock = validation.clock(request.clock) if request.HasField("clock") else None
        auth.authorise_creator(token, self._settings.api_key)
        # Before each seat is given a token, as a request can name 30,000.
        if len(request.seats) > (game := self._store.games.newest(request.game)).max_players:
            check_player_count(game, len(request.seats))
        made = auth.Secrets(self._store.token_key, "create", request_id)
        seats = [_seat(number, seat, made) for number, seat in enumerate(request.seats)]
        has_open_seat, seed = any(seat.is_open for seat in seats), self._seed()
        events = decide.create(
            self._store.games,
            match_id=made.match_id(),
            game_name=request.game,
            options=request.options,
            seats=seats,
            seed=seed,
            time_ms=now_ms(),
            hints=request.hints,
            invitation_hash=auth.hash_token(made.token("invitation") if request.private else ""),
            creator_hash=auth.hash_token(made.token("creator") if has_open_seat else ""),
            clock=clock,
            fixed_deal=bool(self._settings.fixed_seed),
        )
        outcome = await self._create(made.match_id(), events, seed)
        match = outcome.step.after
        if not outcome.seq:
            self._check_retry_window(match.created.time_ms)
        reply = pb.CreateMatchResponse(
            seat_tokens=[
                made.token(f"seat {n}") if seat.token_hash else ""
                for n, seat in enumerate(match.created.seats)
            ],
            invitation=made.token("invitation") if match.created.private else "",
            creator_token=made.token("creator") if match.created.creator_hash else "",
        )
        return encode(reply, view=outcome.view)

    async def join_match(self, request: pb.JoinMatchRequest, token: str) -> bytes:
        request_id = validation.secret_request_id(request.request_id)
        name, entropy = validation.name(request.name), validation.entropy(request.entropy)
        match_id, key = validation.match_id(request.match_id), self._store.token_key
        seat_token = auth.Secrets(key, f"join {match_id}", request_id).token("seat")
        token_hash = auth.hash_token(seat_token)

        def sit_down(match: Match) -> Change:
            auth.authorise_viewer(match, token)
            if earlier := next((j for j in match.joins if j.token_hash == token_hash), None):
                self._check_retry_window(earlier.time_ms)
                return Change((), earlier.seat, earlier.seq)
            events = decide.join(
                match,
                name=name,
                token_hash=token_hash,
                entropy=entropy,
                time_ms=now_ms(),
                seat=request.seat if request.HasField("seat") else None,
                bearer_hash=auth.hash_token(token),
            )
            joined = events[0]
            assert isinstance(joined, Joined)
            return Change(events, joined.seat)

        outcome = await self._writer.change(match_id, sit_down)
        reply = pb.JoinMatchResponse(seat=outcome.viewer or 0, seat_token=seat_token)
        receipt = outcome.step.receipt(self._settings.signing_key) if request.with_receipt else None
        return encode(reply, view=outcome.view, receipt=receipt)

    async def cancel_match(self, request: pb.CancelMatchRequest, token: str) -> bytes:
        def call_off(match: Match) -> Change:
            viewer = auth.authorise_canceller(match, token)
            if match.cut_short == "cancelled":
                return Change((), viewer)
            return Change(decide.stop(match, cause="cancelled", time_ms=now_ms()), viewer)

        outcome = await self._writer.change(validation.match_id(request.match_id), call_off)
        return encode(pb.CancelMatchResponse(), view=outcome.view)

    async def rematch(self, request: pb.RematchRequest, token: str) -> pb.RematchResponse:
        last = await self._store.log.load(validation.match_id(request.match_id))
        seat = auth.authorise_seat(last, token)
        if not last.is_over:
            raise MatchNotOver("a rematch follows a match that is over")
        seats = [
            Seat(name=one.name, reserved_hash=one.token_hash) if one.token_hash else one
            for one in last.seats
        ]
        match_id, seed = auth.rematch_id(self._store.token_key, last.id), self._seed()
        events = decide.create(
            self._store.games,
            match_id=match_id,
            game_name=last.game.name,
            options=last.created.options,
            seats=[*seats[1:], seats[0]],
            seed=seed,
            time_ms=now_ms(),
            hints=last.created.hints,
            invitation_hash=last.created.invitation_hash,
            clock=last.created.clock,
            rematch_of=last.id,
            fixed_deal=bool(self._settings.fixed_seed),
        )
        await self._create(match_id, events, seed)
        match = await self._store.log.load(match_id)
        return pb.RematchResponse(view=match_view(match, None), seat=(seat - 1) % len(seats))

    async def _create(self, match_id: str, events: Sequence[Event], seed: bytes) -> Outcome:
        store, limit = self._store, self._settings.max_matches
        if not await store.timers.has_room(limit) and not await store.log.exists(match_id):
            message = f"the service has its limit of {limit:,} unfinished matches; try again later"
            raise TooManyMatches(message)
        return await self._writer.create(events, seed)

    def _seed(self) -> bytes:
        if fixed := self._settings.fixed_seed:
            return hashlib.sha256(fixed.encode()).digest()
        return secrets.token_bytes(fairness.SEED_BYTES)

    def _check_retry_window(self, first_time_ms: int) -> None:
        if now_ms() - first_time_ms >= self._settings.retry_window_ms:
            message = "this request_id was used too long ago to give its tokens again"
            raise RequestExpired(message)


def _seat(number: int, asked: match_pb2.Seat, made: auth.Secrets) -> Seat:
    name = validation.name(asked.name)
    if asked.ai and asked.open:
        raise BadSeats(f"seat {number} cannot be both open and an AI's")
    if asked.ai:
        ai = validation.ai(asked.ai)
        return Seat(name=name or (ai if ai.startswith("bot:") else f"{ai.title()} AI"), ai=ai)
    if asked.open:
        return Seat(name=name)
    token_hash = auth.hash_token(made.token(f"seat {number}"))
    return Seat(name=name or decide.default_name(number), token_hash=token_hash)
