"""Says how well a seat will finish in Cinque Terre, by a small network over its outlook.

A seat's *prospects* are its final score less LIRE_PER_ROUND for each round that the game lasts.
Every seat pays the same, so the difference between two seats is their expected margin, and no seat
seems to gain merely by making the game longer.
"""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from turnfold_ai.games.cinque_terre.outlook import FEATURES, PER_LIRA, TURN_TAKINGS, Outlook
from turnfold_engine.games.cinque_terre.components import ACTIONS_IN_A_TURN
from turnfold_engine.games.cinque_terre.state import (
    FINISHED,
    NOT_ENDING,
    STARTING,
    CinqueTerreState,
)

LIRE_PER_ROUND: Final = 6.5
UNITS: Final = 24
# The weights are rows of UNITS numbers: one row for each feature, and then these two.
BIASES: Final = FEATURES * UNITS
OUTPUTS: Final = BIASES + UNITS


@final
class Appraiser:
    def __init__(self, weights: vec[float]) -> None:
        self.outlook = Outlook()
        self.known = 0.0
        """The part of the latest prospects that did not come from the network."""
        self._weights = weights
        self._units = vec[float]([0.0] * UNITS)

    def prospects(self, position: CinqueTerreState, seat: i64) -> float:
        outlook = self.outlook
        outlook.look(position, seat)
        if position.ending != NOT_ENDING:
            last_turn = position.turn + (
                0 if position.phase == FINISHED else position.turns_left - 1
            )
            rounds = float(position.round) + float(last_turn) / float(position.seats)
            takings = outlook.features[TURN_TAKINGS] / PER_LIRA
            self.known = outlook.banked + takings - LIRE_PER_ROUND * rounds
            return self.known
        turns_begun = position.round - (1 if seat > position.turn else 0)
        turns = float(turns_begun) - float(outlook.actions) / ACTIONS_IN_A_TURN
        self.known = outlook.banked - LIRE_PER_ROUND * turns
        return self.known + self._network() / PER_LIRA

    def prospects_after(self, position: CinqueTerreState, actions: list[int]) -> vec[float]:
        """For the seat in turn. No draw is made, so nothing is used that the seat cannot know."""
        prospects = vec[float]([0.0] * len(actions))
        for index, action in enumerate(actions):
            after = position.clone()
            after.apply(action)
            if position.phase == STARTING:
                # Judge every field as the first turn will find it.
                after.turn = position.turn
            prospects[index] = self.prospects(after, position.turn)
        return prospects

    def features(self) -> list[float]:
        """Those of the latest prospects."""
        return [feature for feature in self.outlook.features]  # noqa: C416

    def _network(self) -> float:
        features, weights, units = self.outlook.features, self._weights, self._units
        for unit in range(i64(UNITS)):
            units[unit] = weights[BIASES + unit]
        for index in range(i64(FEATURES)):
            feature = features[index]
            if feature != 0.0:
                for unit in range(i64(UNITS)):
                    units[unit] += feature * weights[index * UNITS + unit]
        total = 0.0
        for unit in range(i64(UNITS)):
            total += max(units[unit], 0.0) * weights[OUTPUTS + unit]
        return total
