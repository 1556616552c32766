"""A match just after one event. `fold.py` makes each from the one before."""

import msgspec

from turnfold_engine.match.dealer import Dealer
from turnfold_engine.match.events import Created, Ended, Event, Joined, Reserved, Seat, Started
from turnfold_engine.rules.game import AnyGame
from turnfold_engine.rules.state import State

# Without a limit, one person could grow the log for ever.
MAX_UNDOS_OF_A_SEAT = 100
MAX_DEPARTURES = 100


class Undoable(msgspec.Struct, frozen=True):
    """A move that its seat may take back, and the position before it."""

    seq: int
    state: State
    earlier: "Undoable | None"


class Departure(msgspec.Struct, frozen=True):
    """A seat that was freed before the start, as it was until then."""

    seq: int
    number: int
    seat: Seat


class Match(msgspec.Struct, frozen=True):
    """Never changed, its state included, so it is safe to share."""

    game: AnyGame
    created: Created
    seed: bytes
    salt: bytes
    event: Event
    event_json: bytes
    hash: bytes
    seats: tuple[Seat, ...]
    draw_key: bytes
    format: int
    """The oldest that has all of its events so far."""
    pseudonyms: tuple[str, ...]
    """All that its events have named."""
    joins: tuple[Joined, ...] = ()
    reservations: tuple[Reserved, ...] = ()
    """Those that have been neither taken up nor freed."""
    departures: tuple[Departure, ...] = ()
    state: State | None = None
    to_move: int | None = None
    actions: tuple[int, ...] = ()
    """Of the last start or move, with its draws."""
    draw_count: int = 0
    turn_started_ms: int = 0
    undoable: Undoable | None = None
    undoers: tuple[int, ...] = ()
    """The seat of each undo so far."""
    left: frozenset[int] = frozenset()
    forfeited: frozenset[int] = frozenset()
    cut_short: str = ""
    """Why the match ends before its game does."""

    def __repr__(self) -> str:
        # The default would put the seed into any log line or traceback.
        return f"Match({self.id} at {self.seq})"

    def dealer(self) -> Dealer:
        """For the draws of the next event."""
        return Dealer(self.game, self.draw_key, self.draw_count)

    @property
    def id(self) -> str:
        return self.created.match_id

    @property
    def seq(self) -> int:
        return self.event.seq

    @property
    def is_over(self) -> bool:
        return isinstance(self.event, Ended)

    @property
    def is_automatic(self) -> bool:
        """Whether the last event took no request of its own, but came with the one before."""
        return isinstance(self.event, (Started, Ended))

    @property
    def awaited_ai(self) -> str:
        """The AI that is to move, or "" if none is."""
        return "" if self.to_move is None else self.seats[self.to_move].ai

    @property
    def can_undo(self) -> bool:
        """Whether the seat to move can."""
        return self.undoable is not None and self.undoers.count(self.to_move) < MAX_UNDOS_OF_A_SEAT

    @property
    def next_lapse_ms(self) -> int:
        """When the first reservation runs out, or 0 if none will."""
        if not self.reservations or self.is_over:
            return 0
        return min(reserved.until_ms for reserved in self.reservations)

    @property
    def deadline_ms(self) -> int:
        """When the person to move runs out of time, or 0 if no clock runs."""
        clock = self.created.clock
        if clock is None or self.to_move is None or self.awaited_ai:
            return 0
        return self.turn_started_ms + 1000 * clock.turn_s
