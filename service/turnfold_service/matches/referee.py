"""What the backend or the operator may rule: an end to a match, and more time for a seat."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

from turnfold.v1 import match_service_pb2 as pb
from turnfold_engine.match import interruptions
from turnfold_engine.match.events import Event, Referee
from turnfold_engine.match.match import Match
from turnfold_engine.match.people import People
from turnfold_service import validation
from turnfold_service.auth import policy
from turnfold_service.auth.principal import Principal
from turnfold_service.errors import MalformedRequest
from turnfold_service.log.steps import encode
from turnfold_service.log.writer import Change, Writer
from turnfold_service.redis.clock import now_ms

logger = logging.getLogger(__name__)


@dataclass
class Rulings:
    """Serves EndMatch and AdjustClock."""

    _writer: Writer

    async def end_match(self, request: pb.EndMatchRequest, caller: Principal) -> bytes:
        by, reason = _referee(caller), validation.reason(request.reason, is_needed=True)
        match_id, forfeits, draw = (
            validation.match_id(request.match_id),
            request.forfeits,
            request.draw,
        )
        if forfeits and draw:
            raise MalformedRequest("a ruling has forfeits or a draw, and not both")

        def rule(match: Match, people: People) -> Change:
            now = now_ms()
            return Change(
                interruptions.rule(
                    match, by=by, reason=reason, forfeits=forfeits, draw=draw, time_ms=now
                )
            )

        outcome = await self._writer.change(match_id, caller, rule)
        if by == "backend":
            logger.info("the backend ruled on match %s", match_id, extra={"match_id": match_id})
        return encode(pb.EndMatchResponse(), view=outcome.view)

    async def adjust_clock(self, request: pb.AdjustClockRequest, caller: Principal) -> bytes:
        by, reason = _referee(caller), validation.reason(request.reason, is_needed=False)
        add_s = validation.seconds(request.add_s, "add_s", is_needed=True)
        request_id = validation.request_id(request.request_id)

        def add_time(match: Match, seat: None, digest: str) -> Sequence[Event]:
            return interruptions.adjust_clock(
                match,
                seat=request.seat,
                add_s=add_s,
                by=by,
                reason=reason,
                time_ms=now_ms(),
                request=digest,
            )

        match_id = validation.match_id(request.match_id)
        outcome = await self._writer.change_once(match_id, caller, request_id, _no_seat, add_time)
        return encode(pb.AdjustClockResponse(), view=outcome.view)


def _referee(caller: Principal) -> Referee:
    policy.authorise(caller, policy.REFEREE)
    return "operator" if "operator" in caller.roles else "backend"


def _no_seat(match: Match, people: People) -> None:
    """A referee acts for no seat, and so is shown no hand."""
