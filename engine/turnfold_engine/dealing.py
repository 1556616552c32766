"""Makes the draws that a match's seed dictates. The service and the audit both deal by it."""

from turnfold_engine import fairness
from turnfold_engine.game import AnyGame
from turnfold_engine.state import State


class Dealer:
    def __init__(self, game: AnyGame, draw_key: bytes, draws_made: int) -> None:
        self._game = game
        self._key = draw_key
        self._draw_number = draws_made

    def next_draw(self, state: State) -> tuple[int, str]:
        """The action that is due, and its text."""
        cards = state.legal_actions()
        texts = {action: self._game.action_text(state, action) for action in set(cards)}
        outcomes = list(map(texts.__getitem__, cards))
        drawn = fairness.pick_outcome(self._key, self._draw_number, outcomes)
        self._draw_number += 1
        return cards[outcomes.index(drawn)], drawn
