"""Fast, repeatable randomness for playouts. The draws of real matches never use it."""

from hashlib import sha256
from typing import Final, final

from mypy_extensions import i64

# Marsaglia's multiply-with-carry. With a multiplier under 2**31 no step overflows an i64, so
# compiled and interpreted code give the same numbers.
MULTIPLIER: Final = 2083801278
LOW_32_BITS: Final = 0xFFFFFFFF


@final
class Rng:
    """A stream of random numbers that depends on its seed alone."""

    def __init__(self, seed: int) -> None:
        # Hashed, so that seeds 1, 2 and 3 give unrelated streams. Zero would never change.
        self._state: i64 = int.from_bytes(sha256(str(seed).encode()).digest()[:7], "big") + 1

    def below(self, limit: i64) -> i64:
        """A whole number from 0 to `limit - 1`, for a limit from 1 to 2**31 - 1."""
        self._state = MULTIPLIER * (self._state & LOW_32_BITS) + (self._state >> 32)
        return ((self._state & LOW_32_BITS) * limit) >> 32


def continue_as(rng: Rng, other: Rng) -> None:
    """From now on, both give the same numbers."""
    rng._state = other._state


def skip_elsewhere(rng: Rng, source: Rng) -> None:
    """A new stream, for far less than a hash costs."""
    rng._state = (source.below(1 << 24) << 30 | source.below(1 << 30)) + 1
