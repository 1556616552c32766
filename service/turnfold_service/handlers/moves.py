"""What a seat asks of a match in play. Each use case is: decode, authorise, decide, append."""

from turnfold.v1 import match_service_pb2 as pb
from turnfold_engine.match import decide, fairness
from turnfold_engine.match.match import Match
from turnfold_engine.views.match_view import match_view
from turnfold_service.clock import now_ms
from turnfold_service.errors import MalformedRequest
from turnfold_service.handlers import auth, validation
from turnfold_service.handlers.lobby import Lobby
from turnfold_service.live.encoding import as_field, signed_receipt
from turnfold_service.live.writer import Change, Outcome, Writer
from turnfold_service.settings import Settings
from turnfold_service.store.log import Log
from turnfold_service.store.roster import Roster


class Matches:
    def __init__(
        self, log: Log, writer: Writer, lobby: Lobby, roster: Roster, settings: Settings
    ) -> None:
        self._log = log
        self._writer = writer
        self._lobby = lobby
        self._roster = roster
        self._signing_key = settings.signing_key

    async def get(self, request: pb.GetMatchRequest, token: str) -> pb.GetMatchResponse:
        match = head = await self._log.load(validation.match_id(request.match_id))
        as_seat = request.as_seat if request.HasField("as_seat") else None
        viewer = auth.authorise_viewer(head, token, as_seat)
        if request.HasField("at_seq"):
            if not 1 <= request.at_seq <= head.seq:
                raise MalformedRequest(f"at_seq is from 1 to {head.seq}, not {request.at_seq}")
            match = await self._log.earlier(head, request.at_seq)
        return pb.GetMatchResponse(
            view=match_view(match, viewer),
            receipt=signed_receipt(self._signing_key, match) if request.with_receipt else None,
            no_worker=await self._roster.lacks_worker(head),
            rematch_id=await self._lobby.rematch_of(head),
        )

    async def submit_move(self, request: pb.SubmitMoveRequest, token: str) -> bytes:
        outcome = await self.move(validation.match_id(request.match_id), request, token)
        reply = as_field(pb.SubmitMoveResponse.VIEW_FIELD_NUMBER, outcome.view)
        if request.with_receipt:
            number = pb.SubmitMoveResponse.RECEIPT_FIELD_NUMBER
            reply += outcome.step.receipt(number, self._signing_key)
        return reply

    async def move(self, match_id: str, request: pb.SubmitMoveRequest, token: str) -> Outcome:
        text, request_id = validation.move(request.move), validation.request_id(request.request_id)

        def play(match: Match) -> Change:
            seat = auth.authorise_seat(match, token)
            digest = fairness.request_digest(seat, request_id)
            # A retry looks stale, so recognise it before deciding.
            if earlier := match.requests.seq_of(digest):
                return Change((), seat, earlier)
            events = decide.move(
                match,
                seat=seat,
                text=text,
                expected_seq=request.expected_seq,
                by="person",
                time_ms=now_ms(),
                request=digest,
            )
            return Change(events, seat)

        return await self._writer.change(match_id, play)

    async def undo(self, request: pb.UndoMoveRequest, token: str) -> bytes:
        request_id = validation.request_id(request.request_id)

        def take_back(match: Match) -> Change:
            seat = auth.authorise_seat(match, token)
            digest = fairness.request_digest(seat, request_id)
            if earlier := match.requests.seq_of(digest):
                return Change((), seat, earlier)
            events = decide.undo(
                match,
                seat=seat,
                expected_seq=request.expected_seq,
                time_ms=now_ms(),
                request=digest,
            )
            return Change(events, seat)

        outcome = await self._writer.change(validation.match_id(request.match_id), take_back)
        return as_field(pb.UndoMoveResponse.VIEW_FIELD_NUMBER, outcome.view)

    async def resign(self, request: pb.ResignMatchRequest, token: str) -> bytes:
        def give_up(match: Match) -> Change:
            seat = auth.authorise_seat(match, token)
            if seat in match.forfeited:
                return Change((), seat)
            return Change(decide.resign(match, seat=seat, time_ms=now_ms()), seat)

        outcome = await self._writer.change(validation.match_id(request.match_id), give_up)
        return as_field(pb.ResignMatchResponse.VIEW_FIELD_NUMBER, outcome.view)
