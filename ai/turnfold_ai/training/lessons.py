"""Self-play's positions as arrays, and the job that makes some in another process."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from turnfold_ai.models.file import Floats, ModelFile
from turnfold_ai.search.playout import MAX_ACTIONS
from turnfold_ai.searcher import evaluator_for, make_guide
from turnfold_ai.training.self_play import SelfPlay
from turnfold_engine import CHANCE, OVER, Rng, State
from turnfold_engine.rules.component_sets import with_set
from turnfold_engine.rules.registry import installed_games

Integers = NDArray[np.int32]


@dataclass(frozen=True)
class Rows:
    """A row for each position, padded with zeros."""

    indices: Integers
    values: Floats
    seats: Integers
    targets: Floats
    move_counts: Integers
    moves: Integers
    odds: Floats
    advantages: Floats

    def __len__(self) -> int:
        return len(self.seats)

    def __getitem__(self, chosen: Any) -> "Rows":
        return Rows(*(getattr(self, field.name)[chosen] for field in fields(self)))


@dataclass(frozen=True)
class Played:
    rows: Rows
    leads: list[float]
    """One for each game."""


@dataclass(frozen=True)
class Job:
    model: ModelFile
    player_counts: Sequence[int]
    options: Mapping[str, str]
    components: str
    method: str
    horizon: float
    seconds: float
    seed: int


def play(job: Job) -> Played:
    deadline, rng = time.monotonic() + job.seconds, Rng(job.seed)
    game = with_set(installed_games().newest(job.model.description.game), job.components)
    guide = make_guide("turnfold_ai.search", game, evaluator_for(game.name), job.model)
    self_play = SelfPlay(guide, guide.model, job.method, game.max_players, job.horizon, rng)
    while time.monotonic() < deadline or not len(self_play.lessons.leads):
        players = job.player_counts[rng.below(len(job.player_counts))]
        self_play.play(_opened(game.start(players, job.options), rng))
    lessons = self_play.lessons
    inputs, moves = _array(lessons.input_counts, np.int32), _array(lessons.move_counts, np.int32)
    rows = Rows(
        _padded(_array(lessons.indices, np.int32), inputs),
        _padded(_array(lessons.values, np.float32), inputs),
        _array(lessons.seats, np.int32),
        _array(lessons.targets, np.float32).reshape(-1, 2 * game.max_players),
        moves,
        _padded(_array(lessons.moves, np.int32), moves),
        _padded(_array(lessons.odds, np.float32), moves),
        _array(lessons.advantages, np.float32),
    )
    return Played(rows, list(lessons.leads))


def _opened(start: State, rng: Rng) -> State:
    """With no draws to vary them, self-play's games would grow alike, and teach little.

    So each begins somewhere in the first half of a random game.
    """
    state, actions = start.clone(), list[int]()
    while (seat := state.to_move()) != OVER and len(actions) < MAX_ACTIONS:
        if seat == CHANCE:
            return start
        actions.append(state.random_action(rng))
        state.apply(actions[-1])
    for action in actions[: rng.below(len(actions) // 2 + 1)]:
        start.apply(action)
    return start


def joined(parts: Sequence[Rows]) -> Rows:
    columns = []
    for field in fields(Rows):
        arrays = [getattr(part, field.name) for part in parts]
        if arrays[0].ndim == 2:
            width = max(array.shape[1] for array in arrays)
            arrays = [np.pad(array, ((0, 0), (0, width - array.shape[1]))) for array in arrays]
        columns.append(np.concatenate(arrays))
    return Rows(*columns)


def _array(vector: Any, kind: type[Any]) -> NDArray[Any]:
    return np.asarray(memoryview(vector)).astype(kind)


def _padded(runs: NDArray[Any], counts: Integers) -> NDArray[Any]:
    rows = np.zeros((len(counts), max(counts.max(initial=0), 1)), runs.dtype)
    rows[np.arange(rows.shape[1]) < counts[:, None]] = runs
    return rows
