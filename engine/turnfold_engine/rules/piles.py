"""Piles of cards as multisets: a run `counts[first:end]` holds the number of each face."""

from librt.vecs import vec
from mypy_extensions import i64

from turnfold_engine.rules.rng import Rng


def zeros(length: i64) -> vec[i64]:
    return vec[i64]([0] * length)


def pile_size(counts: vec[i64], first: i64, end: i64) -> i64:
    size: i64 = 0
    for face in range(first, end):
        size += counts[face]
    return size


def random_face(counts: vec[i64], first: i64, end: i64, rng: Rng) -> i64:
    """The face of a random card of a pile that is not empty."""
    cards_above = rng.below(pile_size(counts, first, end))
    face = first
    while cards_above >= counts[face]:
        cards_above -= counts[face]
        face += 1
    return face


def each_card(counts: vec[i64], first: i64, end: i64, offset: i64) -> list[int]:
    """`offset + face` for each card of the pile, as `legal_actions` lists a draw."""
    cards: list[int] = []
    for face in range(first, end):
        for _ in range(counts[face]):
            cards.append(offset + face)
    return cards
