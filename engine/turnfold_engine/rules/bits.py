"""Bit tricks on masks of up to 32 bits, which mypyc has no primitives for."""

from typing import Final

from librt.vecs import vec
from mypy_extensions import i64

DE_BRUIJN: Final = 0x077CB531


def _de_bruijn_positions() -> vec[i64]:
    positions = vec[i64]([0] * 32)
    for bit in range(32):
        positions[((DE_BRUIJN << bit) >> 27) & 31] = bit
    return positions


POSITIONS: Final = _de_bruijn_positions()


def lowest_bit(mask: i64) -> i64:
    """The position of the lowest set bit."""
    return POSITIONS[(((mask & -mask) * DE_BRUIJN) >> 27) & 31]


def count_bits(mask: i64) -> i64:
    mask -= (mask >> 1) & 0x55555555
    mask = (mask & 0x33333333) + ((mask >> 2) & 0x33333333)
    return ((((mask + (mask >> 4)) & 0x0F0F0F0F) * 0x01010101) >> 24) & 0xFF


def nth_bit(mask: i64, n: i64) -> i64:
    """The position of the set bit that has `n` set bits below it."""
    for _ in range(n):
        mask &= mask - 1
    return lowest_bit(mask)
