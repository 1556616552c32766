"""Makes the draws that a match's seed dictates. The service and the audit both deal by it."""

from typing import final

from turnfold_engine.match import fairness
from turnfold_engine.rules.game import AnyAction, AnyGame, AnyState


@final
class Dealer:
    def __init__(self, game: AnyGame, draw_key: bytes, draws_made: int) -> None:
        self._game = game
        self._key = draw_key
        self._draws_made = draws_made

    def next_draw(self, state: AnyState) -> tuple[str, AnyAction]:
        """The text and the action of the draw that is due."""
        cards = list(state.legal_actions())
        card = fairness.draw_number(self._key, self._draws_made) % len(cards)
        self._draws_made += 1
        # By text, so that the result does not depend on how a game numbers or orders its actions.
        for text, action, copies in sorted(self._runs(state, cards)):
            if card < copies:
                return text, action
            card -= copies
        raise AssertionError("the runs hold every card")

    def _runs(self, state: AnyState, cards: list[AnyAction]) -> list[tuple[str, AnyAction, int]]:
        """The text, the action and the length of each run of equal cards."""
        runs, text_of, first = [], self._game.action_text, 0
        for end in range(1, len(cards) + 1):
            if end == len(cards) or cards[end] != cards[first]:
                runs.append((text_of(state, cards[first]), cards[first], end - first))
                first = end
        return runs
