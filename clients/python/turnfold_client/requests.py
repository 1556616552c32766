"""Builds each request once, so that every retry sends the same request_id."""

import secrets
from collections.abc import Mapping, Sequence

import grpc

from turnfold.v1 import match_service_pb2 as pb
from turnfold.v1.match_pb2 import Clock, MatchView, Seat
from turnfold_client.errors import TurnfoldError

PAGE_SIZE = 100


def create(
    game: str,
    seats: Sequence[str],
    options: Mapping[str, str] | None,
    private: bool,
    hints: bool,
    turn_s: int | None,
    hand_to_ai: bool,
) -> pb.CreateMatchRequest:
    if isinstance(seats, str):
        raise TypeError('seats is a list, such as ["open", "hard"]')
    has_clock = turn_s is not None or hand_to_ai
    return pb.CreateMatchRequest(
        game=game,
        seats=[
            Seat(open=True) if seat.strip().lower() == "open" else Seat(ai=seat or "?")
            for seat in seats
        ],
        options=options,
        private=private,
        hints=hints,
        clock=Clock(turn_s=turn_s or 0, hand_to_ai=hand_to_ai) if has_clock else None,
        request_id=secrets.token_hex(16),
    )


def join(match_id: str, name: str, seat: int | None) -> pb.JoinMatchRequest:
    return pb.JoinMatchRequest(
        match_id=match_id,
        name=name,
        seat=seat,
        entropy=secrets.token_bytes(16),
        with_receipt=True,
        request_id=secrets.token_hex(16),
    )


def move(view: MatchView, text: str) -> pb.SubmitMoveRequest:
    return pb.SubmitMoveRequest(
        match_id=view.match_id,
        move=text,
        expected_seq=view.seq,
        request_id=secrets.token_hex(8),
        with_receipt=True,
    )


def undo(view: MatchView) -> pb.UndoMoveRequest:
    return pb.UndoMoveRequest(
        match_id=view.match_id, expected_seq=view.seq, request_id=secrets.token_hex(8)
    )


def check_commitment(before_joining: MatchView, joined: MatchView) -> None:
    """Entropy protects a deal only if the seed was fixed before the service received it."""
    if joined.commitment != before_joining.commitment:
        message = "the service changed its seed during the join, so it may have picked the deal"
        raise TurnfoldError(message, grpc.StatusCode.DATA_LOSS, "HISTORY_LOST")
