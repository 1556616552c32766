"""The moves of a match that a review goes through."""

from collections.abc import Sequence

from turnfold_engine.match.events import Agreed, Created, Event, Moved, Undone


def decisions_of(seat: int, created: Created, events: Sequence[Event]) -> list[Moved]:
    """The seat's moves that stand. In a person's seat, not those that the AI made for them."""
    undone = {event.move_seq for event in events if isinstance(event, Undone)}
    for event in events:
        if isinstance(event, Agreed) and event.move_seq:
            undone.update(range(event.move_seq, event.seq))
    chooser = "ai" if created.seats[seat].ai else "person"
    return [
        event
        for event in events
        if isinstance(event, Moved)
        and event.seat == seat
        and event.seq not in undone
        and event.by == chooser
    ]
