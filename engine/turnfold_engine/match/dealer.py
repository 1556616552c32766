"""Makes the draws that a match's seed dictates. The service and the audit both deal by it."""

from turnfold_engine.match import fairness
from turnfold_engine.rules.game import AnyGame
from turnfold_engine.rules.state import State


class Dealer:
    def __init__(self, game: AnyGame, draw_key: bytes, draws_made: int) -> None:
        self._game = game
        self._key = draw_key
        self._draws_made = draws_made

    def next_draw(self, state: State) -> tuple[str, int]:
        """The text and the action of the draw that is due."""
        cards, text_of = state.legal_actions(), self._game.action_text
        card = fairness.draw_number(self._key, self._draws_made) % len(cards)
        self._draws_made += 1
        # By text, so that the result does not depend on how a game numbers or orders its actions.
        outcomes = sorted([(text_of(state, action), action) for action in set(cards)])
        for outcome in outcomes:
            if (card := card - cards.count(outcome[1])) < 0:
                break
        return outcome
