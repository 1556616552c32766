"""Plays a recorded move and its draws on a position."""

from turnfold_engine.match.dealer import Dealer
from turnfold_engine.match.events import Moved, Started
from turnfold_engine.rules.errors import BadEvent, running_game
from turnfold_engine.rules.game import AnyGame, IllegalMove
from turnfold_engine.rules.state import CHANCE, State


def play_event(
    game: AnyGame,
    state: State,
    event: Started | Moved,
    *,
    dealer: Dealer | None = None,
) -> list[int]:
    """Apply the event to `state`, and give its actions."""
    actions = []
    with running_game(game.name):
        if isinstance(event, Moved):
            actions.append(_recorded_move(game, state, event.move))
            state.apply(actions[-1])
        for text in event.draws:
            actions.append(_recorded_draw(game, state, text, dealer))
            state.apply(actions[-1])
        if state.to_move() == CHANCE:
            raise BadEvent("a draw is missing")
    return actions


def _recorded_move(game: AnyGame, state: State, text: str) -> int:
    try:
        action = game.parse_move(state, text)
    except IllegalMove as error:
        raise BadEvent(f"expected a legal move, found {text!r}: {error}") from None
    if game.action_text(state, action) != text:
        raise BadEvent(f"the move {text!r} is not in its canonical form")
    return action


def _recorded_draw(game: AnyGame, state: State, text: str, dealer: Dealer | None) -> int:
    if state.to_move() == CHANCE and dealer:
        due, action = dealer.next_draw(state)
        if due != text:
            raise BadEvent(f"expected the draw {due!r}, which the seed gives, found {text!r}")
        return action
    if state.to_move() == CHANCE:
        for action in set(state.legal_actions()):
            if game.action_text(state, action) == text:
                return action
    raise BadEvent(f"{text!r} cannot be drawn here")
