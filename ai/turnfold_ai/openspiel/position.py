"""A state with the way that led to it. OpenSpiel clones it by deepcopy, and stores it by pickle."""

import hashlib
import json
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from turnfold_ai.search.encoder import as_plain
from turnfold_engine import CHANCE, Rng, State
from turnfold_engine.rules.game import AnyGame
from turnfold_engine.rules.registry import installed_games
from turnfold_engine.views.packing import pack


class Recall(NamedTuple):
    """Where a viewer's lines have got to, so that a game is not told anew at each move."""

    state: State
    actions: int
    lines: Sequence[str]


class Position:
    def __init__(
        self, game: AnyGame, players: int, options: Mapping[str, str], state: State | None = None
    ) -> None:
        """With a state, no list of actions leads here."""
        self.game, self.players, self.options = game, players, options
        self._origin = state
        self._earlier: tuple[int, Position] | None = None
        """The seat for which it was dealt again, and the position that this was before."""
        self._history: list[int] = []
        self._recalls: dict[int | None, Recall] = {}
        self.state: State = self._first_state()

    def apply(self, action: int) -> None:
        self.state.apply(action)
        self._history.append(action)

    def redealt(self, seat: int, rng: Rng) -> "Position":
        state = self.state.clone()
        state.redeal(seat, rng)
        twin = Position(self.game, self.players, self.options, state)
        twin._earlier = seat, self.__deepcopy__(None)
        return twin

    def seen_by(self, viewer: int | None) -> str:
        """The observation's bytes, in hex."""
        is_due = self.state.to_move() == CHANCE
        return "" if is_due else pack(self.game.observe(self.state, viewer)).value.hex()

    def recalled_by(self, viewer: int | None) -> list[str]:
        """A line for each move as the viewer was told it, and a digest of each view that it had."""
        state, told, known = self._recalls.get(viewer) or self._first_recall(viewer)
        game, state, lines = self.game, state.clone(), list(known)
        for action in self._history[told:]:
            if (seat := state.to_move()) != CHANCE:
                lines.append(f"{seat}: {game.move_seen_by(state, action, viewer)}")
            for effect in game.effects(state, action, viewer) or ():
                lines.append(effect.text if effect.seat is None else f"{effect.seat} {effect.text}")
            state.apply(action)
            lines += _digest(game, state, viewer)
        self._recalls = self._recalls | {viewer: Recall(state, len(self._history), tuple(lines))}
        return lines

    def _first_recall(self, viewer: int | None) -> Recall:
        state = self._first_state()
        if self._earlier and self._earlier[0] == viewer:
            return Recall(state, 0, self._earlier[1].recalled_by(viewer))
        return Recall(state, 0, _digest(self.game, state, viewer))

    def _first_state(self) -> State:
        return self._origin.clone() if self._origin else self.game.start(self.players, self.options)

    def __deepcopy__(self, memo: object) -> "Position":
        twin = object.__new__(Position)
        vars(twin).update(vars(self), state=self.state.clone(), _history=self._history[:])
        return twin

    def __reduce__(self) -> tuple[Callable[..., "Position"], tuple[object, ...]]:
        if self._origin:
            raise TypeError("a resampled state cannot be serialised")
        return replayed, (self.game.name, self.players, self.options, self._history)


def _digest(game: AnyGame, state: State, viewer: int | None) -> list[str]:
    if state.to_move() == CHANCE:
        return []
    seen = json.dumps(as_plain(game.observe(state, viewer)), sort_keys=True, default=str)
    return [f"sees {hashlib.sha256(seen.encode()).hexdigest()[:16]}"]


def replayed(name: str, players: int, options: Mapping[str, str], history: list[int]) -> Position:
    position = Position(installed_games().newest(name), players, options)
    for action in history:
        position.apply(action)
    return position
