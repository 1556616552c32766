"""Which moves of a match stand, and which of them a review goes through."""

from collections.abc import Sequence

from turnfold_engine.match.events import Agreed, Created, Event, Moved, Undone


def undone_seqs(events: Sequence[Event]) -> set[int]:
    """Return the events that an undo or a take-back has gone back over."""
    undone = {event.move_seq for event in events if isinstance(event, Undone)}
    for event in events:
        if isinstance(event, Agreed) and event.move_seq:
            undone.update(range(event.move_seq, event.seq))
    return undone


def decisions_of(seat: int, created: Created, events: Sequence[Event]) -> list[Moved]:
    """The seat's moves that stand. In a person's seat, not those that the AI made for them."""
    undone = undone_seqs(events)
    chooser = "ai" if created.seats[seat].ai else "person"
    return [
        event
        for event in events
        if isinstance(event, Moved)
        and event.seat == seat
        and event.seq not in undone
        and event.by == chooser
    ]
