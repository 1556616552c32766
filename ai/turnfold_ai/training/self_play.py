"""Plays a model against itself, and notes what it should learn from each position."""

from typing import Final, final

from librt.vecs import append, extend, vec
from mypy_extensions import i64

from turnfold_ai.search.greedy import greedy_action
from turnfold_ai.search.guide import Guide, has_hidden_information, one_each
from turnfold_ai.search.ismcts import Ismcts
from turnfold_ai.search.judge import merits_after
from turnfold_ai.search.mcts_solver import MctsSolver
from turnfold_ai.search.model import Model
from turnfold_ai.search.network import Inputs
from turnfold_ai.search.numbers import exponentiate, filled, index_of_greatest, total_of
from turnfold_ai.search.playout import MAX_ACTIONS, leads, make_draws
from turnfold_ai.search.tree import Search
from turnfold_engine.rules.rng import Rng
from turnfold_engine.rules.state import OVER, State

# The methods.
IMITATION: Final = "imitation"
AFTERSTATES: Final = "afterstates"
ACTOR_CRITIC: Final = "actor-critic"
SEARCH: Final = "search"

# Afterstates: how many of an evaluator's priors are looked at, and how often any move is made.
MOST_CANDIDATES: Final = 10
MOVES_PER_RANDOM_ONE: Final = 24
SIMULATIONS: Final = 24
# As in Gumbel AlphaZero, the policy to learn is the prior, tilted by what the search found.
LOG_ODDS_PER_WORTH: Final = 12.0
# With the whole prior, the tilts would add up until one move alone was ever played.
SHARE_OF_PRIOR: Final = 0.5
# Of a first move's priors, this much is spread evenly, so that the search tries what looks bad.
EVEN_SHARE: Final = 0.25
LEAST_LAMBDA: Final = 0.5


@final
class Lessons:
    """One row for each position. A row's inputs and moves lie in one run each."""

    def __init__(self) -> None:
        self.input_counts = vec[i64]()
        self.indices = vec[i64]()
        self.values = vec[float]()
        self.seats = vec[i64]()
        self.targets = vec[float]()
        """For each row, a number for each of the model's chances and leads."""
        self.move_counts = vec[i64]()
        self.moves = vec[i64]()
        self.odds = vec[float]()
        """By search, the policy to learn. Else the chosen move's probability, and 0 for others."""
        self.advantages = vec[float]()
        self.leads = vec[float]()
        """Of the first seat, at the end of each game."""


@final
class Step:
    def __init__(self, viewer: i64, inputs: Inputs, values: vec[float]) -> None:
        self.viewer = viewer
        self.inputs = inputs
        self.values = values
        self.moves = vec[i64]()
        self.odds = vec[float]()
        self.follows_a_random_move = False


@final
class SelfPlay:
    def __init__(
        self, guide: Guide, model: Model, method: str, most_seats: i64, horizon: float, rng: Rng
    ) -> None:
        """TD(lambda): a target looks about `horizon` of the game ahead, then trusts the model."""
        self._horizon = horizon
        self.lessons = Lessons()
        self._guide = guide
        self._model = model
        self._method = method
        self._most_seats = most_seats
        self._rng = rng
        self._seats: i64 = 0
        self._steps: list[Step] = []
        self._hidden = vec[float]()

    def play(self, state: State) -> None:
        """One game, from this position on."""
        make_draws(state, self._rng)
        self._seats, self._steps = len(state.scores()), []
        for _ in range(MAX_ACTIONS):
            if state.to_move() == OVER:
                break
            if self._model.observes:
                self._move_by_policy(state)
            else:
                self._move_by_afterstates(state)
            make_draws(state, self._rng)
        returns, ahead = self._guide.returns(state, self._seats), leads(state)
        self.lessons.leads = append(self.lessons.leads, ahead[0] / self._model.points)
        for viewer in range(self._seats):
            result = filled(2 * self._most_seats, 0.0)
            for seats_on in range(self._seats):
                seat = (viewer + seats_on) % self._seats
                result[seats_on] = returns[seat]
                result[self._most_seats + seats_on] = ahead[seat] / self._model.points
            self._learn_backwards([s for s in self._steps if s.viewer == viewer], result)

    def _note(self, state: State, viewer: i64) -> Step:
        model, values = self._model, filled(2 * self._most_seats, 0.0)
        inputs = model.inputs(state, viewer)
        self._hidden = hidden = model.hidden(inputs)
        for seats_on in range(self._seats):
            values[seats_on] = model.chance(hidden, seats_on)
            values[self._most_seats + seats_on] = model.lead(hidden, seats_on)
        self._steps.append(Step(viewer, inputs, values))
        return self._steps[-1]

    def _another_seat(self, seat: i64) -> i64:
        return (seat + 1 + self._rng.below(self._seats - 1)) % self._seats

    def _move_by_afterstates(self, state: State) -> None:
        seat, rng, actions = state.to_move(), self._rng, self._candidates(state)
        is_random = len(actions) > 1 and rng.below(MOVES_PER_RANDOM_ONE) == 0
        if is_random or len(actions) == 1:
            action = actions[rng.below(len(actions))]
        elif self._method == IMITATION:
            action = greedy_action(state, self._guide, rng)
        else:
            merits = merits_after(state, actions, self._guide, self._model, self._seats)
            action = actions[index_of_greatest(merits)]
        state.apply(action)
        if state.to_move() != OVER:
            self._note(state, seat).follows_a_random_move = is_random
            # The search asks a seat what it makes of the others' moves too.
            if self._seats > 1:
                self._note(state, self._another_seat(seat)).follows_a_random_move = is_random

    def _candidates(self, state: State) -> list[int]:
        actions = state.legal_actions()
        given = (
            self._guide.evaluator.priors(state, actions) if len(actions) > MOST_CANDIDATES else None
        )
        if given is None:
            return actions
        priors, candidates = one_each(given, len(actions), "priors"), []
        for _ in range(MOST_CANDIDATES):
            best = index_of_greatest(priors)
            candidates.append(actions[best])
            priors[best] = -1.0
        return candidates

    def _move_by_policy(self, state: State) -> None:
        seat, actions, hides = state.to_move(), state.legal_actions(), has_hidden_information(state)
        if hides and self._seats > 1:
            self._note(state, self._another_seat(seat))
        step, chosen = self._note(state, seat), i64(0)
        if len(actions) > 1:
            step.moves = self._model.outputs_of(state, actions)
            odds = self._model.logits(self._hidden, step.moves)
            if self._method == SEARCH:
                kind = Ismcts if hides else MctsSolver
                self._tilt(odds, kind(state, self._guide, self._rng, False), step)
            exponentiate(odds, 1.0, 0.0)
            total = total_of(odds)
            chosen = self._sample(odds, total)
            for index in range(len(odds)):
                is_kept = self._method == SEARCH or index == chosen
                odds[index] = odds[index] / total if is_kept else 0.0
            step.odds = odds
        state.apply(actions[chosen])

    def _tilt(self, logits: vec[float], search: Search, step: Step) -> None:
        """By each move's worth in the search. One that was not tried counts as the mean."""
        search.spread_priors(EVEN_SHARE)
        search.run(SIMULATIONS, SIMULATIONS)
        tried, visits, total = search.move_stats(), 0.0, 0.0
        for stats in tried:
            visits, total = visits + stats.visits, total + stats.visits * stats.worth
        for index in range(len(logits)):
            logits[index] *= SHARE_OF_PRIOR
        for stats in tried:
            gain = stats.worth - total / visits
            logits[search.actions.index(stats.action)] += LOG_ODDS_PER_WORTH * gain
        # The search knows better than the model what the position is worth.
        step.values[0] = tried[0].chance_to_win

    def _sample(self, odds: vec[float], total: float) -> i64:
        left = total * (float(self._rng.below(1 << 30)) + 0.5) / float(1 << 30)
        for index in range(len(odds)):
            left -= odds[index]
            if left <= 0.0:
                return index
        return index_of_greatest(odds)

    def _learn_backwards(self, steps: list[Step], target: vec[float]) -> None:
        model, lessons, lead = self._model, self.lessons, self._most_seats
        keep = max(1.0 - 1.0 / (self._horizon * float(len(steps) + 1)), LEAST_LAMBDA)
        for index in range(len(steps) - 1, -1, -1):
            step = steps[index]
            lessons.input_counts = append(lessons.input_counts, len(step.inputs.indices))
            lessons.indices = extend(lessons.indices, step.inputs.indices)
            lessons.values = extend(lessons.values, step.inputs.values)
            lessons.seats = append(lessons.seats, self._seats)
            to_come = target[:]
            for seats_on in range(lead):
                to_come[lead + seats_on] -= step.inputs.extras[seats_on]
            lessons.targets = extend(lessons.targets, to_come)
            lessons.move_counts = append(lessons.move_counts, len(step.moves))
            lessons.moves = extend(lessons.moves, step.moves)
            lessons.odds = extend(lessons.odds, step.odds)
            expected = model.worth(step.values[0], step.values[lead])
            advantage = model.worth(target[0], target[lead]) - expected
            lessons.advantages = append(lessons.advantages, advantage)
            if step.follows_a_random_move and index > 0 and self._method != IMITATION:
                # What a random move cost says nothing of the position before it.
                target = steps[index - 1].values[:]
            else:
                for output in range(len(target)):
                    target[output] += (1.0 - keep) * (step.values[output] - target[output])
