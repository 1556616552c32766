"""Which match the flags of `play` ask for, and how a new one is to be set up."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple


class Choices(NamedTuple):
    game: str | None
    seats: Sequence[str]
    options: Mapping[str, str] | None
    components: str | None
    hints: bool
    turn_s: int | None
    bank_s: int | None
    increment_s: int | None
    hand_to_ai: bool
    offers: Sequence[str] | None
    new: bool
    watch: bool
    match: str | None
    join: bool
    token: str
