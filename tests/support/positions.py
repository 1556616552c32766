"""Plays a game's rules by their notation, with no match around them."""

from collections import Counter

from turnfold_engine import CHANCE, OVER
from turnfold_engine.rules.text import normalise


class Position:
    def __init__(self, game, state):
        self.game, self.state = game, state

    @property
    def legal(self):
        """The texts of the legal moves, or of the possible draws, one for each card."""
        return [self.game.action_text(self.state, action) for action in self.state.legal_actions()]

    @property
    def to_move(self):
        return self.state.to_move()

    @property
    def scores(self):
        return self.state.scores()

    def view(self, seat=None):
        return self.game.observe(self.state, seat)

    def action(self, text):
        if self.to_move == CHANCE:
            return self.state.legal_actions()[self.legal.index(text)]
        return self.game.parse_move(self.state, normalise(text))

    def effects(self, text, seat=None):
        return self.game.effects(self.state, self.action(text), seat)

    def play(self, *texts):
        """Moves and draws, in order."""
        for text in texts:
            self.state.apply(self.action(text))
        return self

    def draw_anything(self):
        while self.to_move == CHANCE:
            self.play(self.legal[0])
        return self


def play_beside(position, reference, choose):
    """Play one game on the engine and on a reference, and compare them at every step.

    The reference has `to_move`, `options()`, `play(text)`, `scores()`, `winners()` and `reason`.
    """
    while True:
        assert position.to_move == reference.to_move
        assert Counter(position.legal) == Counter(reference.options())
        if position.to_move != CHANCE:
            assert position.scores == reference.scores()
        if position.to_move == OVER:
            assert position.state.winners() == reference.winners()
            assert position.state.end_reason() == reference.reason
            return reference.reason
        text = choose(reference)
        position.play(text)
        reference.play(text)
