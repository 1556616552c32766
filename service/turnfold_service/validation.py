"""Checks and tidies the fields of a request. Every limit on one is here."""

import re
import secrets
from collections.abc import Mapping, Sequence

from turnfold.v1 import match_pb2
from turnfold_common.text import trimmed
from turnfold_engine.match.events import MAX_BANK_S, MAX_REASON_LENGTH, MAX_WAIT_S, Clock, OfferKind
from turnfold_engine.rules.errors import BadSeats
from turnfold_engine.rules.text import (
    MAX_MOVE_LENGTH,
    MAX_NAME_LENGTH,
    as_ai_name,
    as_name,
    is_control,
    normalise,
)
from turnfold_engine.views.interruption_view import OFFER_KINDS
from turnfold_service.errors import MalformedRequest, MatchNotFound
from turnfold_service.schema.keys import MATCH_ID, MATCH_ID_LENGTH, POSITION_LENGTH, STATUSES

MAX_REQUEST_BYTES = 64 * 1024
MAX_JSON_VALUES = 400
MAX_WORKER_NAME_LENGTH = 100
MAX_REQUEST_ID_LENGTH = 128
MIN_SECRET_REQUEST_ID_LENGTH = 16
MAX_ENTROPY_BYTES = 64
MAX_RATED_MOVES = 5
# A worker that plays every level announces 14 for each game.
MAX_ABILITIES = 1024
MAX_CLAIM_WAIT_MS = 30_000
DEFAULT_PAGE_SIZE = 20
MAX_PAGE_SIZE = 100
MAX_PLAYER_ID_LENGTH = 255
PLAYER_ID_RULE = f"1 to {MAX_PLAYER_ID_LENGTH} characters, with no control characters"
MAX_LABELS = 16
MAX_LABEL_KEY_LENGTH = 64
MAX_LABEL_VALUE_LENGTH = 256
MAX_CURSOR_LENGTH = 200
MAX_SIGNAL_LENGTH = 64
MAX_TIME_MS = 2**53

AI = re.compile(r"easy|medium|hard|level-(?:[1-9]|10)|bot:[a-z0-9_-]{1,32}")
POSITION = re.compile(f"[0-9a-f]{{{POSITION_LENGTH}}}")
HASH = re.compile(r"[0-9a-f]{64}")


def match_id(text: str) -> str:
    """Return an ID of the form that we make, so that no user's text reaches a Redis key."""
    text = normalise(text)
    if not text:
        raise MalformedRequest("match_id is missing")
    if not MATCH_ID.fullmatch(text):
        message = f"there is no match {text[:40]!r}; an ID is {MATCH_ID_LENGTH} hex digits"
        raise MatchNotFound(message)
    return text


def name(text: str, limit: int = MAX_NAME_LENGTH) -> str:
    try:
        return as_name(text, limit)
    except ValueError as error:
        raise MalformedRequest(str(error)) from None


def is_player_id(text: str) -> bool:
    is_short = 0 < len(text) <= MAX_PLAYER_ID_LENGTH
    return is_short and text == text.strip() and not any(map(is_control, text))


def player_id(text: str) -> str:
    """Return a player's ID, or an empty string. Its letter case counts, as it is the provider's."""
    if (text := trimmed(text)) and not is_player_id(text):
        raise MalformedRequest(f"a player's ID is {PLAYER_ID_RULE}")
    return text


def labels(given: Mapping[str, str]) -> dict[str, str]:
    if len(given) > MAX_LABELS:
        raise MalformedRequest(f"a match has at most {MAX_LABELS} labels, not {len(given)}")
    for key, value in given.items():
        _at_most(MAX_LABEL_KEY_LENGTH, key, "a label's key")
        _at_most(MAX_LABEL_VALUE_LENGTH, value, "a label's value")
        if not key or any(map(is_control, key + value)):
            raise MalformedRequest("a label needs a key, and may not hold control characters")
    return dict(given)


def label(text: str) -> str:
    return _at_most(MAX_LABEL_KEY_LENGTH + 1 + MAX_LABEL_VALUE_LENGTH, trimmed(text), "label")


def cursor(text: str) -> str:
    return normalise(_at_most(MAX_CURSOR_LENGTH, text.strip(), "cursor"))


def time_ms(given: int, what: str) -> int:
    if not 0 <= given <= MAX_TIME_MS:
        raise MalformedRequest(f"{what} is in milliseconds since 1970, and cannot be {given}")
    return given


def ai(text: str) -> str:
    text = as_ai_name(text)
    if not AI.fullmatch(text):
        message = f"ai is easy, medium, hard, level-1 to level-10 or bot:NAME, not {text[:40]!r}"
        raise BadSeats(message)
    return text


def move(text: str) -> str:
    return _at_most(MAX_MOVE_LENGTH, text, "a move")


def request_id(text: str) -> str:
    """Return the ID, or a new one, since two like requests with none would pass for one."""
    return _at_most(MAX_REQUEST_ID_LENGTH, text, "request_id") or secrets.token_hex()


def secret_request_id(text: str) -> str:
    if text and len(text) < MIN_SECRET_REQUEST_ID_LENGTH:
        raise MalformedRequest(
            f"request_id must be empty or at least {MIN_SECRET_REQUEST_ID_LENGTH} random "
            "characters, because whoever repeats it gets your tokens"
        )
    return request_id(text)


def entropy(data: bytes) -> bytes:
    if len(data) > MAX_ENTROPY_BYTES:
        raise MalformedRequest(f"entropy is at most {MAX_ENTROPY_BYTES} bytes, not {len(data)}")
    return data


def after_hash(text: str, after_seq: int) -> str:
    text = normalise(text)
    if text and not HASH.fullmatch(text):
        raise MalformedRequest("after_hash is 64 hex digits, as in a view's hash")
    if text and after_seq == 0:
        raise MalformedRequest("after_hash needs the after_seq of its event")
    return text


def clock(asked: match_pb2.Clock) -> Clock | None:
    seconds(asked.turn_s, "a clock's turn_s")
    seconds(asked.bank_s, "a clock's bank_s", MAX_BANK_S)
    if seconds(asked.increment_s, "a clock's increment_s") and not asked.bank_s:
        raise MalformedRequest("a clock's increment_s needs a bank_s")
    if asked.turn_s or asked.bank_s:
        return Clock(asked.turn_s, asked.hand_to_ai, asked.bank_s, asked.increment_s)
    if asked.hand_to_ai:
        raise MalformedRequest("a clock's hand_to_ai needs a turn_s or a bank_s")
    return None


def seconds(asked: int, what: str, limit: int = MAX_WAIT_S, *, is_needed: bool = False) -> int:
    if asked > limit or (is_needed and not asked):
        raise MalformedRequest(f"{what} is from 1 to {limit:,}, not {asked}")
    return asked


def offer_kind(asked: int) -> OfferKind:
    for kind, number in OFFER_KINDS.items():
        if number == asked:
            return kind
    raise MalformedRequest(f"an offer's kind is a draw, a take-back or a pause, not {asked}")


def offers(asked: Sequence[int], pause_s: int = 0) -> tuple[OfferKind, ...]:
    kinds = tuple(sorted(map(offer_kind, set(asked))))
    if seconds(pause_s, "pause_s") and "pause" not in kinds:
        raise MalformedRequest("pause_s needs OFFER_KIND_PAUSE among the offers")
    return kinds


def reason(text: str, *, is_needed: bool) -> str:
    return _line(text, "a reason", MAX_REASON_LENGTH, is_needed=is_needed)


def signal(text: str) -> str:
    return _line(text, "a signal", MAX_SIGNAL_LENGTH, is_needed=True)


def statuses(asked: int) -> Sequence[int]:
    if asked and asked not in STATUSES:
        raise MalformedRequest(f"{asked} is not a MatchStatus")
    return [asked] if asked else STATUSES


def page_size(asked: int) -> int:
    return min(asked, MAX_PAGE_SIZE) or DEFAULT_PAGE_SIZE


def page_token(text: str) -> str:
    text = normalise(text)
    if text and not POSITION.fullmatch(text):
        raise MalformedRequest("page_token is not one that ListMatches gave")
    return text


def _line(text: str, what: str, limit: int, *, is_needed: bool) -> str:
    text = _at_most(limit, trimmed(text), what)
    if any(map(is_control, text)):
        raise MalformedRequest(f"{what} is one line, with no control characters")
    if is_needed and not text:
        raise MalformedRequest(f"{what} is needed, of 1 to {limit} characters")
    return text


def _at_most(limit: int, text: str, what: str) -> str:
    if len(text) > limit:
        raise MalformedRequest(f"{what} is at most {limit} characters, not {len(text)}")
    return text
