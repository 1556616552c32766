"""Finds the legal moves that a few typed words could mean."""

from collections.abc import Sequence


def moves_matching(moves: Sequence[str], words: Sequence[str]) -> list[str]:
    """The moves that have all the words, in any order. A word may be cut short."""
    known = {word for move in moves for word in move.split()}
    # Whole words first, so that a shortened one cannot use up the word that another needs.
    ordered = sorted(words, key=lambda word: word not in known)
    return [move for move in moves if _has_all(move.split(), ordered, known)]


def _has_all(unused: list[str], words: Sequence[str], known: set[str]) -> bool:
    for word in words:
        found = [w for w in unused if w == word or (word not in known and _shortens(word, w))]
        if not found:
            return False
        unused.remove(found[0])
    return True


def _shortens(typed: str, word: str) -> bool:
    """Neither "c" nor "c1" is short for "c10"."""
    return word.startswith(typed) and not any(map(str.isdigit, word))


def first_difference(moves: Sequence[str]) -> tuple[int, list[str]]:
    """The position of the first word in which several moves differ, and the words found there."""
    split = [move.split() for move in moves]
    position = 0
    while len({tuple(words[position : position + 1]) for words in split}) == 1:
        position += 1
    return position, list(dict.fromkeys(w[position] for w in split if len(w) > position))


def next_words(moves: Sequence[str], typed: str) -> list[str]:
    """For completion: what follows the typed words, or else the verbs of the moves they fit."""
    words = typed.split()
    fitting = [move.split() for move in moves_matching(moves, words)]
    in_order = [move[len(words)] for move in fitting if move[:-1][: len(words)] == words]
    return list(dict.fromkeys(in_order or [m[0] for m in fitting if m[0] not in words]))
