"""What a position and its moves are worth to one search: by a model, an evaluator or a playout."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from turnfold_ai.search.guide import Guide, has_hidden_information, one_each, overrides
from turnfold_ai.search.history import History
from turnfold_ai.search.model import MOST_LOG_ODDS, Model
from turnfold_ai.search.numbers import exponentiate, filled
from turnfold_ai.search.playout import MAX_ACTIONS, leads, make_draws, play_randomly
from turnfold_ai.search.score_signal import ScoreSignal
from turnfold_engine.rules.rng import Rng, skip_elsewhere
from turnfold_engine.rules.state import CHANCE, OVER, State

# In log odds. Priors must be sharp: where a rival tries bad moves, any waiting looks like a gain.
MERIT_PER_E_FOLD: Final = 0.07
LEAST_PRIOR: Final = 0.001
# How often a playout makes the move that has fared best so far.
MAST_PERCENT: Final = 70


@final
class Judge:
    """A seat's *worth* is its expected return, with the score blended in where that helps."""

    def __init__(self, state: State, guide: Guide, rng: Rng, is_plain: bool) -> None:
        self.guide = guide
        self.seat = state.to_move()
        self.seats: i64 = len(state.scores())
        self.rng = rng
        self.luck = rng if is_plain else Rng(0)
        """For deals and draws, so that two moves can be tried on the same."""
        skip_elsewhere(self.luck, rng)
        self.chance = 0.0
        """The searching seat's return alone, in the position that was judged last."""
        self.hidden = vec[float]()
        """What the model made of that position, if it saw it as the seat to move does."""
        self._is_plain = is_plain
        self._hides = has_hidden_information(state)
        # A game that picks a random move without a list would lose more speed than MAST gains.
        self._lists_moves = not overrides(state, State, "random_action")
        knows_nothing = not (is_plain or guide.has_estimate or guide.model)
        self._score = ScoreSignal(self.seats) if knows_nothing and not guide.valuer else None
        self.history = History(self.seats) if knows_nothing else None

    def ending(self, state: State) -> vec[float]:
        worths, model = self.guide.returns(state, self.seats), self.guide.model
        self.chance = worths[self.seat]
        if self._score is not None and not self._score.is_useless:
            return self._score.blend(worths, leads(state))
        if model is not None and model.score_weight > 0.0:
            worths, ahead = worths[:], leads(state)
            for seat in range(self.seats):
                worths[seat] = model.worth(worths[seat], ahead[seat] / model.points)
        return worths

    def leaf(self, state: State) -> vec[float]:
        """It may play on in `state`."""
        model = self.guide.model
        if model is None or model.playout_weight == 1.0:
            return self._play_out(state)
        if model.observes:
            make_draws(state, self.luck)
        if state.to_move() == OVER:
            return self.ending(state)
        worths = self._ask(model, state)
        if model.playout_weight > 0.0:
            chance, played = self.chance, self._play_out(state)
            for seat in range(self.seats):
                worths[seat] += model.playout_weight * (played[seat] - worths[seat])
            self.chance = chance + model.playout_weight * (self.chance - chance)
        return worths

    def priors(self, state: State, actions: list[int], hidden: vec[float]) -> vec[float]:
        """Positive weights, or none. `hidden` is the position's, or empty."""
        guide, model = self.guide, self.guide.model
        if len(actions) == 1:
            return vec[float]()
        if model is not None and model.observes:
            seen = hidden if len(hidden) > 0 else model.look(state, state.to_move())
            logits = model.logits(seen, model.outputs_of(state, actions))
            exponentiate(logits, 1.0, LEAST_PRIOR)
            return logits
        given = guide.evaluator.priors(state, actions) if guide.has_priors else None
        if given is not None:
            return one_each(given, len(actions), "priors")
        if model is None:
            return vec[float]()
        merits = merits_after(state, actions, guide, model, self.seats)
        exponentiate(merits, MERIT_PER_E_FOLD, LEAST_PRIOR)
        return merits

    def _ask(self, model: Model, state: State) -> vec[float]:
        # Another seat's view would leave out the hand of the one that searches.
        viewer = state.to_move() if model.observes and not self._hides else self.seat
        hidden, worths = model.look(state, viewer), filled(self.seats, 0.0)
        if model.observes and not self._hides:
            self.hidden = hidden
        for seats_on in range(self.seats):
            seat, chance = (viewer + seats_on) % self.seats, model.chance(hidden, seats_on)
            worths[seat] = model.worth(chance, model.lead(hidden, seats_on))
            if seat == self.seat:
                self.chance = chance
        return worths

    def _play_out(self, state: State) -> vec[float]:
        if self._is_plain:
            play_randomly(state, self.rng)
            return self.ending(state)
        guide = self.guide
        for _ in range(MAX_ACTIONS):
            seat = state.to_move()
            if seat == OVER:
                break
            if seat == CHANCE:
                state.apply(state.random_action(self.luck))
                continue
            given = guide.evaluator.estimate(state, self.luck) if guide.has_estimate else None
            if given is not None:
                worths = one_each(given, self.seats, "estimate")
                self.chance = worths[self.seat]
                return worths
            state.apply(self._playout_action(state, seat))
        return self.ending(state)

    def _playout_action(self, state: State, seat: i64) -> i64:
        history, rng = self.history, self.rng
        given = self.guide.evaluator.playout_action(state, rng) if self.guide.has_playouts else None
        if given is not None:
            action: i64 = given
        elif history is None or not self._lists_moves or rng.below(100) >= MAST_PERCENT:
            action = state.random_action(rng)
        else:
            actions = state.legal_actions()
            action = actions[rng.below(len(actions))]
            best_gain = history.gain(seat, action)
            for other in actions:
                if history.gain(seat, other) > best_gain:
                    action, best_gain = other, history.gain(seat, other)
        if history is not None:
            history.note(seat, action)
        return action


def merits_after(
    state: State, actions: list[int], guide: Guide, model: Model, seats: i64
) -> vec[float]:
    """For the seat to move. No draw is made, so luck does not blur the comparison."""
    seat, merits = state.to_move(), vec[float](capacity=len(actions))
    for action in actions:
        after = state.clone()
        after.apply(action)
        if after.to_move() == OVER:
            log_odds = MOST_LOG_ODDS * (2.0 * guide.returns(after, seats)[seat] - 1.0)
            merits = append(merits, model.merit_of(log_odds, leads(after)[seat] / model.points))
        else:
            merits = append(merits, model.merit(model.look(after, seat)))
    return merits
