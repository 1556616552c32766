"""Answers a worker's jobs: moves, hints and reviews."""

import secrets
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from lru import LRU

from turnfold.v1 import worker_service_pb2 as pb
from turnfold.v1.event_pb2 import Event
from turnfold.v1.match_pb2 import RatedMove
from turnfold_ai.agents.decision import Decision
from turnfold_ai.agents.players import Agent, ask, level_agent, load_player
from turnfold_ai.agents.review import REVIEW_MS, Review, review
from turnfold_ai.agents.slots import Slots
from turnfold_ai.levels import LEVELS
from turnfold_ai.models.file import read_model
from turnfold_ai.past import Past
from turnfold_ai.search.config import has_hidden_information
from turnfold_ai.search.driver import Budget
from turnfold_ai.searcher import Searcher, searcher_for, searcher_like, searcher_with
from turnfold_common.errors import SetupError
from turnfold_engine import Rng, WithComponents, WithSimultaneousMoves
from turnfold_engine.rules.game import AnyGame
from turnfold_engine.rules.registry import Registry
from turnfold_engine.views.component_view import game_of

ANALYSIS_MS = 1_000
MOVES_ANALYSED = 5
# A hint costs as much as a decision of this level, so the same workers take hints and reviews.
ANALYST = "hard"
# An agent's turn may have many decisions, and each gets this much of what is left.
AGENTS_SHARE = 0.5
AGENTS_KEPT = 1_000
# A budget of 0 would be read as no budget.
LEAST_THINK_MS = 0.001
# A job that a person has already waited this long for gets half of the usual thought.
HALF_THOUGHT_AFTER_MS = 250
LEAST_SHARE_OF_THOUGHT = 0.1


class Choice(NamedTuple):
    """An AI's move, and two times that do not depend on its hand."""

    move: str
    pace_ms: float
    """People should see the move take this long."""
    busy_ms: float
    """The worker's other matches should see it take this long."""


class Analysis(NamedTuple):
    """A hint, and how long the worker's other matches should see it take."""

    moves: list[RatedMove]
    busy_ms: float


class JobRunner:
    """Turns a job's view into an answer, by a level or by one of the operator's bots."""

    def __init__(
        self,
        games: Registry,
        levels: Collection[str] = LEVELS,
        bots: Mapping[str, str] = {},
        models: Sequence[Path] = (),
    ) -> None:
        """`bots` maps each "bot:NAME" to its agent. All are loaded here, so as to fail early."""
        self._games = games
        self._levels = levels
        self._bots = bots
        self._slots = Slots()
        self._agents: LRU[tuple[str, int], Agent] = LRU(AGENTS_KEPT)
        self._searchers = {game: searcher_for(game) for game in games.every_version() if levels}
        self._searchers |= {one.game: one for one in _with_models(games, models)}
        for game in games.every_version():
            for name in bots.values():
                load_player(name, game)

    @property
    def abilities(self) -> list[pb.Ability]:
        ais, analyzes = [*self._levels, *self._bots], ANALYST in self._levels
        return [
            pb.Ability(
                game=game.name,
                rules_version=game.rules_version,
                ais=ais,
                analyzes=analyzes,
                reviews=analyzes,
                other_components=isinstance(game, WithComponents),
                sealed_rounds=isinstance(game, WithSimultaneousMoves),
            )
            for game in self._games.every_version()
        ]

    def choose(self, job: pb.Job, most_ms: float, history: Callable[[], Sequence[Event]]) -> Choice:
        started, kind = time.monotonic(), (job.view.game, job.ai)
        decision = self._decision(job, history)
        game, state = decision.game, decision.state
        if name := self._bots.get(job.ai):
            agent, pace_ms, think_ms = self._bot(name, job, game), 0.0, most_ms * AGENTS_SHARE
            may_end_early, usual_ms = True, think_ms
        else:
            level, searcher = LEVELS[job.ai], self._searcher(game)
            agent, pace_ms = level_agent(level, searcher), level.pace_ms(state, searcher)
            # The ladder's think_ms is infinite, so no shortage of workers makes it weaker.
            think_ms = min(level.think_ms(state, searcher) * _share_of_thought(job), most_ms)
            may_end_early, usual_ms = level.may_end_early(searcher), min(think_ms, pace_ms)
            pace_ms = max(pace_ms - job.waited_ms, 0)
        slot_ms = min(self._slots.slot_ms(kind, usual_ms), most_ms) if may_end_early else think_ms
        action, *others = state.legal_actions()
        if others:
            # The copy builds a state of its own, in which the agent may play on.
            asked = replace(decision, think_ms=max(think_ms, LEAST_THINK_MS))
            action = ask(name or job.ai, agent, asked, state)
            self._slots.note(kind, (time.monotonic() - started) * 1000)
        busy_ms = slot_ms if has_hidden_information(state) else 0
        return Choice(game.action_text(state, action), max(pace_ms, busy_ms), busy_ms)

    def analyse(self, job: pb.Job, most_ms: float) -> Analysis:
        decision = self._decision(job)
        budget = Budget(min(ANALYSIS_MS * _share_of_thought(job), most_ms))
        game, state = decision.game, decision.state
        found = self._searcher(game).think(state, budget, decision.rng, decision.past)
        moves = [
            RatedMove(move=game.action_text(state, stats.action), chance_to_win=stats.chance_to_win)
            for stats in found[:MOVES_ANALYSED]
        ]
        return Analysis(moves, budget.think_ms if has_hidden_information(state) else 0)

    def review(self, job: pb.Job, most_ms: float) -> Review:
        decision, think_ms = self._decision(job), min(REVIEW_MS, most_ms)
        return review(decision, job.played_move, self._searcher(decision.game), think_ms)

    def _decision(self, job: pb.Job, history: Callable[[], Sequence[Event]] = tuple) -> Decision:
        view, rng = job.view, Rng(secrets.randbits(64))
        game, past = game_of(self._games, view), Past(history, lambda: job.earlier_views)
        return Decision(game, view.my_seat, rng, None, None, view.state, past)

    def _searcher(self, game: AnyGame) -> Searcher:
        built_in = self._games.exactly(game.name, game.rules_version)
        return searcher_like(self._searchers[built_in], game)

    def _bot(self, name: str, job: pb.Job, game: AnyGame) -> Agent:
        """Return the seat's own instance of a bot, which may remember its earlier decisions."""
        key = job.view.match_id, job.view.my_seat
        if key not in self._agents:
            self._agents[key] = load_player(name, game)
        return self._agents[key]


def _share_of_thought(job: pb.Job) -> float:
    return max(1 / (1 + job.waited_ms / HALF_THOUGHT_AFTER_MS), LEAST_SHARE_OF_THOUGHT)


def _with_models(games: Registry, paths: Sequence[Path]) -> list[Searcher]:
    searchers: list[Searcher] = []
    for path in paths:
        about = read_model(path).description
        wanted = about.game, about.rules_version
        found = [
            game for game in games.every_version() if (game.name, game.rules_version) == wanted
        ]
        if not found:
            what = f"{about.game[:40]!r}, rules version {about.rules_version}"
            raise SetupError(f"{path} is a model of {what}, which this worker does not play")
        if found[0] in (one.game for one in searchers):
            raise SetupError(f"{path} is a second model of {about.game}")
        searchers.append(searcher_with(found[0], path))
    return searchers
