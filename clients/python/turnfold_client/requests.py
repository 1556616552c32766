"""Builds each request once, so that every retry sends the same request_id."""

import secrets
from collections.abc import Sequence
from typing import TypeAlias

import grpc

from turnfold.v1 import match_service_pb2 as pb
from turnfold.v1.match_pb2 import (
    OFFER_KIND_DRAW,
    OFFER_KIND_PAUSE,
    OFFER_KIND_TAKE_BACK,
    ActNote,
    Clock,
    MatchView,
    OfferKind,
    Seat,
)
from turnfold_client.errors import TurnfoldError

PAGE_SIZE = 100
OFFER_KINDS = {"draw": OFFER_KIND_DRAW, "takeback": OFFER_KIND_TAKE_BACK, "pause": OFFER_KIND_PAUSE}
EVENT_KINDS = {
    name.removeprefix("EVENT_KIND_").lower(): kind for name, kind in pb.EventKind.items() if kind
}

AskedOffer: TypeAlias = "str | OfferKind.ValueType"
AskedEvent: TypeAlias = "str | pb.EventKind.ValueType"


def secret_id() -> str:
    """For a create or a join, whose request_id gives its tokens to whoever repeats it."""
    return secrets.token_hex(16)


def seats(asked: Sequence[str | Seat]) -> list[Seat]:
    if isinstance(asked, str):
        raise TypeError('seats is a list, such as ["open", "hard"]')
    return [seat if isinstance(seat, Seat) else _named_seat(seat) for seat in asked]


def _named_seat(word: str) -> Seat:
    return Seat(open=True) if word.strip().lower() == "open" else Seat(ai=word or "?")


def clock(
    turn_s: int | None, hand_to_ai: bool, bank_s: int | None, increment_s: int
) -> Clock | None:
    if turn_s is None and bank_s is None and not (hand_to_ai or increment_s):
        return None
    return Clock(
        turn_s=turn_s or 0, hand_to_ai=hand_to_ai, bank_s=bank_s or 0, increment_s=increment_s
    )


def offer_kind(asked: AskedOffer) -> OfferKind.ValueType:
    """Take "draw", "take_back" or "pause", or the enum's own value."""
    if not isinstance(asked, str):
        return asked
    word = "".join(filter(str.isalpha, asked.lower()))
    if word not in OFFER_KINDS:
        raise ValueError(f'an offer is "draw", "take_back" or "pause", not {asked!r}')
    return OFFER_KINDS[word]


def offer_kinds(asked: Sequence[AskedOffer]) -> list[OfferKind.ValueType]:
    if isinstance(asked, str):
        raise TypeError('offers is a list, such as ["draw", "pause"]')
    return list(map(offer_kind, asked))


def event_kinds(asked: Sequence[AskedEvent]) -> list[pb.EventKind.ValueType]:
    """Take words such as "ended" and "turn_changed", or the enum's own values."""
    if isinstance(asked, str):
        raise TypeError('kinds is a list, such as ["started", "ended"]')
    return [_event_kind(one) if isinstance(one, str) else one for one in asked]


def _event_kind(asked: str) -> pb.EventKind.ValueType:
    if (word := asked.strip().lower().replace("-", "_")) not in EVENT_KINDS:
        raise ValueError(f"an event's kind is one of {', '.join(EVENT_KINDS)}, not {asked!r}")
    return EVENT_KINDS[word]


def note(by: str, reason: str = "") -> ActNote | None:
    return ActNote(name=by, reason=reason) if by or reason else None


def plain_id(given: str) -> str:
    return given or secrets.token_hex(8)


def join(
    match_id: str, name: str, seat: int | None, invitation: str, request_id: str
) -> pb.JoinMatchRequest:
    return pb.JoinMatchRequest(
        match_id=match_id,
        name=name,
        seat=seat,
        entropy=secrets.token_bytes(16),
        with_receipt=True,
        invitation=invitation,
        request_id=request_id or secret_id(),
    )


def move(view: MatchView, text: str, request_id: str) -> pb.SubmitMoveRequest:
    return pb.SubmitMoveRequest(
        match_id=view.match_id,
        move=text,
        expected_seq=view.seq,
        request_id=plain_id(request_id),
        with_receipt=True,
    )


def undo(view: MatchView, request_id: str) -> pb.UndoMoveRequest:
    return pb.UndoMoveRequest(
        match_id=view.match_id, expected_seq=view.seq, request_id=plain_id(request_id)
    )


def check_commitment(before_joining: MatchView, joined: MatchView) -> None:
    """Entropy protects a deal only if the seed was fixed before the service received it."""
    if joined.commitment != before_joining.commitment:
        message = "the service changed its seed during the join, so it may have picked the deal"
        raise TurnfoldError(message, grpc.StatusCode.DATA_LOSS, "HISTORY_LOST")
