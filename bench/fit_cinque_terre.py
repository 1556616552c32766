"""Fits the weights of Cinque Terre's appraiser by self-play, and prints them as a module.

python -m bench fit-cinque-terre > new && mv new ai/turnfold_ai/games/cinque_terre/weights.py

The greedy player plays the first games. After that every seat makes the move that the latest
weights like best, and the network learns each position's TD(lambda) return.
"""

import sys
from array import array
from dataclasses import dataclass, field
from statistics import fmean

import numpy as np
from librt.vecs import vec
from numpy.typing import NDArray

from turnfold_ai.games.cinque_terre.appraiser import UNITS, Appraiser
from turnfold_ai.games.cinque_terre.greedy import greedy_move
from turnfold_ai.games.cinque_terre.outlook import FEATURES, PER_LIRA
from turnfold_ai.search.playout import make_draws
from turnfold_engine import OVER, Rng
from turnfold_engine.games.cinque_terre.actions import KEEP
from turnfold_engine.games.cinque_terre.state import NOT_ENDING, CinqueTerreState

Floats = NDArray[np.float32]

SEED = 1
GENERATIONS = 100
GREEDY_GENERATIONS = 4
SEATS_OF_GAMES = (2, 2, 3, 2, 2, 4, 2, 3, 2, 5) * 6
PUBLIC_ORDERS = 5
# One move in this many is random, so that the network also learns what bad moves cost.
RANDOM_MOVE_ODDS = 16
RANDOM_KEEP_ODDS = 5
LAMBDA = 0.9
GENERATIONS_REMEMBERED = 8
STEPS = 600
BATCH = 256
FIRST_RATE, LAST_RATE = 0.006, 0.0002
FIRST_SPREAD = 0.15
MOMENTUM, SMOOTHING = 0.9, 0.999
NUMBERS_IN_A_LINE = 12


@dataclass
class Lessons:
    features: "array[float]" = field(default_factory=lambda: array("f"))
    targets: "array[float]" = field(default_factory=lambda: array("f"))


@dataclass
class Step:
    features: list[float]
    known: float
    prospects: float
    follows_a_random_move: bool


class Network:
    """The appraiser's network, trained with Adam."""

    def __init__(self, random: np.random.Generator) -> None:
        self.weights = random.normal(0, FIRST_SPREAD, (FEATURES + 2, UNITS)).astype(np.float32)
        self._mean = np.zeros_like(self.weights)
        self._square = np.zeros_like(self.weights)
        self._steps = 0

    def learn(self, features: Floats, targets: Floats, rate: float) -> None:
        inputs, biases, outputs = self.weights[:-2], self.weights[-2], self.weights[-1]
        units = np.maximum(features @ inputs + biases, 0)
        errors = (units @ outputs - targets) / len(targets)
        blame = np.outer(errors, outputs) * (units > 0)
        slope = np.vstack([features.T @ blame, blame.sum(axis=0), errors @ units])
        self._steps += 1
        self._mean += (1 - MOMENTUM) * (slope - self._mean)
        self._square += (1 - SMOOTHING) * (slope * slope - self._square)
        spread = np.sqrt(self._square / (1 - SMOOTHING**self._steps))
        self.weights -= rate * self._mean / (spread + 1e-8)


def play(appraiser: Appraiser, seats: int, is_greedy: bool, rng: Rng, lessons: Lessons) -> float:
    """Add one game's positions to the lessons, and return the mean lire a round."""
    position = CinqueTerreState(seats, PUBLIC_ORDERS)
    histories: list[list[Step]] = [[] for _ in range(seats)]

    def note(seat: int, was_random: bool) -> None:
        if position.ending == NOT_ENDING:
            prospects = appraiser.prospects(position, seat)
            step = Step(appraiser.features(), appraiser.known, prospects, was_random)
            histories[seat].append(step)

    make_draws(position, rng)
    while (seat := position.to_move()) != OVER:
        actions = position.legal_actions()
        is_random = rng.below(RANDOM_KEEP_ODDS if KEEP in actions else RANDOM_MOVE_ODDS) == 0
        is_random = is_random and position.ending == NOT_ENDING and len(actions) > 1
        if is_random:
            action = actions[rng.below(len(actions))]
        elif is_greedy:
            action = greedy_move(position)
        else:
            action = max(zip(appraiser.prospects_after(position, actions), actions, strict=True))[1]
        position.apply(action)
        note(seat, is_random)
        make_draws(position, rng)
        if position.turn != seat:
            note(position.turn, False)
            if seats > 2:
                note((position.turn + 1 + rng.below(seats - 2)) % seats, False)
    for seat, history in enumerate(histories):
        target = appraiser.prospects(position, seat)
        for index in reversed(range(len(history))):
            step = history[index]
            lessons.features.fromlist(step.features)
            lessons.targets.append((target - step.known) * PER_LIRA)
            if step.follows_a_random_move and index > 0:
                # What a random move cost says nothing of the position before it.
                target = history[index - 1].prospects
            else:
                target = LAMBDA * target + (1 - LAMBDA) * step.prospects
    return fmean(position.scores()) / int(position.round)


def fit(generations: int) -> Floats:
    random, rng = np.random.default_rng(SEED), Rng(SEED)
    network = Network(random)
    remembered: list[Lessons] = []
    for generation in range(generations):
        appraiser, lessons = Appraiser(vec[float](network.weights.ravel().tolist())), Lessons()
        is_greedy = generation < GREEDY_GENERATIONS
        pace = fmean(play(appraiser, seats, is_greedy, rng, lessons) for seats in SEATS_OF_GAMES)
        print(f"generation {generation}: {pace:.2f} lire a round", file=sys.stderr)
        remembered = [lessons, *remembered][:GENERATIONS_REMEMBERED]
        features = np.concatenate([each.features for each in remembered]).reshape(-1, FEATURES)
        targets = np.concatenate([each.targets for each in remembered])
        rate = FIRST_RATE + (LAST_RATE - FIRST_RATE) * generation / (generations - 1)
        for batch in random.integers(len(targets), size=(STEPS, BATCH)):
            network.learn(features[batch], targets[batch], rate)
    return network.weights


def main(*arguments: str) -> None:
    """The one argument, which is optional, is the number of generations."""
    weights = fit(int(arguments[0]) if arguments else GENERATIONS)
    print('"""The weights of the appraiser, as bench/fit_cinque_terre.py prints them."""\n')
    print('from typing import Final\n\nWEIGHTS: Final = """')
    for line in weights.reshape(-1, NUMBERS_IN_A_LINE):
        print("".join(f"{weight:8.4f}" for weight in line))
    print('"""')


if __name__ == "__main__":
    main(*sys.argv[1:])
