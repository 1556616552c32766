"""Fits the weights of Oregon's AI by self-play, and prints the module that holds them.

python -m bench fit-oregon > weights && mv weights ai/turnfold_ai/games/oregon/weights.py
"""

import sys
from array import array

import numpy as np
from librt.vecs import vec
from mypy_extensions import i64
from numpy.typing import NDArray

from turnfold_ai.games.oregon.estimate import STAGES, WEIGHTS_PER_POINT, features
from turnfold_ai.games.oregon.policy import play_turn
from turnfold_ai.games.oregon.survey import placements_left, survey
from turnfold_ai.search.playout import win_shares
from turnfold_engine import Rng
from turnfold_engine.games.oregon.state import FINISHED, NOT_ENDING, PLACING, OregonState

Floats = NDArray[np.float64]

SEED = 1
SEAT_COUNTS = (2, 3, 2, 4)

# Each weight's first guess, and the size of the changes that are tried on it.
POLICY_GUESSES = {
    "joker": (450, 150),
    "extra_turn": (800, 200),
    "extra_turn_threshold": (250, 200),
    "farmer": (250, 150),
    "group": (-100, 120),
    "pair": (250, 100),
    "beside_full_group": (-50, 100),
    "own_neighbour": (0, 50),
    "room": (25, 20),
    "mountain": (40, 25),
    "railway": (0, 25),
    "block": (50, 120),
    "gift": (-140, 40),
    "opening": (-3, 4),
    "follow_up": (30, 50),
    "building_pay": (0, 25),
    "card_spent": (0, 40),
    "church": (0, 150),
    "token_building": (0, 150),
    "site_for_card": (20, 30),
}
GENERATIONS = 30
GAMES_PER_GENERATION = 2000
LEARNING_RATE = 0.6

FEATURES = (
    "score",
    "farmers_left",
    "joker",
    "extra_turn",
    "yet_to_play",
    "in_turn",
    "best_placement",
    "best_placement_in_turn",
    "second_placement",
    "joker_adds",
    "best_farmer",
    "all_farmers",
    "all_farmers_in_turn",
    "best_building_held",
    "all_buildings",
    "pay_of_building_held",
    "group_spaces",
    "pair_spaces",
    "crowding",
    "symbols_held",
    "building_cards",
    "farmers_behind",
)
VALUE_GAMES = 20_000
# The search reaches positions that the policy avoids, so the players of these games vary.
VARIETY = 0.7
BUILDING_PERCENT = 15
# TD(lambda): a target blends the later estimates, which are far less noisy than the result.
LAMBDA = 0.6
SWEEPS = 8
RIDGE = 10.0


def main(*arguments: str) -> None:
    rng, noise = Rng(SEED), np.random.RandomState(SEED)
    policy = fit_policy(rng, noise)
    value, spread = fit_value(policy, rng, noise)
    print('"""The output of bench/fit_oregon.py."""\n\nfrom typing import Final\n')
    print("# In hundredths of a point.\nPOLICY_WEIGHTS: Final = {")
    for name, weight in zip(POLICY_GUESSES, policy, strict=True):
        print(f'    "{name}": {round(weight)},')
    print("}\n\n# In thousandths of a point, for each stage.\nVALUE_WEIGHTS: Final = {")
    for name, row in zip(FEATURES, value, strict=True):
        print(f'    "{name}": {[round(weight * WEIGHTS_PER_POINT) for weight in row]},')
    print("}\n\n# The square of the lead that multiplies the odds by e.")
    print(f"SPREAD_AT_END: Final = {spread[0]}\nSPREAD_PER_PLACEMENT: Final = {spread[1]}")


def start(seats: int, rng: Rng) -> OregonState:
    position = OregonState(seats)
    while position.phase != PLACING:
        position.apply(position.random_action(rng))
    return position


def vary(policy: Floats, changes: Floats) -> list[vec[i64]]:
    steps = np.array([step for _, step in POLICY_GUESSES.values()])
    return [vec[i64](row) for row in np.rint(policy + changes * steps).astype(int).tolist()]


def fit_policy(rng: Rng, noise: np.random.RandomState) -> Floats:
    """An evolution strategy: every seat plays a variant, and the weights move to the winners'."""
    policy, steps = np.array(list(POLICY_GUESSES.values()), dtype=float).T
    history = []
    for _ in range(GENERATIONS):
        gradient = np.zeros(len(policy))
        for game in range(GAMES_PER_GENERATION):
            seats = SEAT_COUNTS[game % len(SEAT_COUNTS)]
            changes = noise.standard_normal((seats, len(policy)))
            players, position = vary(policy, changes), start(seats, rng)
            while position.phase != FINISHED:
                play_turn(position, players[position.turn], rng)
            scores = np.array(position.scores())
            gradient += (scores - scores.sum() / seats) @ changes
        policy = policy + LEARNING_RATE * steps * gradient / GAMES_PER_GENERATION
        history.append(policy)
    settled: Floats = np.mean(history[GENERATIONS // 2 :], axis=0)
    return settled


class Games:
    """The positions that begin the turns of self-played games, in order."""

    def __init__(self, seats: int, policy: Floats, rng: Rng, noise: np.random.RandomState) -> None:
        rows, left, scores, shares, to_go = array("h"), [], [], [], list[int]()
        for _ in range(VALUE_GAMES * SEAT_COUNTS.count(seats) // len(SEAT_COUNTS)):
            players = vary(policy, VARIETY * noise.standard_normal((seats, len(policy))))
            position, positions = start(seats, rng), 0
            while position.phase != FINISHED:
                if position.ending == NOT_ENDING:
                    around = survey(position)
                    for seat in range(seats):
                        rows.extend(features(position, around, seat))
                    left.append(placements_left(position))
                    positions += 1
                play_turn(position, players[position.turn], rng, BUILDING_PERCENT)
            scores += [position.scores()] * positions
            shares += [list(win_shares(position, seats))] * positions
            to_go += reversed(range(positions))
        self.left, self.to_go, self.shares = np.array(left), np.array(to_go), np.array(shares)
        self.margins = centred(np.array(scores, dtype=float))
        self.features = centred(np.array(rows, dtype=float).reshape(len(left), seats, -1))
        stages = [int(stage) for stage in STAGES]
        self.blend = np.array([np.interp(self.left, stages, row) for row in np.eye(len(stages))]).T

    def moments(self) -> Floats:
        products = np.einsum("pa,pb->pab", self.blend, self.blend)
        size = len(FEATURES) * len(STAGES)
        total = np.zeros((size, size))
        for left in np.unique(self.left):
            rows = self.features[self.left == left].reshape(-1, len(FEATURES))
            total += np.kron(rows.T @ rows, products[np.argmax(self.left == left)])
        return total

    def estimates(self, value: Floats) -> Floats:
        estimates: Floats = np.einsum("psf,pf->ps", self.features, self.blend @ value.T)
        return estimates

    def correlations(self, value: Floats | None) -> Floats:
        """Of the features with the targets, which are the results until there are weights."""
        targets = self.margins.copy()
        if value is not None:
            estimates = self.estimates(value)
            for to_go in range(1, self.to_go.max() + 1):
                at = np.flatnonzero(self.to_go == to_go)
                targets[at] = LAMBDA * targets[at + 1] + (1 - LAMBDA) * estimates[at + 1]
        total: Floats = np.einsum("psf,ps->fp", self.features, targets) @ self.blend
        return total.ravel()

    def log_loss(self, estimates: Floats, spread: tuple[float, float]) -> float:
        logits = estimates / np.sqrt(spread[0] + spread[1] * self.left)[:, None]
        return float(np.log(np.exp(logits).sum(axis=1)).sum() - (logits * self.shares).sum())


def centred(by_seat: Floats) -> Floats:
    """Only the differences between the seats decide a game."""
    differences: Floats = by_seat - by_seat.mean(axis=1, keepdims=True)
    return differences


def fit_value(
    policy: Floats, rng: Rng, noise: np.random.RandomState
) -> tuple[Floats, tuple[float, float]]:
    samples = [Games(seats, policy, rng, noise) for seats in sorted(set(SEAT_COUNTS))]
    moments = RIDGE * np.eye(len(FEATURES) * len(STAGES)) + sum(g.moments() for g in samples)

    def solve(value: Floats | None) -> Floats:
        correlations = np.sum([games.correlations(value) for games in samples], axis=0)
        return np.linalg.solve(moments, correlations).astype(float).reshape(len(FEATURES), -1)

    value = solve(None)
    for _ in range(SWEEPS):
        value = solve(value)
    judged = [(games, games.estimates(value)) for games in samples]
    spreads = [(float(base), slope / 2) for base in (1, 2, 4, 6, 9) for slope in range(6, 15)]
    return value, min(spreads, key=lambda s: sum(g.log_loss(e, s) for g, e in judged))


if __name__ == "__main__":
    main(*sys.argv[1:])
