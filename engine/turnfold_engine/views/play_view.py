"""A start or a move, as one viewer is told it. Nearly every event is one, so it is compiled."""

from typing import Any, Final

from turnfold.v1 import event_pb2
from turnfold_engine.match.events import Moved, Started
from turnfold_engine.match.match import Match
from turnfold_engine.match.replay import state_before
from turnfold_engine.rules.game import AnyAction, AnyState, Effect
from turnfold_engine.rules.guard import running_game
from turnfold_engine.rules.rounds import SEALED_TEXT
from turnfold_engine.rules.wire import Writer, layout_of
from turnfold_engine.views.any_encoding import encoded_any

EVENT: Final = layout_of(event_pb2.Event)
MOVED: Final = layout_of(event_pb2.Moved)
EFFECT: Final = layout_of(event_pb2.Effect)

CHOOSERS: Final = {
    "person": event_pb2.CHOOSER_PERSON,
    "ai": event_pb2.CHOOSER_AI,
    "fallback": event_pb2.CHOOSER_FALLBACK,
}


def encoded_play(
    before: Match, event: Started | Moved, actions: tuple[AnyAction, ...], viewer: int | None
) -> bytes:
    """An Event."""
    game, view = before.game, Writer(EVENT)
    # A lone move is only described, and so needs no copy to be played on.
    state: AnyState = (
        state_before(before, event) if before.state is None or len(actions) > 1 else before.state
    )
    view.put("time_ms", event.time_ms)
    with running_game(game.name):
        text = ""
        if isinstance(event, Moved):
            if event.sealed:
                text = event.move if viewer == event.seat else SEALED_TEXT
            else:
                text = game.move_seen_by(state, actions[0], viewer)
        for index, action in enumerate(actions):
            if index:
                state.apply(actions[index - 1])
            for effect in game.effects(state, action, viewer) or ():
                view.put("effects", encoded_effect(effect))
        if isinstance(event, Moved):
            view.put("moved", _moved(event, text))
        else:
            view.put("started", b"")
    return view.encoded()


def _moved(event: Moved, text: str) -> bytes:
    moved = Writer(MOVED)
    moved.put("seat", event.seat)
    moved.put("move", text)
    moved.put("by", CHOOSERS[event.by])
    moved.put("sealed", event.sealed)
    return moved.encoded()


def encoded_effect(effect: Effect) -> bytes:
    # Untyped, for the reason that AnyState gives.
    told: Any = effect
    view = Writer(EFFECT)
    view.put("seat", told.seat)
    view.put("text", told.text)
    view.put("points", told.points)
    if told.detail is not None:
        view.put("detail", encoded_any(told.detail))
    return view.encoded()
