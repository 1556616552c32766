"""One event, as one viewer is told it."""

from turnfold.v1 import event_pb2
from turnfold_engine.match.events import (
    Agreed,
    Answered,
    ClockAdjusted,
    Created,
    Ended,
    Exposed,
    Joined,
    Moved,
    NoShow,
    Offered,
    Reclaimed,
    Reissued,
    Reserved,
    Resigned,
    Resumed,
    Ruled,
    Started,
    Stopped,
    TimedOut,
    Undone,
    Vacated,
)
from turnfold_engine.match.match import Match, Offers
from turnfold_engine.match.people import NOBODY, People
from turnfold_engine.rules.game import Effect
from turnfold_engine.views.interruption_view import OFFER_KINDS, write_ruling
from turnfold_engine.views.match_view import add_seats
from turnfold_engine.views.play_view import encoded_play, write_effect


def event_view(
    before: Match | None, after: Match, viewer: int | None, people: People = NOBODY
) -> event_pb2.Event:
    return event_pb2.Event.FromString(encoded_event(before, after, viewer, people))


def encoded_event(
    before: Match | None,
    after: Match,
    viewer: int | None,
    people: People = NOBODY,
    *,
    with_ids: bool = False,
) -> bytes:
    """Encode the Event that leads from `before` to `after`. Nothing comes before the first."""
    event = after.event
    if isinstance(event, (Moved, Started)):
        assert before is not None
        return encoded_play(before, event, after.actions, viewer)
    view = event_pb2.Event(time_ms=event.time_ms)
    match event:
        case Created():
            add_seats(view.created, after, people, with_ids=with_ids)
            view.created.commitment = event.commitment
        case Joined():
            view.joined.seat = event.seat
            view.joined.name = people.name_of(event.pseudonym or event.alias, event.name)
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
            view.timed_out.others.extend(event.others)
        case Stopped():
            stopped = event_pb2.Stopped(cause=event.cause, by=event.by, seat=event.seat)
            view.stopped.CopyFrom(stopped)
        case Reissued():
            view.reissued.seat = event.seat
        case Exposed():
            view.exposed.SetInParent()
        case Offered():
            view.offered.seat, view.offered.kind = event.seat, OFFER_KINDS[event.kind]
        case Answered() | Agreed():
            assert before is not None
            _write_outcome(view, before.offers, event)
        case Resumed():
            view.resumed.CopyFrom(event_pb2.Resumed(seat=event.seat))
        case Reclaimed():
            view.reclaimed.seat = event.seat
        case ClockAdjusted():
            view.clock_adjusted.seat, view.clock_adjusted.add_s = event.seat, event.add_s
            write_ruling(view.clock_adjusted.ruling, event)
        case Ruled():
            view.ruled.forfeits.extend(event.forfeits)
            view.ruled.draw = event.draw
            write_ruling(view.ruled.ruling, event)
        case NoShow():
            view.no_show.seats.extend(event.seats)
        case Ended():
            view.ended.reason, view.ended.seed = event.reason, event.seed
            view.ended.scores.extend(event.scores)
            view.ended.winners.extend(event.winners)
    return view.SerializeToString()


def _write_outcome(view: event_pb2.Event, offers: Offers, event: Answered | Agreed) -> None:
    assert offers.open is not None
    offerer, kind = offers.open.seat, OFFER_KINDS[offers.open.kind]
    if isinstance(event, Answered):
        answered = view.answered
        answered.seat, answered.kind, answered.accept = event.seat, kind, event.accept
        answered.withdrawn = event.seat == offerer
    else:
        view.agreed.seat, view.agreed.kind, view.agreed.move_seq = offerer, kind, event.move_seq
        view.agreed.moves = sum(0 < event.move_seq <= played.seq for played in offers.recent)


def effect_view(effect: Effect) -> event_pb2.Effect:
    write_effect(view := event_pb2.Effect(), effect)
    return view
