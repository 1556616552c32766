"""What OpenSpiel is shown of a state, for each kind of observation that it can ask for."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pyspiel

from turnfold_ai.models.spaces import spaces_of
from turnfold_engine.rules.game import AnyGame

PRIVATE = pyspiel.PrivateInfoType


class Observer:
    """With perfect recall it has a string and no tensor. A public one is a spectator's."""

    def __init__(self, game: AnyGame, players: int, options: Mapping[str, str], kind: Any) -> None:
        is_given = isinstance(kind, pyspiel.IIGObservationType)
        if is_given and not kind.public_info:
            raise ValueError("a Turnfold game cannot part a seat's secrets from what all know")
        self._private = kind.private_info if is_given else PRIVATE.SINGLE_PLAYER
        self._players = players
        self._recalls = is_given and kind.perfect_recall
        self.tensor: Any = None
        self.dict: Mapping[str, object] = {}
        if not self._recalls:
            self._spaces = spaces_of(game, players, options)
            self.tensor = np.zeros(self._spaces.size * len(self._viewers(0)), np.float32)
            self.dict = {"observation": self.tensor}

    def set_from(self, state: Any, player: int) -> None:
        if not self._recalls:
            tensors = [
                self._spaces.tensor(state.position.state, one) for one in self._viewers(player)
            ]
            self.tensor[:] = np.concatenate(tensors)

    def string_from(self, state: Any, player: int) -> str:
        position, viewers = state.position, self._viewers(player)
        if not self._recalls:
            return " ".join(map(position.seen_by, viewers))
        return "\n".join(
            line
            for viewer in viewers
            for line in (
                "public" if viewer is None else f"seat {viewer}",
                *position.recalled_by(viewer),
            )
        )

    def _viewers(self, player: int) -> list[int | None]:
        if self._private == PRIVATE.ALL_PLAYERS:
            return list(range(self._players))
        return [None if self._private == PRIVATE.NONE else player]
