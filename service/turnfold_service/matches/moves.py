"""What a seat asks of a match in play: to see it, to try a move, to move, to undo and to resign."""

from collections.abc import Awaitable, Sequence
from dataclasses import dataclass
from functools import partial

from turnfold.v1 import match_service_pb2 as pb
from turnfold_engine.match import decide
from turnfold_engine.match.events import Event
from turnfold_engine.match.match import Match
from turnfold_engine.match.people import People
from turnfold_engine.views.preview import preview
from turnfold_engine.views.wire import nested
from turnfold_service import validation
from turnfold_service.auth import policy
from turnfold_service.auth.principal import Principal
from turnfold_service.clocks.timekeeper import Timekeeper
from turnfold_service.errors import MalformedRequest
from turnfold_service.jobs.registry import WorkerRegistry
from turnfold_service.log.reader import Log
from turnfold_service.log.reading import read_match
from turnfold_service.log.steps import Step, encode
from turnfold_service.log.writer import Change, Outcome, Writer
from turnfold_service.matches.rematches import Rematches
from turnfold_service.matches.waiting import WaitingPlayers
from turnfold_service.redis.clock import now_ms
from turnfold_service.settings import Settings

# Every move has this reply, so its fields are not looked up by name.
VIEW_FIELD = pb.SubmitMoveResponse.VIEW_FIELD_NUMBER
RECEIPT_FIELD = pb.SubmitMoveResponse.RECEIPT_FIELD_NUMBER


@dataclass
class Moves:
    """Serves the calls by which a seat plays."""

    _log: Log
    _writer: Writer
    _registry: WorkerRegistry
    _rematches: Rematches
    _waiting: WaitingPlayers
    _timekeeper: Timekeeper
    _settings: Settings

    async def get_match(self, request: pb.GetMatchRequest, caller: Principal) -> bytes:
        read = await read_match(self._log, request.match_id, caller.invited_by(request.invitation))
        viewer = read.viewer(request.as_seat if request.HasField("as_seat") else None)
        match = head = read.match
        if request.HasField("at_seq"):
            match = await self._earlier(head, "at_seq", request.at_seq)
        response = pb.GetMatchResponse(
            no_worker=await self._registry.lacks_worker(head),
            rematch_id=await self._rematch_of(head),
        )
        if caller.is_staff:
            response.labels.update((await self._log.people.read(head.id)).labels)
        await self._waiting.note_call(head, viewer.seat)
        view = (step := Step(None, match)).view(viewer)
        if not request.HasField("at_seq"):
            if head.deadline_ms and self._timekeeper.is_behind:
                await self._timekeeper.catch_up()
            view += self._timekeeper.amendment(head, viewer.seat)
        receipt = step.receipt(self._settings.signing_key) if request.with_receipt else None
        return encode(response, view=view, receipt=receipt)

    async def preview_move(
        self, request: pb.PreviewMoveRequest, caller: Principal
    ) -> pb.PreviewMoveResponse:
        text = validation.move(request.move)
        read = await read_match(self._log, request.match_id, caller)
        seat, match = read.seat(), await self._earlier(read.match, "seq", request.seq)
        decide.check_turn(match, seat, match.seq, is_person=True)
        return preview(match, seat, text)

    async def submit_move(self, request: pb.SubmitMoveRequest, caller: Principal) -> bytes:
        outcome = await self.move(validation.match_id(request.match_id), request, caller)
        receipt = outcome.step.receipt(self._settings.signing_key) if request.with_receipt else None
        response = nested(VIEW_FIELD, outcome.view)
        return response + nested(RECEIPT_FIELD, receipt) if receipt else response

    def move(
        self, match_id: str, request: pb.SubmitMoveRequest, caller: Principal
    ) -> Awaitable[Outcome]:
        text = validation.move(request.move)
        request_id = validation.request_id(request.request_id)

        def play(match: Match, seat: int, digest: str) -> Sequence[Event]:
            return decide.move(
                match,
                seat=seat,
                text=text,
                expected_seq=request.expected_seq,
                by="person",
                time_ms=now_ms(),
                request=digest,
            )

        authorise = partial(policy.authorise_seat, caller)
        return self._writer.change_once(match_id, caller, request_id, authorise, play)

    async def undo_move(self, request: pb.UndoMoveRequest, caller: Principal) -> bytes:
        request_id = validation.request_id(request.request_id)
        match_id, seq = validation.match_id(request.match_id), request.expected_seq

        def undo(match: Match, seat: int, digest: str) -> Sequence[Event]:
            return decide.undo(match, seat=seat, expected_seq=seq, time_ms=now_ms(), request=digest)

        authorise = partial(policy.authorise_seat, caller)
        outcome = await self._writer.change_once(match_id, caller, request_id, authorise, undo)
        return encode(pb.UndoMoveResponse(), view=outcome.view)

    async def resign_match(self, request: pb.ResignMatchRequest, caller: Principal) -> bytes:
        def resign(match: Match, people: People) -> Change:
            seat = policy.authorise_seat(caller, match, people)
            if seat in match.forfeited:
                return Change((), seat)
            return Change(decide.resign(match, seat=seat, time_ms=now_ms()), seat)

        outcome = await self._writer.change(validation.match_id(request.match_id), caller, resign)
        return encode(pb.ResignMatchResponse(), view=outcome.view)

    async def _earlier(self, head: Match, field: str, seq: int) -> Match:
        if not 1 <= seq <= head.seq:
            raise MalformedRequest(f"{field} is from 1 to {head.seq}, not {seq}")
        return await self._log.earlier(head, seq)

    async def _rematch_of(self, match: Match) -> str:
        """Return the ID of the match's rematch, or an empty string if it has none."""
        if not match.is_over:
            return ""
        rematch_id, exists = await self._rematches.find(match.id)
        return rematch_id if exists else ""
