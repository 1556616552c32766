"""What a seat asks between moves: to offer, to answer, to end a pause, and to come back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Protocol

from google.protobuf.message import Message

from turnfold.v1 import match_service_pb2 as pb
from turnfold_engine.match import interruptions
from turnfold_engine.match.events import Event
from turnfold_engine.match.match import Match
from turnfold_service import validation
from turnfold_service.auth import policy
from turnfold_service.auth.principal import Principal
from turnfold_service.log.steps import encode
from turnfold_service.log.writer import Writer
from turnfold_service.redis.clock import now_ms


class SeatsRequest(Protocol):
    """A request that a seat may have to send again."""

    match_id: str
    request_id: str


@dataclass
class Offers:
    """Serves MakeOffer, AnswerOffer, ResumeMatch and ReclaimSeat."""

    _writer: Writer

    async def make_offer(self, request: pb.MakeOfferRequest, caller: Principal) -> bytes:
        offer = partial(interruptions.offer, kind=validation.offer_kind(request.kind))
        return await self._once(request, caller, offer, pb.MakeOfferResponse())

    async def answer_offer(self, request: pb.AnswerOfferRequest, caller: Principal) -> bytes:
        answer = partial(interruptions.answer, accept=request.accept, offer_seq=request.offer_seq)
        return await self._once(request, caller, answer, pb.AnswerOfferResponse())

    async def resume_match(self, request: pb.ResumeMatchRequest, caller: Principal) -> bytes:
        return await self._once(request, caller, interruptions.resume, pb.ResumeMatchResponse())

    async def reclaim_seat(self, request: pb.ReclaimSeatRequest, caller: Principal) -> bytes:
        return await self._once(request, caller, interruptions.reclaim, pb.ReclaimSeatResponse())

    async def _once(
        self,
        request: SeatsRequest,
        caller: Principal,
        decide: Callable[..., Sequence[Event]],
        response: Message,
    ) -> bytes:
        def for_seat(match: Match, seat: int, digest: str) -> Sequence[Event]:
            return decide(match, seat=seat, time_ms=now_ms(), request=digest)

        request_id = validation.request_id(request.request_id)
        match_id, authorise = (
            validation.match_id(request.match_id),
            partial(policy.authorise_seat, caller),
        )
        outcome = await self._writer.change_once(match_id, caller, request_id, authorise, for_seat)
        return encode(response, view=outcome.view)
