"""The calls that come between moves: offers, pauses, reclaims, signals and a referee's rulings."""

from collections.abc import Sequence

from turnfold.v1 import match_service_pb2 as pb
from turnfold.v1.match_pb2 import MatchView
from turnfold_client import requests
from turnfold_client.connection import Connection
from turnfold_client.tokens import Token


class InterruptionCalls:
    """AsyncClient inherits these, and Client wraps them."""

    _connection: Connection

    async def make_offer(
        self, match_id: str, kind: requests.AskedOffer, token: Token = "", *, request_id: str = ""
    ) -> MatchView:
        """Offer a "draw", a "take_back" or a "pause", if the match allows it."""
        request = pb.MakeOfferRequest(
            match_id=match_id,
            kind=requests.offer_kind(kind),
            request_id=requests.plain_id(request_id),
        )
        return (await self._connection.call(request, pb.MakeOfferResponse, token)).view

    async def answer_offer(
        self, view: MatchView, accept: bool, token: Token = "", *, request_id: str = ""
    ) -> MatchView:
        """Accept or refuse the offer that `view` shows. Refusing one's own withdraws it."""
        if not view.HasField("offer"):
            raise ValueError("the view shows no offer; answer from one that does")
        request = pb.AnswerOfferRequest(
            match_id=view.match_id,
            accept=accept,
            offer_seq=view.offer.seq,
            request_id=requests.plain_id(request_id),
        )
        return (await self._connection.call(request, pb.AnswerOfferResponse, token)).view

    async def resume_match(
        self, match_id: str, token: Token = "", *, request_id: str = ""
    ) -> MatchView:
        """End a pause."""
        request = pb.ResumeMatchRequest(match_id=match_id, request_id=requests.plain_id(request_id))
        return (await self._connection.call(request, pb.ResumeMatchResponse, token)).view

    async def reclaim_seat(
        self, match_id: str, token: Token = "", *, request_id: str = ""
    ) -> MatchView:
        """Take one's seat back from the AI that took it over after a timeout."""
        request = pb.ReclaimSeatRequest(match_id=match_id, request_id=requests.plain_id(request_id))
        return (await self._connection.call(request, pb.ReclaimSeatResponse, token)).view

    async def send_signal(self, match_id: str, text: str, token: Token = "") -> None:
        """Send a short text to the match's open watches. It is never stored."""
        request = pb.SendSignalRequest(match_id=match_id, text=text)
        await self._connection.call(request, pb.SendSignalResponse, token)

    async def end_match(
        self,
        match_id: str,
        token: Token = "",
        *,
        reason: str,
        forfeits: Sequence[int] = (),
        draw: bool = False,
        by: str = "",
    ) -> MatchView:
        """Rule forfeits, a draw, or with neither no result, as the backend or the operator."""
        request = pb.EndMatchRequest(
            match_id=match_id, forfeits=forfeits, reason=reason, draw=draw, note=requests.note(by)
        )
        return (await self._connection.call(request, pb.EndMatchResponse, token)).view

    async def adjust_clock(
        self,
        match_id: str,
        seat: int,
        add_s: int,
        token: Token = "",
        *,
        reason: str = "",
        by: str = "",
        request_id: str = "",
    ) -> MatchView:
        """Add time to a seat's clock. It is for the backend or the operator."""
        request = pb.AdjustClockRequest(
            match_id=match_id,
            seat=seat,
            add_s=add_s,
            reason=reason,
            note=requests.note(by),
            request_id=requests.plain_id(request_id),
        )
        return (await self._connection.call(request, pb.AdjustClockResponse, token)).view
