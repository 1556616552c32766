"""Makes tokens, and says who holds one."""

import hashlib
import hmac

from turnfold_engine.match import Match
from turnfold_engine.refusals import Reason, Refusal

MATCH_ID_LENGTH = 20


class Secrets:
    """The secrets of one CreateMatch or JoinMatch, which its retry must be able to make again."""

    def __init__(self, key: bytes, scope: str, request_id: str) -> None:
        request = f"{scope}\0{request_id}".encode()
        self._root = hmac.digest(key, request, "sha256")

    def match_id(self) -> str:
        return self._derive("match")[:MATCH_ID_LENGTH]

    def token(self, purpose: str) -> str:
        return self._derive(f"token {purpose}")[:32]

    def _derive(self, label: str) -> str:
        return hmac.digest(self._root, label.encode(), "sha256").hex()


def hash_token(token: str) -> str:
    """Unsalted, which is enough for 128 random bits. No token has no hash."""
    return hashlib.sha256(token.encode()).hexdigest() if token else ""


def is_same_token(given: str, expected: str) -> bool:
    return bool(expected) and hmac.compare_digest(hash_token(given), hash_token(expected))


def seat_of(match: Match, token: str) -> int | None:
    token_hash = hash_token(token)
    for number, seat in enumerate(match.seats):
        if seat.token_hash and hmac.compare_digest(seat.token_hash, token_hash):
            return number
    return None


def authorise_viewer(match: Match, token: str) -> int | None:
    """The token's seat, or None for a spectator who may watch."""
    if not token:
        if match.created.private:
            message = "this match is private; send a seat's token or the invitation"
            raise Refusal(Reason.TOKEN_REQUIRED, message)
        return None
    seat = seat_of(match, token)
    if seat is None and not hmac.compare_digest(match.created.invitation_hash, hash_token(token)):
        raise Refusal(Reason.WRONG_TOKEN, "the token is not one of this match's")
    return seat


def authorise_seat(match: Match, token: str) -> int:
    if not token:
        message = "send the seat's token in the metadata, as 'authorization: Bearer TOKEN'"
        raise Refusal(Reason.TOKEN_REQUIRED, message)
    seat = seat_of(match, token)
    if seat is None:
        raise Refusal(Reason.WRONG_TOKEN, "the token is not that of a seat in this match")
    return seat


def authorise_worker(token: str, worker_token: str) -> None:
    if not token:
        raise Refusal(Reason.TOKEN_REQUIRED, "send the worker token")
    if not worker_token:
        message = "the service was started without TURNFOLD_WORKER_TOKEN, so it takes no worker"
        raise Refusal(Reason.WRONG_TOKEN, message)
    if not is_same_token(token, worker_token):
        raise Refusal(Reason.WRONG_TOKEN, "the token is not the service's worker token")
