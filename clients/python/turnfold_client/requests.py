"""Builds each request once, so that every retry sends the same request_id."""

import secrets
from collections.abc import Sequence

import grpc

from turnfold.v1 import match_service_pb2 as pb
from turnfold.v1.match_pb2 import Clock, MatchView, Seat
from turnfold_client.errors import TurnfoldError

PAGE_SIZE = 100


def secret_id() -> str:
    """For a create or a join, whose request_id gives its tokens to whoever repeats it."""
    return secrets.token_hex(16)


def seats(asked: Sequence[str | Seat]) -> list[Seat]:
    if isinstance(asked, str):
        raise TypeError('seats is a list, such as ["open", "hard"]')
    return [seat if isinstance(seat, Seat) else _named_seat(seat) for seat in asked]


def _named_seat(word: str) -> Seat:
    return Seat(open=True) if word.strip().lower() == "open" else Seat(ai=word or "?")


def clock(turn_s: int | None, hand_to_ai: bool) -> Clock | None:
    has_clock = turn_s is not None or hand_to_ai
    return Clock(turn_s=turn_s or 0, hand_to_ai=hand_to_ai) if has_clock else None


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
        request_id=request_id or secrets.token_hex(8),
        with_receipt=True,
    )


def undo(view: MatchView, request_id: str) -> pb.UndoMoveRequest:
    return pb.UndoMoveRequest(
        match_id=view.match_id, expected_seq=view.seq, request_id=request_id or secrets.token_hex(8)
    )


def check_commitment(before_joining: MatchView, joined: MatchView) -> None:
    """Entropy protects a deal only if the seed was fixed before the service received it."""
    if joined.commitment != before_joining.commitment:
        message = "the service changed its seed during the join, so it may have picked the deal"
        raise TurnfoldError(message, grpc.StatusCode.DATA_LOSS, "HISTORY_LOST")
