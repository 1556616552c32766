"""Finds a game's features and moves by seeded random play, for models and environments."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from turnfold_ai.search.config import has_hidden_information
from turnfold_ai.search.encoder import Feature, as_member, as_plain
from turnfold_ai.search.memory import Teller
from turnfold_ai.search.playout import MAX_ACTIONS
from turnfold_engine import CHANCE, OVER, Rng, State, WithMoveList
from turnfold_engine.rules.cards.observation import COUNTS, TABLE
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
# A list of one length is a bag too, such as a hand, if it is this short and has this many kinds.
LONGEST_HAND, FEWEST_KINDS = 16, 4
# Effects cost more still, so only this many games are told to their seats.
GAMES_TOLD = 40

Player = Callable[[State, Rng], int]


@dataclass(frozen=True)
class Vocabulary:
    """What a game's observations and moves hold."""

    features: list[Feature]
    moves: list[str]


def at_random(state: State, rng: Rng) -> int:
    return state.random_action(rng)


def find_vocabulary(
    game: AnyGame,
    player_counts: Sequence[int],
    options: Mapping[str, str],
    player: Player = at_random,
) -> Vocabulary:
    rng, moves, views = Rng(0), set[str](), list[tuple[Any, int, int]]()
    for state in random_positions(game, player_counts, options, POSITIONS, player):
        if state.to_move() != OVER:
            moves.update(game.action_text(state, action) for action in state.legal_actions())
        if rng.below(POSITIONS) < OBSERVATIONS:
            viewer = rng.below(seats := len(state.scores()))
            views.append((_frozen(as_plain(game.observe(state, viewer))), viewer, seats))
    if isinstance(game, WithMoveList):
        moves = {move for players in player_counts for move in game.every_move(players, options)}
    observations, seats_named = [observation for observation, _, _ in views], 0
    if has_hidden_information(state) and max(player_counts) > 1:
        observations, seats_named = _from_the_viewer(views), max(player_counts)
    features = list(_features((), observations))
    return Vocabulary([*features, *_seat_features(features, seats_named)], sorted(moves))


def find_lines(
    game: AnyGame,
    player_counts: Sequence[int],
    options: Mapping[str, str],
    player: Player,
    with_effects: bool,
) -> Counter[str]:
    """Count the texts of the moves, and perhaps of the effects, that the seats are told."""
    rng, texts = Rng(0), Counter[str]()
    for number in range(GAMES_TOLD):
        seats = player_counts[number % len(player_counts)]
        state, teller = game.start(seats, options), Teller(game, seats, with_effects)
        for action in _actions(state, player, rng):
            teller.tell(state, action)
        texts.update(text for _, text in teller.lines[number % seats])
        if texts.total() > POSITIONS:
            break
    return texts


def has_secret_moves(game: AnyGame, players: int, options: Mapping[str, str]) -> bool:
    """Return whether a move's text or effects can differ between its seat and a spectator."""
    rng, count = Rng(0), 0
    while count < OBSERVATIONS:
        state, count = game.start(players, options), count + 1
        for action in _actions(state, at_random, rng):
            count += 1
            if (seat := state.to_move()) != CHANCE and any(
                tell(state, action, seat) != tell(state, action, None)
                for tell in (game.move_seen_by, game.effects)
            ):
                return True
    return False


def random_positions(
    game: AnyGame,
    player_counts: Sequence[int],
    options: Mapping[str, str],
    count: int,
    player: Player = at_random,
) -> Iterator[State]:
    """Whole games, with their endings, until there have been that many. No draw is due in any."""
    rng, given = Rng(0), 0
    while given < count:
        for players in player_counts:
            state = game.start(players, options)
            for _ in _actions(state, player, rng):
                if state.to_move() != CHANCE:
                    given += 1
                    yield state
            if state.to_move() == OVER:
                given += 1
                yield state


def _actions(state: State, player: Player, rng: Rng) -> Iterator[int]:
    """Play the game in place, and give each action just before it is applied."""
    for _ in range(MAX_ACTIONS):
        if (seat := state.to_move()) == OVER:
            return
        yield (action := state.random_action(rng) if seat == CHANCE else player(state, rng))
        state.apply(action)


def _from_the_viewer(views: Sequence[tuple[Any, int, int]]) -> list[Any]:
    """Return the values, with each list that always has an item for each seat keyed "+0", "+1"."""
    values = [value for value, _, _ in views]
    if all(isinstance(value, list) and len(value) == seats for value, _, seats in views):
        return [
            {f"+{on}": items[(viewer + on) % seats] for on in range(seats)}
            for items, viewer, seats in views
        ]
    if all(isinstance(value, dict) for value in values):
        for key in set(values[0]).intersection(*values):
            inner = _from_the_viewer(
                [(value[key], viewer, seats) for value, viewer, seats in views]
            )
            for value, item in zip(values, inner, strict=True):
                value[key] = item
    return values


def _seat_features(features: Iterable[Feature], seats: int) -> Iterator[Feature]:
    """Count from the viewer each field that looks like a seat's number, such as a dealer."""
    taken = defaultdict[tuple[str | int, ...], set[Any]](set)
    for path, kind, argument in features:
        if kind == "is" and argument is not None and not isinstance(argument, bool):
            taken[tuple(path)].add(argument)
    for path, values in taken.items():
        if seats and values <= set(range(OVER, seats)) and len(values) >= seats - 1:
            yield from ((path, "seat", seats_on) for seats_on in range(seats))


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
        # These are for drawing the other fields, and tell a model nothing more.
        by_key.pop("text", None)
        by_key.pop(TABLE, None)
        if COUNTS in by_key:
            # The counts say the same of a card game, with fewer inputs.
            by_key.pop("unseen", None)
    for key in sorted(by_key):
        yield from _features((*path, key), by_key[key])
    if lists := [value for value in values if isinstance(value, list)]:
        yield from _of_lists(path, lists)
    if plain := [value for value in values if not isinstance(value, (dict, list))]:
        yield from _of_scalars(path, plain)


def _of_lists(path: tuple[str | int, ...], lists: Sequence[Sequence[Any]]) -> Iterator[Feature]:
    lengths = set(map(len, lists))
    places: Sequence[int] = range(min(max(lengths), MOST_PLACES))
    if is_pile := len(lengths) > 1:
        yield path, "length", max(lengths)
    if is_pile or len(places) <= LONGEST_HAND:
        members = {as_member(item) for items in lists for item in items}
        is_flat = not any(_is_nested(item) for items in lists for item in items)
        is_hand = len(members) >= FEWEST_KINDS and all(map(_could_be_a_hand, lists))
        if is_flat and len(members) <= MOST_MEMBERS and (is_pile or is_hand):
            yield from ((path, "has", member) for member in sorted(members, key=repr))
            places = ENDS_OF_A_PILE if is_pile else places
    for place in places:
        yield from _features(
            (*path, place), [one[place] for one in lists if max(place, 0) < len(one)]
        )


def _could_be_a_hand(items: Sequence[Any]) -> bool:
    return isinstance(items, list) and all(isinstance(item, (str, int)) for item in items)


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
