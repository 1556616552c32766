"""The fold of a start or a move. Nearly every event is one, so this part is compiled.

A game is typed `Any` where a plug-in's answer must pass unchecked. AnyState says why.
"""

from typing import Any

from msgspec.structs import replace

from turnfold_engine.match import fairness
from turnfold_engine.match.dealer import Dealer
from turnfold_engine.match.events import Moved, Started, canonical_json
from turnfold_engine.match.match import Match, Undoable
from turnfold_engine.rules.errors import BadEvent
from turnfold_engine.rules.game import AnyAction, AnyGame, AnyState, IllegalMove
from turnfold_engine.rules.guard import running_game
from turnfold_engine.rules.registry import resolve_options
from turnfold_engine.rules.state import CHANCE, OVER, State


def after_play(match: Match, event: Started | Moved, checks_draws: bool) -> Match:
    game, draws, state = match.game, event.draws, state_before(match, event)
    dealer = Dealer(game, match.draw_key, match.draw_count) if checks_draws and draws else None
    with running_game(game.name):
        actions, seat = _play(game, state, event, dealer)
        keeps_turn = seat == match.to_move
        undoable = _undoable(game, match, actions[0]) if keeps_turn and not draws else None
    event_json = canonical_json(event)
    return replace(
        match,
        event=event,
        event_json=event_json,
        hash=fairness.event_hash(match.salt, match.hash, event_json),
        state=state,
        to_move=None if seat == OVER else seat,
        actions=tuple(actions),
        draw_count=match.draw_count + len(draws),
        turn_started_ms=match.turn_started_ms if keeps_turn else event.time_ms,
        undoable=undoable,
    )


def is_start_due(match: Match) -> bool:
    return match.state is None and not any(seat.is_open for seat in match.seats)


def opening_state(match: Match) -> State:
    with running_game(match.game.name):
        # Resolved again, because the game may have gained an option since the match was created.
        options = resolve_options(match.game, match.created.options)
        state: State = match.game.start(len(match.seats), options)
    return state


def state_before(match: Match, event: Started | Moved) -> State:
    """A private copy of the position on which the event plays."""
    if not isinstance(event, Moved):
        if not is_start_due(match):
            raise BadEvent("a match starts once, when no seat is open")
        return opening_state(match)
    state, seat = match.state, event.seat
    if state is None or match.to_move != seat:
        due = "no move" if match.to_move is None else f"a move by seat {match.to_move}"
        raise BadEvent(f"expected {due}, found one by seat {seat}")
    is_an_ais = bool(match.seats[seat].ai)
    if (event.by == "person") == is_an_ais:
        holder = "an AI's" if is_an_ais else "a person's"
        raise BadEvent(f"seat {seat} is {holder}, but its move is marked {event.by!r}")
    with running_game(match.game.name):
        return state.clone()


def _play(
    game: AnyGame, state: AnyState, event: Started | Moved, dealer: Dealer | None
) -> tuple[list[AnyAction], int]:
    """Apply the event to `state`. Gives its actions, and who is to move after them."""
    actions = []
    if isinstance(event, Moved):
        actions.append(_recorded_move(game, state, event.move))
        state.apply(actions[-1])
    for text in event.draws:
        actions.append(_recorded_draw(game, state, text, dealer))
        state.apply(actions[-1])
    seat = int(state.to_move())
    if seat == CHANCE:
        raise BadEvent("a draw is missing")
    return actions, seat


def _recorded_move(game: Any, state: AnyState, text: str) -> AnyAction:
    try:
        action = game.parse_move(state, text)
    except IllegalMove as error:
        raise BadEvent(f"expected a legal move, found {text!r}: {error}") from None
    if game.action_text(state, action) != text:
        raise BadEvent(f"the move {text!r} is not in its canonical form")
    return action


def _recorded_draw(game: AnyGame, state: AnyState, text: str, dealer: Dealer | None) -> AnyAction:
    if state.to_move() == CHANCE:
        if dealer is not None:
            due, action = dealer.next_draw(state)
            if due != text:
                raise BadEvent(f"expected the draw {due!r}, which the seed gives, found {text!r}")
            return action
        for action in set(state.legal_actions()):
            if game.action_text(state, action) == text:
                return action
    raise BadEvent(f"{text!r} cannot be drawn here")


def _undoable(game: Any, match: Match, move: AnyAction) -> Undoable | None:
    """For a move that kept the turn and led to no draw."""
    if match.state is None or match.awaited_ai or game.reveals(match.state, move):
        return None
    return Undoable(match.seq + 1, match.state, match.undoable)
