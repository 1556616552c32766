"""What players ask of a match. Each use case is: decode, authorise, decide, append."""

import secrets
import time
from collections.abc import AsyncIterator

from turnfold.v1 import match_pb2
from turnfold.v1 import match_service_pb2 as pb
from turnfold_engine import decide, fairness
from turnfold_engine.events import Seat
from turnfold_engine.match import Match
from turnfold_engine.record import record_lines
from turnfold_engine.refusals import Reason, Refusal
from turnfold_engine.registry import Registry
from turnfold_engine.signatures import public_key_of
from turnfold_engine.views import game_info, match_view
from turnfold_service import fields, tokens
from turnfold_service.faults import log_fault
from turnfold_service.settings import Settings
from turnfold_service.signing import signed_receipt
from turnfold_service.store.log import Log

LINES_PER_EXPORT_MESSAGE = 256


def now_ms() -> int:
    return time.time_ns() // 1_000_000


class Matches:
    def __init__(self, log: Log, games: Registry, token_key: bytes, settings: Settings) -> None:
        self._log = log
        self._games = games
        self._token_key = token_key
        self._settings = settings

    async def list_games(self, request: pb.ListGamesRequest, token: str) -> pb.ListGamesResponse:
        response = pb.ListGamesResponse()
        for game in self._games.newest_versions():
            try:
                response.games.append(game_info(game))
            except Refusal as fault:
                # One broken plug-in must not hide the other games.
                log_fault(fault)
        return response

    async def create(self, request: pb.CreateMatchRequest, token: str) -> pb.CreateMatchResponse:
        request_id = fields.secret_request_id(request.request_id)
        made = tokens.Secrets(self._token_key, "create", request_id)
        invitation = made.token("invitation") if request.private else ""
        steps = decide.create(
            self._games,
            match_id=made.match_id(),
            game_name=request.game,
            options=request.options,
            seats=[_seat(n, seat, made.token(f"seat {n}")) for n, seat in enumerate(request.seats)],
            seed=secrets.token_bytes(fairness.SEED_BYTES),
            time_ms=now_ms(),
            hints=request.hints,
            invitation_hash=tokens.hash_token(invitation),
        )
        # Each view is built before the append, so that a game that raises has changed nothing.
        match, view = steps[-1], match_view(steps[-1], None)
        if not await self._log.append(None, steps):
            match = await self._log.outcome_of(match.id, 1)
            self._check_retry_window(match.created.time_ms)
            view = match_view(match, None)
        return pb.CreateMatchResponse(
            view=view,
            seat_tokens=[
                made.token(f"seat {n}") if seat.token_hash else ""
                for n, seat in enumerate(match.created.seats)
            ],
            invitation=made.token("invitation") if match.created.private else "",
        )

    async def join(self, request: pb.JoinMatchRequest, token: str) -> pb.JoinMatchResponse:
        request_id = fields.secret_request_id(request.request_id)
        name, entropy = fields.name(request.name), fields.entropy(request.entropy)
        match_id = fields.match_id(request.match_id)
        seat_token = tokens.Secrets(self._token_key, f"join {match_id}", request_id).token("seat")
        token_hash = tokens.hash_token(seat_token)
        while True:
            match = await self._log.load(match_id)
            tokens.authorise_viewer(match, token)
            if earlier := next((j for j in match.joins if j.token_hash == token_hash), None):
                self._check_retry_window(earlier.time_ms)
                after = await self._log.outcome_of(match_id, earlier.seq)
                view = match_view(after, earlier.seat)
                break
            steps = decide.join(
                match,
                name=name,
                token_hash=token_hash,
                entropy=entropy,
                time_ms=now_ms(),
                seat=request.seat if request.HasField("seat") else None,
            )
            after, view = steps[-1], match_view(steps[-1], steps[-1].joins[-1].seat)
            if await self._log.append(match, steps):
                break
        return pb.JoinMatchResponse(
            view=view,
            seat=view.my_seat,
            seat_token=seat_token,
            receipt=self._receipt(after, request.with_receipt),
        )

    async def get(self, request: pb.GetMatchRequest, token: str) -> pb.GetMatchResponse:
        match = await self._log.load(fields.match_id(request.match_id))
        viewer = tokens.authorise_viewer(match, token)
        if request.HasField("at_seq"):
            if not 1 <= request.at_seq <= match.seq:
                raise fields.malformed(f"at_seq is from 1 to {match.seq}, not {request.at_seq}")
            match = await self._log.earlier(match, request.at_seq)
        receipt = self._receipt(match, request.with_receipt)
        return pb.GetMatchResponse(view=match_view(match, viewer), receipt=receipt)

    async def submit_move(self, request: pb.SubmitMoveRequest, token: str) -> pb.SubmitMoveResponse:
        text, request_id = fields.move(request.move), fields.request_id(request.request_id)
        match_id = fields.match_id(request.match_id)
        while True:
            match = await self._log.load(match_id)
            seat = tokens.authorise_seat(match, token)
            digest = fairness.request_digest(seat, request_id)
            # A retry looks stale, so recognise it before deciding.
            if earlier := match.seq_by_request.get(digest):
                after = await self._log.outcome_of(match_id, earlier)
                view = match_view(after, seat)
                break
            steps = decide.move(
                match,
                seat=seat,
                text=text,
                expected_seq=request.expected_seq,
                by="person",
                time_ms=now_ms(),
                request=digest,
            )
            after, view = steps[-1], match_view(steps[-1], seat)
            # If another append came first, the next pass finds our twin or refuses as stale.
            if await self._log.append(match, steps):
                break
        return pb.SubmitMoveResponse(view=view, receipt=self._receipt(after, request.with_receipt))

    async def export(
        self, request: pb.ExportMatchRequest, token: str
    ) -> AsyncIterator[pb.ExportMatchResponse]:
        match_id = fields.match_id(request.match_id)
        history: list[Match] = [match async for match in self._log.read(match_id)]
        if not tokens.is_same_token(token, self._settings.operator_token):
            tokens.authorise_viewer(history[-1], token)
            if not history[-1].is_over:
                message = "the record shows every card, so until the end only the operator gets it"
                raise Refusal(Reason.MATCH_NOT_OVER, f"the match is not over: {message}")
        lines = list(record_lines(history, self._settings.signing_key))
        for start in range(0, len(lines), LINES_PER_EXPORT_MESSAGE):
            text = b"".join(lines[start : start + LINES_PER_EXPORT_MESSAGE]).decode()
            yield pb.ExportMatchResponse(text=text)

    async def list_keys(self, request: pb.ListKeysRequest, token: str) -> pb.ListKeysResponse:
        key = self._settings.signing_key
        current = [public_key_of(key)] if key else []
        keys = dict.fromkeys([*current, *self._settings.retired_keys])
        listed = [pb.SigningKey(public_key=key, current=key in current) for key in keys]
        return pb.ListKeysResponse(keys=listed)

    def _receipt(self, match: Match, is_wanted: bool) -> match_pb2.Receipt | None:
        return signed_receipt(self._settings.signing_key, match) if is_wanted else None

    def _check_retry_window(self, first_time_ms: int) -> None:
        if now_ms() - first_time_ms >= self._settings.retry_window_ms:
            message = "this request_id was used too long ago to give its tokens again"
            raise Refusal(Reason.REQUEST_EXPIRED, message)


def _seat(number: int, asked: match_pb2.Seat, token: str) -> Seat:
    name = fields.name(asked.name)
    if asked.ai and asked.open:
        raise Refusal(Reason.BAD_SEATS, f"seat {number} cannot be both open and an AI's")
    if asked.ai:
        ai = fields.ai(asked.ai)
        return Seat(name=name or (ai if ai.startswith("bot:") else f"{ai.title()} AI"), ai=ai)
    if asked.open:
        return Seat(name=name)
    return Seat(name=name or decide.default_name(number), token_hash=tokens.hash_token(token))
