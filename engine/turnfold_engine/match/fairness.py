"""All that derives from a match's seed: its commitment, its hash chain and its draws."""

import hashlib
import hmac
from collections.abc import Sequence

SEED_BYTES = 32
REQUEST_DIGEST_BYTES = 6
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


def draw_number(key: bytes, draws_made: int) -> int:
    """It has 256 bits, so taking it modulo a deck's size favours no card measurably."""
    return int.from_bytes(hmac.digest(key, draws_made.to_bytes(8, "big"), "sha256"), "big")


def request_digest(seat: int, request_id: str) -> str:
    """Covers the seat, so that one seat's request_id never finds another's reply."""
    return hashlib.sha256(f"{seat}:{request_id}".encode()).digest()[:REQUEST_DIGEST_BYTES].hex()
