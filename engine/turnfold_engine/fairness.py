"""All that derives from a match's seed: its commitment, its hash chain and its draws."""

import hashlib
import hmac
from collections.abc import Sequence

SEED_BYTES = 32
HASH_BEFORE_FIRST_EVENT = bytes(32)


def commitment_to(seed: bytes) -> str:
    return hashlib.sha256(seed).hexdigest()


def salt_of(seed: bytes) -> bytes:
    return hmac.digest(seed, b"salt", "sha256")


def event_hash(salt: bytes, previous_hash: bytes, event_json: bytes) -> bytes:
    """Salted, or a player who sees the hash could find a hidden card by trying each."""
    return hmac.digest(salt, previous_hash + event_json, "sha256")


def draw_key(seed: bytes, entropies: Sequence[bytes]) -> bytes:
    """Each entropy goes with its length, so that no two lists give the same message."""
    message = b"draws" + b"".join(bytes([len(entropy)]) + entropy for entropy in entropies)
    return hmac.digest(seed, message, "sha256")


def pick_outcome(key: bytes, draw_number: int, outcomes: Sequence[str]) -> str:
    """The outcome of a match's nth draw, from one text for each equally likely card.

    Sorting by text keeps the result independent of how a game numbers or orders its actions.
    """
    number = int.from_bytes(hmac.digest(key, draw_number.to_bytes(8, "big"), "sha256"), "big")
    return sorted(outcomes)[number % len(outcomes)]


def request_digest(seat: int, request_id: str) -> str:
    """Covers the seat, so that one seat's request_id never finds another's reply."""
    return hashlib.sha256(f"{seat}:{request_id}".encode()).hexdigest()[:12] if request_id else ""
