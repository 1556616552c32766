"""Builds each request once, so that every retry sends the same request_id."""

import secrets
from collections.abc import Mapping, Sequence

import grpc

from turnfold.v1 import match_service_pb2 as pb
from turnfold.v1.match_pb2 import MatchView, Seat
from turnfold_client.errors import TurnfoldError


def create(
    game: str, seats: Sequence[str], options: Mapping[str, str] | None, private: bool, hints: bool
) -> pb.CreateMatchRequest:
    if isinstance(seats, str):
        raise TypeError('seats is a list, such as ["open", "hard"]')
    return pb.CreateMatchRequest(
        game=game,
        seats=[
            Seat(open=True) if seat.strip().lower() == "open" else Seat(ai=seat or "?")
            for seat in seats
        ],
        options=options,
        private=private,
        hints=hints,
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


def advance(watch: pb.WatchMatchRequest, update: pb.WatchMatchResponse) -> bool:
    """Move the watch's starting point past the update. False for a heartbeat."""
    if not update.HasField("view"):
        return False
    watch.after_seq, watch.after_hash = update.seq, update.view.hash
    return True


def watch(match_id: str, after: MatchView | None, latest_only: bool) -> pb.WatchMatchRequest:
    request = pb.WatchMatchRequest(match_id=match_id, latest_only=latest_only, with_receipt=True)
    if after is not None:
        request.after_seq, request.after_hash = after.seq, after.hash
    return request


def check_commitment(before_joining: MatchView, joined: MatchView) -> None:
    """Entropy protects a deal only if the seed was fixed before the service received it."""
    if joined.commitment != before_joining.commitment:
        message = "the service changed its seed during the join, so it may have picked the deal"
        raise TurnfoldError(message, grpc.StatusCode.DATA_LOSS, "HISTORY_LOST")
