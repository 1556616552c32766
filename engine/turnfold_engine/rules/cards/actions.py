"""Numbers the moves and the draws of a CardState."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Final
from zlib import crc32

# Outcomes that are not in the shared deck are numbered from here, by a hash of their names, so
# that a name has the same number in every process.
HASHED: Final = 1 << 30


class Actions:
    """A number for each move, and for each outcome of a draw or a roll."""

    def __init__(self, moves: Iterable[str], cards: Iterable[str]) -> None:
        self.moves = {move: number for number, move in enumerate(dict.fromkeys(moves))}
        faces = sorted(set(cards))
        self._outcomes = {card: len(self.moves) + number for number, card in enumerate(faces)}
        self.texts = dict(enumerate([*self.moves, *faces]))

    def of_moves(self, moves: Iterable[str]) -> list[int]:
        numbers, distinct = self.moves, dict.fromkeys(moves)
        try:
            return [numbers[move] for move in distinct]
        except KeyError as missing:
            raise ValueError(f"every_move leaves out {missing}") from None

    def of_outcome(self, name: str) -> int:
        if (number := self._outcomes.get(name)) is None:
            number = HASHED | crc32(name.encode()) % HASHED
            if (other := self.texts.setdefault(number, name)) != name:
                raise ValueError(f"{name!r} and {other!r} have the same hash; rename one")
            self._outcomes[name] = number
        return number


@lru_cache(maxsize=256)
def actions_for(moves: tuple[str, ...], cards: tuple[str, ...]) -> Actions:
    return Actions(moves, cards)
