"""How often each word of the moves was offered and taken, in one game."""

from collections import Counter
from statistics import fmean
from typing import NamedTuple

from turnfold_engine import State
from turnfold_engine.rules.game import AnyGame


class WordUse(NamedTuple):
    offered: int
    """The decisions in which a legal move had it."""
    taken: int
    return_if_offered: float
    return_if_taken: float | None


class WordCounter:
    """A word is a move's verb, or its verb with one later word: "build", "build church"."""

    def __init__(self, game: AnyGame, seats: int) -> None:
        self._game = game
        self._offered = [Counter[str]() for _ in range(seats)]
        self._taken = [Counter[str]() for _ in range(seats)]

    def note(self, state: State, action: int) -> None:
        seat, text_of = state.to_move(), self._game.action_text
        self._offered[seat].update(_words_of([text_of(state, a) for a in state.legal_actions()]))
        self._taken[seat].update(_words_of([text_of(state, action)]))

    def uses(self, returns: list[float]) -> dict[str, WordUse]:
        offered, taken = sum(self._offered, Counter[str]()), sum(self._taken, Counter[str]())

        def mean_return(by_seat: list[Counter[str]], word: str) -> float:
            return fmean([returns[seat] for seat, words in enumerate(by_seat) if word in words])

        return {
            word: WordUse(
                count,
                taken[word],
                mean_return(self._offered, word),
                mean_return(self._taken, word) if taken[word] else None,
            )
            for word, count in offered.items()
        }


def _words_of(moves: list[str]) -> set[str]:
    split = [move.split(" ") for move in moves]
    return {words[0] for words in split} | {f"{ws[0]} {word}" for ws in split for word in ws[1:]}
