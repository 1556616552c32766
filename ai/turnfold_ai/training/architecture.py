"""Gives a model its inputs and outputs: first from random play, and then from its own."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
from msgspec.structs import replace

from turnfold_ai.models.file import FORMAT, Description, Floats, ModelFile
from turnfold_ai.models.profile import profile_of
from turnfold_ai.models.vocabulary import (
    Player,
    at_random,
    find_lines,
    find_vocabulary,
    has_secret_moves,
    random_positions,
)
from turnfold_ai.search.config import has_hidden_information
from turnfold_ai.search.lexicon import parts_of
from turnfold_ai.search.memory import SLOTS
from turnfold_ai.search.model import Usage
from turnfold_ai.search.numbers import sample_of
from turnfold_ai.search.score_signal import SCORE_WEIGHT
from turnfold_ai.searcher import Searcher, evaluator_for
from turnfold_ai.training.jobs import Table, looks_ahead
from turnfold_ai.training.learner import initial_weights
from turnfold_engine import Rng, State

WIDTHS_FOR_OBSERVATIONS = (128, 64)
WIDTHS_FOR_TACTICS = (256, 64)
WIDTHS_FOR_FEATURES = (64, 32)
MOST_OUTPUTS = 4_000
MOST_INPUTS_FOR_HISTORY = 2_048
# Where moves are ranked by what they lead to, a point or two must show through the noise of wins.
SCORE_WEIGHT_FOR_FEATURES = 0.8
EXPLORATION = 1.4


def initial_model(table: Table, seed: int) -> ModelFile:
    game, evaluator = table.rules(), evaluator_for(table.game)
    first = next(random_positions(game, table.player_counts, table.options, 1))
    points, seats = profile_of(game).points, game.max_players
    usage = Usage(points or 1.0, SCORE_WEIGHT * bool(points), 0.0, 1.0, EXPLORATION)
    about = Description(FORMAT, game.name, game.rules_version, None, [], usage._asdict())
    if (given := evaluator.features(first, 0)) is not None:
        weight = SCORE_WEIGHT_FOR_FEATURES * bool(points)
        usage = usage._replace(exploration=evaluator.exploration(), score_weight=weight)
        about = replace(about, usage=usage._asdict())
        inputs, widths = len(list(given)), WIDTHS_FOR_FEATURES
    else:
        if has_hidden_information(first):
            hears_effects = has_secret_moves(game, table.player_counts[0], table.options)
            about = replace(about, told=[], hears_effects=hears_effects)
        about = _extended(about, table, at_random)
        inputs = len(about.input_names(seats))
        widths = WIDTHS_FOR_TACTICS if looks_ahead(game, about) else WIDTHS_FOR_OBSERVATIONS
    layers = initial_weights(inputs, widths, len(about.output_names(seats)), seed)
    if about.told is not None:
        # Random weights on so many inputs of history would drown the observation at first.
        layers[0][1 + len(about.features or ()) + seats :] = 0
    return ModelFile(about, layers)


def grown(file: ModelFile, table: Table) -> ModelFile:
    """Add what the model's own play comes to and random play did not, such as the dearest card."""
    game, old = table.rules(), file.description
    model = Searcher(game, evaluator_for(game.name), file).config.model
    if model is None or not model.observes:
        return file

    def by_policy(state: State, rng: Rng) -> int:
        return state.legal_actions()[sample_of(model.probabilities(state, None), rng)]

    new, seats, (first, second, last) = (
        _extended(old, table, by_policy),
        game.max_players,
        file.layers,
    )
    first = _moved(first, ["bias", *old.input_names(seats)], ["bias", *new.input_names(seats)])
    return ModelFile(
        new, [first, second, _moved(last, old.output_names(seats), new.output_names(seats))]
    )


def _extended(about: Description, table: Table, player: Player) -> Description:
    game = table.rules()
    where = game, table.player_counts, table.options, player
    found, told = find_vocabulary(*where), about.told
    features: dict[Hashable, tuple[list[str | int], str, Any]] = {}
    for path, kind, argument in [*(about.features or ()), *found.features]:
        # A number keeps the scale that its weights were learnt for.
        key = tuple(path), kind, None if kind in ("number", "length") else argument
        features.setdefault(key, (list(path), kind, argument))
    parts = Counter(part for text in found.moves for part in parts_of(text))
    moves = _with_commonest(about.moves, parts, MOST_OUTPUTS)
    if told is not None:
        most = MOST_INPUTS_FOR_HISTORY // (SLOTS * (game.max_players + about.hears_effects))
        told = _with_commonest(told, _telling_parts(find_lines(*where, about.hears_effects)), most)
    return replace(about, format=FORMAT, features=list(features.values()), moves=moves, told=told)


def _telling_parts(lines: Counter[str]) -> Counter[str]:
    """Count the parts that are worth inputs, since each input slows the learning.

    A long line is left to its words, and of parts that always come together one is enough.
    """
    having = defaultdict[str, list[str]](list)
    for line in lines:
        for part in dict.fromkeys(parts_of(line)[len(line.split()) > 2 :]):
            having[part].append(line)
    distinct = {tuple(its_lines): part for part, its_lines in having.items()}
    return Counter({part: sum(lines[line] for line in its) for its, part in distinct.items()})


def _with_commonest(known: Sequence[str], parts: Counter[str], most: int) -> list[str]:
    wanted = dict.fromkeys([*known, *(part for part, _ in parts.most_common())])
    return list(wanted)[: max(most, len(known))]


def _moved(rows: Floats, names: Sequence[Hashable], new_names: Sequence[Hashable]) -> Floats:
    """Put each row under its name, with zeros for the new names."""
    places = {name: place for place, name in enumerate(new_names)}
    moved = np.zeros((len(new_names), rows.shape[1]), np.float32)
    moved[[places[name] for name in names]] = rows
    return moved
