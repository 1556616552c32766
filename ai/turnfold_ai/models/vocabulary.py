"""Finds a game's features and moves by seeded random play, for models and environments."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from turnfold_ai.search.encoder import Feature, as_member, as_plain
from turnfold_ai.search.playout import MAX_ACTIONS, make_draws
from turnfold_engine import OVER, Rng, State, WithMoveList
from turnfold_engine.rules.game import AnyGame

POSITIONS = 6_000
# Observations cost far more than moves, so only about this many are looked at.
OBSERVATIONS = 2_000
MOST_VALUES = 64
MOST_MEMBERS = 1_000
MOST_PLACES = 256
# Of a list whose length varies, these places have features of their own.
ENDS_OF_A_PILE = (0, 1, 2, -1)
LEAST_BIT_MASK = 2**12


@dataclass(frozen=True)
class Vocabulary:
    features: list[Feature]
    moves: list[str]


def find_vocabulary(
    game: AnyGame, player_counts: Sequence[int], options: Mapping[str, str]
) -> Vocabulary:
    rng, moves, observations = Rng(0), set[str](), list[object]()
    for state in random_positions(game, player_counts, options, POSITIONS):
        if state.to_move() != OVER:
            moves.update(game.action_text(state, action) for action in state.legal_actions())
        if rng.below(POSITIONS) < OBSERVATIONS:
            viewer = rng.below(len(state.scores()))
            observations.append(_frozen(as_plain(game.observe(state, viewer))))
    if isinstance(game, WithMoveList):
        moves = {move for players in player_counts for move in game.every_move(players, options)}
    return Vocabulary(list(_features((), observations)), sorted(moves))


def random_positions(
    game: AnyGame, player_counts: Sequence[int], options: Mapping[str, str], count: int
) -> Iterator[State]:
    """Whole games, with their endings, until there have been that many. No draw is due in any."""
    rng, given = Rng(0), 0
    while given < count:
        for players in player_counts:
            state = game.start(players, options)
            for _ in range(MAX_ACTIONS):
                make_draws(state, rng)
                given += 1
                yield state
                if state.to_move() == OVER:
                    break
                state.apply(state.random_action(rng))


def _frozen(value: Any) -> Any:
    """A copy, since an observation may share its lists with the position."""
    if isinstance(value, dict):
        return {key: _frozen(item) for key, item in value.items()}
    return list(map(_frozen, value)) if isinstance(value, (list, tuple)) else value


def _features(path: tuple[str | int, ...], values: Sequence[Any]) -> Iterator[Feature]:
    by_key = defaultdict[str, list[Any]](list)
    for value in values:
        for key in value if isinstance(value, dict) else ():
            by_key[key].append(value[key])
    if not path and len(by_key) > 1:
        # It is the terminal's picture of the other fields.
        by_key.pop("text", None)
    for key in sorted(by_key):
        yield from _features((*path, key), by_key[key])
    if lists := [value for value in values if isinstance(value, list)]:
        yield from _of_lists(path, lists)
    if plain := [value for value in values if not isinstance(value, (dict, list))]:
        yield from _of_scalars(path, plain)


def _of_lists(path: tuple[str | int, ...], lists: Sequence[Sequence[Any]]) -> Iterator[Feature]:
    lengths = set(map(len, lists))
    places: Sequence[int] = range(min(max(lengths), MOST_PLACES))
    if len(lengths) > 1:
        yield path, "length", max(lengths)
        members = {as_member(item) for items in lists for item in items}
        is_flat = not any(_is_nested(item) for items in lists for item in items)
        if is_flat and len(members) <= MOST_MEMBERS:
            yield from ((path, "has", member) for member in sorted(members, key=repr))
            places = ENDS_OF_A_PILE
    for place in places:
        yield from _features(
            (*path, place), [one[place] for one in lists if max(place, 0) < len(one)]
        )


def _is_nested(item: Any) -> bool:
    parts = item.values() if isinstance(item, dict) else item if isinstance(item, list) else ()
    return any(isinstance(part, (dict, list)) for part in parts)


def _of_scalars(path: tuple[str | int, ...], values: Sequence[Any]) -> Iterator[Feature]:
    counts = Counter(values)
    texts = [value for value in counts if isinstance(value, str)]
    numbers = [value for value in counts if isinstance(value, (int, float))]
    greatest = max(map(abs, numbers), default=0)
    if greatest >= LEAST_BIT_MASK and all(isinstance(n, int) and n >= 0 for n in numbers):
        yield from ((path, "bit", bit) for bit in range(int(greatest).bit_length()))
    elif len(texts) > MOST_VALUES and len(set(map(len, texts))) == 1:
        yield from _of_lists(path, [value for value in values if isinstance(value, str)])
    elif len(texts) > MOST_MEMBERS // 4:
        words = Counter(word for text in texts for word in text.split())
        yield from ((path, "has", word) for word in sorted(dict(words.most_common(MOST_MEMBERS))))
    else:
        if len(numbers) > 2:
            yield path, "number", greatest
        if len(numbers) <= MOST_VALUES:
            # The commonest value is the one with no feature, which keeps the inputs sparse.
            ranked = sorted(counts, key=lambda value: (-counts[value], repr(value)))
            yield from ((path, "is", value) for value in sorted(ranked[1:], key=repr))
