"""A trained network, as the search asks it. It is only ever shown one seat's view."""

from collections.abc import Sequence
from typing import Final, NamedTuple, final

from librt.vecs import append, vec
from mypy_extensions import i64

from turnfold_ai.search.encoder import Encoder, Feature
from turnfold_ai.search.evaluator import Evaluator
from turnfold_ai.search.lexicon import Lexicon
from turnfold_ai.search.memory import Memory
from turnfold_ai.search.network import Inputs, Network
from turnfold_ai.search.numbers import exponentiate, filled, normalise, sigmoid
from turnfold_ai.search.playout import leads
from turnfold_engine.rules.game import AnyGame
from turnfold_engine.rules.state import State

# A result this sure counts as certain, when moves are ranked.
MOST_LOG_ODDS: Final = 4.0


class Usage(NamedTuple):
    """How the search reads a model's outputs, and how far it trusts them."""

    points: float
    """A lead of 1 stands for this many points. It is negative if fewer are better."""
    score_weight: float
    usual_lead: float
    log_odds_per_lead: float
    exploration: float
    searches: float = 1.0
    """This is 0 if `hard` plays the policy as it is."""
    tilt: float = 0.0
    """Above 0, the search only shifts the policy: by this many logits for each unit of value."""


@final
class Model:
    """A network whose outputs are each seat's expected return and then each seat's lead.

    Seats count from the viewer. A model of observations also has a policy head, with one output for
    unknown moves and one for each part of a move that it knows. A move's logit is the sum over its
    parts. A model of an evaluator's features has no policy head, and ranks moves by the positions
    that they lead to.
    """

    def __init__(
        self,
        game: AnyGame,
        evaluator: Evaluator,
        network: Network,
        features: Sequence[Feature] | None,
        moves: Sequence[str],
        told: Sequence[str] | None,
        usage: Usage,
    ) -> None:
        self._game = game
        self._evaluator = evaluator
        self._network = network
        self._encoder = None if features is None else Encoder(features)
        self._seats: i64 = game.max_players
        self._moves = Lexicon(moves, 2 * self._seats + 1, 2 * self._seats)
        self._told = None if told is None else Lexicon(told, 0)
        self.observes = features is not None
        self.points = usage.points
        self.score_weight = usage.score_weight
        self._usual_lead = usage.usual_lead
        self._log_odds_per_lead = usage.log_odds_per_lead
        self.exploration = usage.exploration

    def new_memory(self, viewer: i64, seats: i64) -> Memory | None:
        """Return an empty memory, if this model takes one."""
        return None if self._told is None else Memory(self._told, viewer, seats, self._seats)

    def inputs(self, state: State, viewer: i64, memory: Memory | None = None) -> Inputs:
        """Encode a view. The leads so far are extras, since the network predicts their change."""
        inputs = self._features(state, viewer, memory)
        inputs.extras = filled(self._seats, 0.0)
        if self.score_weight > 0.0:
            ahead = leads(state)
            for seats_on in range(len(ahead)):
                inputs.extras[seats_on] = ahead[(viewer + seats_on) % len(ahead)] / self.points
        return inputs

    def _features(self, state: State, viewer: i64, memory: Memory | None) -> Inputs:
        encoder = self._encoder
        if encoder is not None:
            return self._observed(encoder, state, viewer, memory)
        features = vec[float](self._evaluator.features(state, viewer) or ())
        # An older model reads only the features that there were when it was trained.
        if len(features) < self._network.inputs:
            raise ValueError(
                f"the model needs {self._network.inputs} features, not {len(features)}"
            )
        inputs = Inputs(len(features))
        for index in range(self._network.inputs):
            if features[index] != 0.0:
                inputs.add(index, features[index])
        return inputs

    def _observed(
        self, encoder: Encoder, state: State, viewer: i64, memory: Memory | None
    ) -> Inputs:
        """Lay the inputs out as `Description.input_names` lists them."""
        observation = self._game.observe(state, viewer)
        if self._told is None:
            return encoder.encode(observation, viewer * encoder.size)
        inputs = encoder.encode(observation, 0, viewer, len(state.scores()))
        inputs.add(encoder.size + viewer, 1.0)
        if memory is not None:
            inputs.add(encoder.size + self._seats, 1.0)
            memory.add_to(inputs, encoder.size + self._seats + 1)
        return inputs

    def hidden(self, inputs: Inputs) -> vec[float]:
        return self._network.hidden(inputs)

    def forward(self, state: State, viewer: i64) -> vec[float]:
        """Return the network's last hidden layer for this seat's view."""
        return self._network.hidden(self.inputs(state, viewer))

    def expected_return(self, hidden: vec[float], seats_on: i64) -> float:
        return sigmoid(self._network.output(hidden, seats_on))

    def lead(self, hidden: vec[float], seats_on: i64) -> float:
        so_far = hidden[self._network.width + seats_on]
        return so_far + self._network.output(hidden, self._seats + seats_on)

    def value(self, expected: float, lead: float) -> float:
        """Blend an expected return with a lead in points."""
        signal = sigmoid(self._log_odds_per_lead * (lead - self._usual_lead))
        return expected + self.score_weight * (signal - expected)

    def value_logit(self, hidden: vec[float]) -> float:
        """Return the viewer's value in log odds, which tell moves apart even when far ahead."""
        return self.blended_logit(self._network.output(hidden, 0), self.lead(hidden, 0))

    def blended_logit(self, log_odds: float, lead: float) -> float:
        if abs(log_odds) > MOST_LOG_ODDS:
            log_odds = MOST_LOG_ODDS if log_odds > 0.0 else -MOST_LOG_ODDS
        return log_odds + self.score_weight * (self._log_odds_per_lead * lead - log_odds)

    def outputs_of(self, state: State, actions: list[int]) -> vec[vec[i64]]:
        """Return the outputs of each action's parts."""
        outputs, text_of = vec[vec[i64]](capacity=len(actions)), self._game.action_text
        for action in actions:
            outputs = append(outputs, self._moves.numbers_of(text_of(state, action)))
        return outputs

    def policy(self, hidden: vec[float], outputs: vec[vec[i64]], least: float) -> vec[float]:
        """Return each action's probability. None has less than `least` of the greatest."""
        policy = filled(len(outputs), 0.0)
        for index in range(len(outputs)):
            for output in outputs[index]:
                policy[index] += self._network.output(hidden, output)
        exponentiate(policy, 1.0, least)
        normalise(policy)
        return policy

    def probabilities(self, state: State, memory: Memory | None) -> list[float]:
        """Return the policy of the seat to move, over its legal actions."""
        hidden = self.hidden(self.inputs(state, state.to_move(), memory))
        return list(self.policy(hidden, self.outputs_of(state, state.legal_actions()), 0.0))
