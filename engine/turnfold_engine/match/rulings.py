"""The rules and the fold of what a referee does, and of the time by which a match must start."""

from collections.abc import Collection

from msgspec.structs import replace

from turnfold_engine.match.changes import Changes, cut_short, handed_to
from turnfold_engine.match.events import NoShow, Ruled, default_name
from turnfold_engine.match.match import Match
from turnfold_engine.rules.errors import BadEvent, BadSeats, NoClock


def check_forfeits(match: Match, seats: Collection[int]) -> None:
    if (highest := max(seats, default=0)) >= len(match.seats):
        raise BadSeats(f"the match has no seat {highest}; seats count from 0")


def check_has_clock(match: Match, seat: int) -> None:
    if match.clocks is None:
        raise NoClock("this match has no clock")
    if seat >= len(match.seats) or match.seats[seat].ai:
        raise NoClock(f"no person is playing seat {seat}, so it has no clock; seats count from 0")


def after_ruling(match: Match, event: Ruled) -> Changes:
    check_forfeits(match, event.forfeits)
    if list(event.forfeits) != sorted(set(event.forfeits)) or (event.forfeits and event.draw):
        raise BadEvent("a ruling has its forfeits once each and in order, or else a draw")
    if not event.reason:
        raise BadEvent("a ruling has a reason")
    reason = "ruled-forfeit" if event.forfeits else "ruled-draw" if event.draw else "ruled-void"
    forfeited = match.forfeited.union(event.forfeits)
    return {"ruling": event, "forfeited": forfeited, **cut_short(reason)}


def absentees(match: Match) -> tuple[int, ...]:
    return tuple(number for number, seat in enumerate(match.seats) if seat.is_open)


def starts_without_absentees(match: Match) -> bool:
    """Return whether those who came still have a match to play."""
    present = [seat for seat in match.seats if not seat.is_open]
    return len(present) > 1 and not all(seat.ai for seat in present)


def after_no_show(match: Match, event: NoShow) -> Changes:
    if not 0 < match.start_by_ms <= event.time_ms:
        raise BadEvent("the time by which the match must start has not come")
    if event.seats != absentees(match):
        raise BadEvent(f"expected the open seats {list(absentees(match))} to forfeit")
    if bool(event.ai) != starts_without_absentees(match):
        raise BadEvent("an AI takes a seat over if, and only if, the match goes on")
    changes: Changes = {"forfeited": frozenset(event.seats), "reservations": ()}
    if not event.ai:
        return changes | cut_short("no-show")
    seats = tuple(
        replace(seat, name=seat.name or default_name(number))
        for number, seat in enumerate(handed_to(event.ai, match, event.seats))
    )
    return changes | {"seats": seats, "left": frozenset(event.seats), "declined": frozenset()}
