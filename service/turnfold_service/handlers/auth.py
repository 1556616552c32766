"""Makes tokens, and says who holds one."""

import hashlib
import hmac
from collections.abc import Iterable

from turnfold_engine.match.events import Seat
from turnfold_engine.match.match import Match
from turnfold_service.errors import MalformedRequest, MatchNotOver, TokenRequired, WrongToken
from turnfold_service.store.keys import MATCH_ID_LENGTH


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


def rematch_id(key: bytes, match_id: str) -> str:
    """Every player who asks for the rematch is led to the same one."""
    return Secrets(key, "rematch", match_id).match_id()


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


def bearer(authorization: str) -> str:
    """The token in a header."""
    scheme, _, token = authorization.strip().partition(" ")
    if scheme and scheme.lower() != "bearer":
        raise WrongToken("authorization must be 'Bearer TOKEN'")
    return token.strip()


def authorise_viewer(match: Match, token: str, as_seat: int | None = None) -> int | None:
    """The seat whose view the caller gets, or None for a spectator who may watch."""
    if not token and match.created.private:
        message = "this match is private; send a seat's token or the invitation"
        raise TokenRequired(message)
    seat = seat_of(match, token)
    if (
        token
        and seat is None
        and not _is_among(token, match.created.invitation_hash, *_hosts(match, match.created.seats))
    ):
        raise WrongToken("the token is not one of this match's")
    if as_seat is None:
        return seat
    if not match.is_over:
        raise MatchNotOver("as_seat is for a match that is over")
    if as_seat >= len(match.seats):
        message = f"as_seat is from 0 to {len(match.seats) - 1}, not {as_seat}"
        raise MalformedRequest(message)
    return as_seat


def authorise_canceller(match: Match, token: str) -> int | None:
    return None if _is_among(token, *_hosts(match, match.seats)) else authorise_seat(match, token)


def authorise_seat(match: Match, token: str) -> int:
    if not token:
        message = "send the seat's token in the metadata, as 'authorization: Bearer TOKEN'"
        raise TokenRequired(message)
    seat = seat_of(match, token)
    if seat is None:
        raise WrongToken("the token is not that of a seat in this match")
    return seat


def authorise_creator(token: str, api_key: str) -> None:
    if api_key and not token:
        message = "creating a match here needs the API key, as 'authorization: Bearer KEY'"
        raise TokenRequired(message)
    if api_key and not is_same_token(token, api_key):
        raise WrongToken("the token is not the service's API key")


def authorise_role(role: str, token: str, expected: str) -> None:
    """For the worker's token and the operator's."""
    if not token:
        raise TokenRequired(f"send the {role} token")
    if not expected:
        variable = f"TURNFOLD_{role.upper()}_TOKEN"
        message = f"the service was started without {variable}, so it takes no {role}"
        raise WrongToken(message)
    if not is_same_token(token, expected):
        raise WrongToken(f"the token is not the service's {role} token")


def bot_token(worker_token: str, bot: str) -> str:
    """Lets a third party play the seats that ask for "bot:NAME", and no others."""
    return f"{bot}:{hmac.digest(worker_token.encode(), bot.encode(), 'sha256').hex()[:32]}"


def authorise_worker(token: str, worker_token: str) -> str:
    """Gives the bot if the token is only a bot's, and otherwise ""."""
    bot = token.rpartition(":")[0]
    if worker_token and is_same_token(token, bot_token(worker_token, bot)):
        return bot
    authorise_role("worker", token, worker_token)
    return ""


def check_bot_plays(bot: str, *ais: str) -> None:
    if bot and any(ai != bot for ai in ais):
        raise WrongToken(f"this token plays only {bot}")


def _hosts(match: Match, seats: Iterable[Seat]) -> list[str]:
    """The hashes of those who brought the match about: its creator, or the last match's players."""
    return [match.created.creator_hash, *(seat.reserved_hash for seat in seats)]


def _is_among(token: str, *hashes: str) -> bool:
    return bool(token) and any(hmac.compare_digest(hash_token(token), one) for one in hashes)
