"""Learns from rounds of self-play.

With luck or hidden information, a model of observations learns by policy gradient, with an entropy
bonus that falls, which brings self-play near an equilibrium (Rudolph and others, 2026). Any other
model learns by TD(lambda) what the position after each move is worth.
"""

import math
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import fmean, pstdev

import numpy as np

from turnfold_ai.arena.pools import Pool
from turnfold_ai.models.file import ModelFile
from turnfold_ai.search.score_signal import LOG_ODDS_PER_DEVIATION, SCORE_WEIGHT
from turnfold_ai.training.architecture import grown
from turnfold_ai.training.batch import Batch
from turnfold_ai.training.jobs import SelfPlayJob, Table, looks_ahead, play
from turnfold_ai.training.learner import Learner
from turnfold_ai.training.samples import NOT_CHOSEN

# A round has about this many positions: few at first, so that a short run learns too.
FIRST_POSITIONS, MOST_POSITIONS, POSITIONS_PER_ROUND = 256, 2_048, 128
FIRST_GAMES = 4
# One round is played while the one before is learnt from, so that no core waits.
ROUNDS_UNDER_WAY = 2
BATCH_SIZE = 512
# Each position is learnt from this many times. Looking ahead makes one dear, so it is used more.
EPOCHS, EPOCHS_WITH_LOOK_AHEAD = 2, 8
RATE, RATE_WITH_LOOK_AHEAD, LEAST_RATE_SHARE = 2e-3, 5e-3, 0.05
FIRST_ENTROPY, LAST_ENTROPY = 0.4, 0.06
LEAD = 4
# A game in which a seat has at most this many decisions gets all of the entropy and the lead.
SHORT_GAME = 3
# Random play would seldom see what scores, so a model of features first watches the greedy player.
SHARE_IMITATED = 0.02
SHARE_WITH_SCORES, LEAST_SCORE_SHARE = 0.4, 0.02
BATCHES_REPLAYED = 400
GAMES_FOR_THE_SPREAD = 500
# A search's gain of one standard deviation of the advantages shifts a move by this many logits.
LOGITS_PER_DEVIATION = 6.0


@dataclass(frozen=True)
class Round:
    """Games that are being played."""

    games: int
    parts: list[Callable[[], tuple[Batch, list[float]]]]


class Learning:
    """A model as it learns. It depends on the seed and the games, and not on who plays them."""

    def __init__(self, table: Table, model: ModelFile, pool: Pool, seed: int, games: int) -> None:
        self.games = games
        """This counts the games that have been learnt from."""
        self._table = table
        self._pool = pool
        self._seed = seed
        self._rng = np.random.default_rng([seed, games])
        self._seats = table.rules().max_players
        self._has_policy = model.description.features is not None
        self._looks_ahead = looks_ahead(table.rules(), model.description)
        self._rounds = 0
        self._games_in_a_round = FIRST_GAMES
        self._replayed = deque[Batch](maxlen=BATCHES_REPLAYED)
        self._leads = deque[float](maxlen=GAMES_FOR_THE_SPREAD)
        self._model, self._learner = model, Learner(model.layers, self._seats)

    @property
    def model(self) -> ModelFile:
        return replace(self._model, layers=[layer.copy() for layer in self._learner.averages])

    def grow(self) -> None:
        model = grown(self.model, self._table)
        if model.description != self._model.description:
            self._model, self._learner = model, Learner(model.layers, self._seats)
            # The old samples number their inputs and outputs otherwise.
            self._replayed.clear()

    def run(self, games_left: Callable[[int], float], share_done: Callable[[], float]) -> None:
        """Learn while `games_left` allows more after so many. `share_done` is of the training."""
        started, running = self.games, deque[Round]()
        while True:
            while len(running) < ROUNDS_UNDER_WAY and (left := games_left(started)) > 0:
                games = math.ceil(min(self._games_in_a_round, left))
                running.append(self._start(started, games, share_done()))
                started += games
            if not running:
                return
            self._learn_from(running.popleft(), share_done())

    def _start(self, first: int, games: int, share_done: float) -> Round:
        model = replace(self._model, layers=[layer.copy() for layer in self._learner.layers])
        parts, first = min(self._pool.count_cores(), games), (self._seed << 40) + first
        bounds = [first + games * part // parts for part in range(parts + 1)]
        imitates = not self._has_policy and share_done < SHARE_IMITATED
        jobs = [
            SelfPlayJob(self._table, model, range(*ends), imitates) for ends in pairwise(bounds)
        ]
        return Round(games, [self._pool.submit(play, job) for job in jobs])

    def _learn_from(self, round_: Round, share_done: float) -> None:
        parts = [result() for result in round_.parts]
        batch = Batch.joined([part for part, _ in parts])
        self._leads += [lead for _, leads in parts for lead in leads]
        self.games, self._rounds = self.games + round_.games, self._rounds + 1
        # A short game needs many small rounds to settle. A long one gains more from less overhead.
        is_short = len(batch) < 2 * SHORT_GAME * self._seats * round_.games
        most = MOST_POSITIONS if is_short else 2 * MOST_POSITIONS
        wanted = min(FIRST_POSITIONS + POSITIONS_PER_ROUND * self._rounds, most)
        self._games_in_a_round = math.ceil(wanted * round_.games / max(len(batch), round_.games))
        if not len(batch):
            return
        rate = RATE_WITH_LOOK_AHEAD if self._looks_ahead else RATE
        rate *= max(1 - share_done, LEAST_RATE_SHARE)
        if self._has_policy and not self._looks_ahead:
            self._learn_policy(batch, round_.games, rate, share_done)
        else:
            self._learn_values(batch, rate)
        self._model = self._model.with_usage(
            usual_lead=fmean(self._leads) if batch.seats.max() == 1 else 0.0,
            log_odds_per_lead=LOG_ODDS_PER_DEVIATION / max(pstdev(self._leads), 0.2),
        )

    def _learn_policy(self, batch: Batch, games: int, rate: float, share_done: float) -> None:
        gains = batch.advantages[batch.chosen != NOT_CHOSEN]
        deviation = max(float(np.sqrt(np.sum(gains**2) / max(len(gains), 1))), 1e-4)
        if self._model.description.told is not None:
            self._model = self._model.with_usage(tilt=LOGITS_PER_DEVIATION / deviation)
        elif self._model.usage.score_weight:
            # Points teach quickly, but to play for them is not to play for the win. With nothing
            # hidden, the chance to win is soon learnt well enough to take their place.
            share = max(1 - share_done / SHARE_WITH_SCORES, LEAST_SCORE_SHARE)
            self._model = self._model.with_usage(score_weight=SCORE_WEIGHT * share)
        # The more decisions a seat has, the less each matters beside the noise of the result.
        shortness = min(SHORT_GAME * games * float(batch.seats.mean()) / max(len(gains), 1), 1)
        entropy = FIRST_ENTROPY * (LAST_ENTROPY / FIRST_ENTROPY) ** share_done * shortness
        batches = replace(batch, advantages=batch.advantages / deviation).shuffled(
            BATCH_SIZE, self._rng
        )
        for part in batches * (1 if shortness == 1 else EPOCHS):
            self._learner.learn(part, rate, entropy, LEAD * shortness**2)

    def _learn_values(self, batch: Batch, rate: float) -> None:
        epochs = EPOCHS_WITH_LOOK_AHEAD if self._looks_ahead else EPOCHS
        self._replayed += (new := batch.shuffled(BATCH_SIZE, self._rng))
        for place in self._rng.integers(len(self._replayed), size=epochs * len(new)):
            self._learner.learn(self._replayed[place], rate)
