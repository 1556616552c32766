"""A match just after one event. `fold.py` makes each from the one before."""

from typing import NamedTuple

import msgspec

from turnfold_engine.match.dealer import Dealer
from turnfold_engine.match.events import (
    ASIDES,
    Agreed,
    Answered,
    Created,
    Ended,
    Event,
    Joined,
    Moved,
    Offered,
    Reserved,
    Ruled,
    Seat,
    Started,
)
from turnfold_engine.rules.game import AnyGame
from turnfold_engine.rules.rounds import position_for
from turnfold_engine.rules.state import State

# Without a limit, one person could grow the log for ever.
MAX_UNDOS_OF_A_SEAT = 100
MAX_DEPARTURES = 100
MAX_RECLAIMS_OF_A_SEAT = 3


class Undoable(msgspec.Struct, frozen=True):
    """A move that its seat may take back, and the position before it."""

    seq: int
    state: State
    earlier: "Undoable | None"


class Departure(msgspec.Struct, frozen=True):
    """A seat that was given up before the start, as it was until then."""

    seq: int
    number: int
    seat: Seat


class Round(msgspec.Struct, frozen=True):
    """A sealed round that is open. The match's state stays as it was when the round opened."""

    seq: int
    hash: bytes
    """Both are those of the event that opened it."""
    seats: tuple[int, ...]
    moves: tuple[Moved, ...] = ()

    @property
    def due(self) -> tuple[int, ...]:
        return tuple(seat for seat in self.seats if not self.move_of(seat))

    def move_of(self, seat: int | None) -> str:
        return next((moved.move for moved in self.moves if moved.seat == seat), "")


class Clocks(msgspec.Struct, frozen=True):
    """What the seats have left at the last event. A limit that the match lacks is empty."""

    banks_ms: tuple[int, ...]
    turns_ms: tuple[int, ...]
    """Each is for the seat's present turn, or else its next. It is below 0 if the seat is late."""
    running: tuple[int, ...]
    deadline_ms: int
    """The first of the running seats runs out of time then. It is 0 if none is running."""


class Played(msgspec.Struct, frozen=True, dict=True):
    """A move that a take-back could still reach, with what it would restore."""

    seq: int
    seat: int
    action: int
    state: State
    undoable: Undoable | None
    banks_ms: tuple[int, ...]


class Offers(msgspec.Struct, frozen=True):
    """The offer that is open, and what limits later ones."""

    open: Offered | None = None
    awaited: tuple[int, ...] = ()
    """These seats have yet to accept."""
    move_seq: int = 0
    """An open take-back would go back to just before this move."""
    made: tuple[int, ...] = ()
    """This has the seat of each offer so far, and `agreed` that of each which took effect."""
    agreed: tuple[int, ...] = ()
    recent: tuple[Played, ...] = ()


class Mark(NamedTuple):
    """Names one event of a match."""

    seq: int
    hash: bytes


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
    pseudonyms: tuple[str, ...]
    """All the pseudonyms and aliases that its events have named."""
    joins: tuple[Joined, ...] = ()
    reservations: tuple[Reserved, ...] = ()
    """Those that have been neither taken up nor freed."""
    departures: tuple[Departure, ...] = ()
    declined: frozenset[int] = frozenset()
    """The open seats that are still kept for somebody who has declined or left them."""
    state: State | None = None
    to_move: int | None = None
    """In a round, the first seat that is due."""
    round: Round | None = None
    actions: tuple[int, ...] = ()
    """What the last start or move applied, with its draws."""
    draw_count: int = 0
    turn_started_ms: int = 0
    undoable: Undoable | None = None
    undoers: tuple[int, ...] = ()
    """The seat of each undo so far."""
    left: frozenset[int] = frozenset()
    forfeited: frozenset[int] = frozenset()
    cut_short: str = ""
    """Why the match ends before its game does."""
    exposed_at: int = 0
    """The first event from which its seed was no secret, or 0."""
    clocks: Clocks | None = None
    offers: Offers = Offers()
    paused_until_ms: int = 0
    before_asides: Mark | None = None
    reclaimers: tuple[int, ...] = ()
    """This has the seat of each reclaim so far."""
    stand_in_moves: tuple[int, ...] = ()
    """By seat, the AI has made so many moves in a person's place. It is empty until the first."""
    ruling: Ruled | None = None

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
    def keeps_seats(self) -> bool:
        """Whether a seat that was created for one person stays theirs when they leave it."""
        return self.created.format >= 3

    @property
    def has_aliases(self) -> bool:
        """Whether every person's name lies outside the log, and not only a player's."""
        return self.created.format >= 3

    @property
    def seq(self) -> int:
        return self.event.seq

    @property
    def is_over(self) -> bool:
        return isinstance(self.event, Ended)

    @property
    def is_automatic(self) -> bool:
        """Whether the last event took no request of its own, but came with the one before."""
        event = self.event
        is_an_ais_answer = isinstance(event, Answered) and bool(self.seats[event.seat].ai)
        return is_an_ais_answer or isinstance(event, (Started, Agreed, Ended))

    @property
    def position(self) -> Mark:
        """This is the last event that was no aside, such as an offer."""
        if self.before_asides and isinstance(self.event, ASIDES):
            return self.before_asides
        return Mark(self.event.seq, self.hash)

    @property
    def movers(self) -> tuple[int, ...]:
        """Every seat that may move now."""
        if self.paused_until_ms:
            return ()
        if self.round is not None:
            return self.round.due
        return () if self.to_move is None else (self.to_move,)

    def position_of(self, mover: int) -> State:
        """A private copy of the position in which one of the movers chooses."""
        assert self.state is not None
        if self.round is None:
            return self.state.clone()
        position: State = position_for(self.game, self.state, self.round.seats, mover)
        return position

    @property
    def awaited_ai(self) -> str:
        """An AI that may move, or "" if none may."""
        return next(filter(None, [self.seats[seat].ai for seat in self.movers]), "")

    @property
    def awaited_people(self) -> list[int]:
        return [seat for seat in self.movers if not self.seats[seat].ai]

    @property
    def stayers(self) -> tuple[int, ...]:
        """The seats that have not forfeited."""
        return tuple(seat for seat in range(len(self.seats)) if seat not in self.forfeited)

    @property
    def can_forfeit_idlers(self) -> bool:
        """Whether the people to move, with no clock, keep another person waiting."""
        idlers = self.awaited_people
        if self.created.format < 3 or self.created.clock or not idlers:
            return False
        return any(not seat.ai and n not in idlers for n, seat in enumerate(self.seats))

    @property
    def can_undo(self) -> bool:
        """Whether the seat to move can."""
        if self.undoable is None or self.paused_until_ms:
            return False
        return self.undoers.count(self.to_move) < MAX_UNDOS_OF_A_SEAT

    @property
    def next_lapse_ms(self) -> int:
        """When the first reservation runs out, or 0 if none will."""
        if not self.reservations or self.is_over:
            return 0
        return min(reserved.until_ms for reserved in self.reservations)

    @property
    def start_by_ms(self) -> int:
        """The open seats forfeit then. It is 0 if they never will."""
        if self.state is not None or self.cut_short or not self.created.start_by_s:
            return 0
        return self.created.time_ms + 1000 * self.created.start_by_s

    @property
    def deadline_ms(self) -> int:
        """When the first of the people to move runs out of time, or 0 if no clock runs."""
        return self.clocks.deadline_ms if self.clocks else 0

    @property
    def logs_outages(self) -> bool:
        """Whether each event says how much of the running clocks' time is given back."""
        return self.created.format >= 3

    @property
    def running_since_ms(self) -> int:
        """The clocks do not yet allow for any outage after this time."""
        return self.event.time_ms if self.logs_outages else self.turn_started_ms

    def reclaims_left(self, seat: int) -> int:
        """Return how many more times a person could take the seat back from the AI."""
        clock = self.created.clock
        if not (clock and clock.hand_to_ai and self.seats[seat].token_hash):
            return 0
        if self.created.format < 3 or seat in self.forfeited:
            return 0
        return MAX_RECLAIMS_OF_A_SEAT - self.reclaimers.count(seat)
