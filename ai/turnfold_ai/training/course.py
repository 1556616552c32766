"""Teaches one model by one method for some time, with self-play on every core."""

import time
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Executor, Future
from dataclasses import dataclass
from statistics import fmean, pstdev

import numpy as np

from turnfold_ai.models.file import ModelFile
from turnfold_ai.search.score_signal import LOG_ODDS_PER_DEVIATION
from turnfold_ai.training.learner import Learner
from turnfold_ai.training.lessons import Job, Played, Rows, joined, play
from turnfold_ai.training.self_play import ACTOR_CRITIC, AFTERSTATES, IMITATION, SEARCH

GAMES_FOR_THE_SPREAD = 500


@dataclass(frozen=True)
class Method:
    job_s: float
    jobs_remembered: int
    passes: float
    """How often each position is learnt from."""
    batch: int
    rate: float
    horizon: float


METHODS = {
    IMITATION: Method(0.2, 8, 4, 256, 3e-3, 0.2),
    AFTERSTATES: Method(0.5, 20, 1.5, 512, 2e-3, 0.07),
    ACTOR_CRITIC: Method(0.2, 1, 2, 512, 2e-3, 0.25),
    SEARCH: Method(0.5, 200, 10, 256, 3e-3, 0.25),
}


@dataclass(frozen=True)
class Tables:
    """Where self-play takes place."""

    executor: Executor
    processes: int
    player_counts: Sequence[int]
    options: Mapping[str, str]
    components: str = ""


class Course:
    def __init__(self, model: ModelFile, method: str, most_seats: int, seed: int) -> None:
        self.model = model
        self.method = method
        self._plan = METHODS[method]
        self._learner = Learner(model.layers, most_seats)
        self._noise = np.random.default_rng(seed)
        self._remembered = deque[Rows](maxlen=self._plan.jobs_remembered)
        self._leads = deque[float](maxlen=GAMES_FOR_THE_SPREAD)

    def run(
        self,
        tables: Tables,
        seconds: float,
        pace: Callable[[], float],
        on_games: Callable[[int], None],
    ) -> None:
        """`pace` gives the share of the method's learning rate that is due."""
        deadline = time.monotonic() + seconds

        def submit() -> Future[Played]:
            job_s = min(self._plan.job_s, seconds / 2)
            # Far from any seed that a person would type, so that no arena has these deals.
            seed = 2**100 + int(self._noise.integers(2**62))
            where = tables.player_counts, tables.options, tables.components
            job = Job(self.model, *where, self.method, self._plan.horizon, job_s, seed)
            return tables.executor.submit(play, job)

        running = deque(submit() for _ in range(tables.processes))
        while running:
            played = running.popleft().result()
            # Before learning, so that no core waits for it.
            if time.monotonic() < deadline:
                running.append(submit())
            self._learn_from(played, self._plan.rate * pace())
            on_games(len(played.leads))

    def _learn_from(self, played: Played, rate: float) -> None:
        plan, noise = self._plan, self._noise
        if len(played.rows):
            self._remembered.append(played.rows)
            wanted = max(round(plan.passes * len(played.rows)), 1)
            sources = noise.choice(len(self._remembered), min(len(self._remembered), 16), False)
            share = -(-wanted // len(sources))
            parts = [self._remembered[source] for source in sources]
            rows = joined([part[noise.integers(len(part), size=share)] for part in parts])
            for chosen in np.array_split(noise.permutation(len(rows)), -(-len(rows) // plan.batch)):
                self._learner.learn(rows[chosen], rate, by_advantage=self.method == ACTOR_CRITIC)
        self._leads += played.leads
        is_alone = bool(len(played.rows)) and played.rows.seats.max() == 1
        self.model = ModelFile(self.model.description, self._learner.layers).with_usage(
            usual_lead=fmean(self._leads) if is_alone else 0.0,
            log_odds_per_lead=LOG_ODDS_PER_DEVIATION / max(pstdev(self._leads), 0.2),
        )
