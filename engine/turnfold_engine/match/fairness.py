"""All that derives from a match's seed: its commitment, its hash chain and its draws."""

from collections.abc import Sequence
from hashlib import sha256
from typing import Final

SEED_BYTES: Final = 32
REQUEST_DIGEST_BYTES: Final = 6
HASH_BEFORE_FIRST_EVENT: Final = bytes(32)

# HMAC's constants, from RFC 2104. The pads are tables for bytes.translate.
BLOCK_BYTES: Final = 64
INNER_PAD: Final = bytes([byte ^ 0x36 for byte in range(256)])
OUTER_PAD: Final = bytes([byte ^ 0x5C for byte in range(256)])


def commitment_to(seed: bytes) -> str:
    return sha256(seed).hexdigest()


def salt_of(seed: bytes) -> bytes:
    return _hmac(seed, b"salt")


def event_hash(salt: bytes, previous_hash: bytes, event_json: bytes) -> bytes:
    """Salted, or a player who sees the hash could find a hidden card by trying each."""
    return _hmac(salt, previous_hash + event_json)


def draw_key(seed: bytes, entropies: Sequence[bytes]) -> bytes:
    """Each entropy goes with its length, so that no two lists give the same message."""
    message = b"draws" + b"".join(bytes([len(entropy)]) + entropy for entropy in entropies)
    return _hmac(seed, message)


def draw_number(key: bytes, draws_made: int) -> int:
    """It has 256 bits, so taking it modulo a deck's size favours no card measurably."""
    return int.from_bytes(_hmac(key, draws_made.to_bytes(8, "big")), "big")


def request_digest(seat: int | None, request_id: str) -> str:
    """Covers the seat, so that one seat's request_id never finds another's reply."""
    sender = "referee" if seat is None else seat
    return sha256(f"{sender}:{request_id}".encode()).digest()[:REQUEST_DIGEST_BYTES].hex()


def _hmac(key: bytes, message: bytes) -> bytes:
    """HMAC-SHA256. hmac.digest takes twice as long, as OpenSSL 3 sets itself up on each call."""
    if len(key) > BLOCK_BYTES:
        key = sha256(key).digest()
    block = key + b"\0" * (BLOCK_BYTES - len(key))
    inner = sha256(block.translate(INNER_PAD) + message).digest()
    return sha256(block.translate(OUTER_PAD) + inner).digest()
