"""One event, as one viewer is told it."""

from collections.abc import Sequence

from turnfold.v1 import event_pb2
from turnfold_engine.match.events import (
    Created,
    Ended,
    Joined,
    Moved,
    Reissued,
    Reserved,
    Resigned,
    Started,
    Stopped,
    TimedOut,
    Undone,
    Vacated,
)
from turnfold_engine.match.fold import state_before
from turnfold_engine.match.match import Match
from turnfold_engine.match.people import NOBODY, People
from turnfold_engine.rules.errors import running_game
from turnfold_engine.rules.game import Effect
from turnfold_engine.views.match_view import disclose, seat_views
from turnfold_engine.views.packing import pack

CHOOSERS = {
    "person": event_pb2.CHOOSER_PERSON,
    "ai": event_pb2.CHOOSER_AI,
    "fallback": event_pb2.CHOOSER_FALLBACK,
}


def event_view(
    before: Match | None, after: Match, viewer: int | None, people: People = NOBODY
) -> event_pb2.Event:
    """The event that leads from `before` to `after`. Nothing comes before the first."""
    view = event_pb2.Event()
    fill_event_view(view, before, after, viewer, people)
    return view


def fill_event_view(
    view: event_pb2.Event,
    before: Match | None,
    after: Match,
    viewer: int | None,
    people: People = NOBODY,
    *,
    with_ids: bool = False,
) -> None:
    event = after.event
    view.time_ms = event.time_ms
    match event:
        case Moved() | Started():
            assert before is not None
            _tell_play(view, before, event, after.actions, viewer)
        case Created():
            view.created.seats.extend(seat_views(event.seats))
            disclose(view.created.seats, people, with_ids=with_ids)
            view.created.commitment = event.commitment
        case Joined():
            view.joined.seat = event.seat
            view.joined.name = people.name_of(event.pseudonym, event.name)
            view.joined.entropy = bytes.fromhex(event.entropy)
        case Reserved():
            view.reserved.seat = event.seat
        case Vacated():
            view.vacated.seat = event.seat
        case Undone():
            view.undone.seat, view.undone.move_seq = event.seat, event.move_seq
        case Resigned():
            view.resigned.seat = event.seat
        case TimedOut():
            view.timed_out.seat = event.seat
        case Stopped():
            view.stopped.cause = event.cause
        case Reissued():
            view.reissued.seat = event.seat
        case Ended():
            view.ended.reason, view.ended.seed = event.reason, event.seed
            view.ended.scores.extend(event.scores)
            view.ended.winners.extend(event.winners)


def _tell_play(
    view: event_pb2.Event,
    before: Match,
    event: Started | Moved,
    actions: Sequence[int],
    viewer: int | None,
) -> None:
    game, state = before.game, before.state
    # A lone move is only described, and so needs no copy to be played on.
    if state is None or len(actions) > 1:
        state = state_before(before, event)
    with running_game(game.name):
        if isinstance(event, Moved):
            moved = view.moved
            moved.seat, moved.by = event.seat, CHOOSERS[event.by]
            moved.move = game.move_seen_by(state, actions[0], viewer)
        else:
            view.started.SetInParent()
        for index, action in enumerate(actions):
            if index:
                state.apply(actions[index - 1])
            if effects := game.effects(state, action, viewer):
                view.effects.extend(map(effect_view, effects))


def effect_view(effect: Effect) -> event_pb2.Effect:
    detail = None if effect.detail is None else pack(effect.detail)
    return event_pb2.Effect(seat=effect.seat, text=effect.text, points=effect.points, detail=detail)
