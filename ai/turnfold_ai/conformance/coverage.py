"""What the checks have met, and how often the AI's deals contradicted the play."""

from dataclasses import dataclass, field

from turnfold_engine import CardState, Rng, State
from turnfold_engine.rules.cards.ledger import SPECTATOR
from turnfold_engine.rules.game import AnyGame

DEALS_FOR_A_MOVE = 2


@dataclass
class Coverage:
    """The trials of one run all add to it."""

    positions: int = 0
    """These got every check."""
    moves: set[str] = field(default_factory=set)
    deals: int = 0
    contradictions: int = 0
    example: str = ""

    def weigh_deals(self, game: AnyGame, state: State, action: int, rng: Rng) -> None:
        """Deal the cards again after a move, take the move back, and see whether it was legal.

        Only the card kit can take a move back, and only one that moved no card out of sight.
        """
        if not isinstance(state, CardState):
            return
        text, after = game.action_text(state, action), state.clone()
        after.apply(action)
        hidden = [zone.spot.number for zone in state._zones if zone.spot.bit]
        played = {number: state._zones[number][:] for number in hidden}
        for number, cards in played.items():
            for card in after._zones[number]:
                if card not in cards:
                    return
                cards.remove(card)
        if game.move_seen_by(state, action, None) != text:
            return
        for _ in range(DEALS_FOR_A_MOVE):
            guess, earlier = after.clone(), state.clone()
            guess.redeal(SPECTATOR, rng)
            for number, cards in played.items():
                earlier._zones[number][:] = sorted(guess._zones[number] + cards)
            self.deals += 1
            if action not in earlier.legal_actions():
                self.contradictions += 1
                held = ", ".join(earlier.hands[seat := state.to_move()])
                self.example = self.example or f"seat {seat} could not make {text!r} with {held}"
