"""The rules and the fold of people who leave a match in play, and of those who come back."""

from collections.abc import Collection

from turnfold_engine.match.changes import Changes, cut_short, handed_to
from turnfold_engine.match.clocks import late_seats
from turnfold_engine.match.events import Reclaimed, Resigned, TimedOut
from turnfold_engine.match.match import MAX_RECLAIMS_OF_A_SEAT, Match
from turnfold_engine.match.seats import is_a_persons
from turnfold_engine.rules.errors import BadEvent, CannotReclaim


def goes_on_without(match: Match, seats: Collection[int], *, is_timeout: bool) -> bool:
    """Whether an AI takes the seats over, and the match is played on."""
    contenders = len(match.seats) - len(match.forfeited.union(seats))
    return not _forfeits(match, is_timeout) or contenders > 1


def out_of_time(match: Match, time_ms: int) -> list[int]:
    """Return the seats that a timeout would apply to then. With no clock, they walked away."""
    return match.awaited_people if match.can_forfeit_idlers else late_seats(match, time_ms)


def check_reclaim(match: Match, seat: int) -> None:
    if seat in match.forfeited:
        raise CannotReclaim("a seat that has forfeited cannot be reclaimed")
    if seat not in match.left:
        raise CannotReclaim(f"the AI has not taken seat {seat} over")
    if match.reclaimers.count(seat) == MAX_RECLAIMS_OF_A_SEAT:
        raise CannotReclaim(f"a seat can be reclaimed {MAX_RECLAIMS_OF_A_SEAT} times in a match")
    if not match.reclaims_left(seat):
        raise CannotReclaim("this match was created by a release in which no seat was reclaimed")


def after_leave(match: Match, event: Resigned | TimedOut) -> Changes:
    seat, is_timeout = event.seat, isinstance(event, TimedOut)
    if match.state is None or not is_a_persons(match, seat) or seat in match.forfeited:
        raise BadEvent(f"seat {seat} has no person in play who could leave")
    leavers = [seat, *event.others] if isinstance(event, TimedOut) else [seat]
    late = out_of_time(match, event.time_ms - event.given_back_ms)
    if is_timeout and seat not in late:
        raise BadEvent(f"seat {seat} has not run out of time")
    if is_timeout and leavers != late:
        raise BadEvent(f"expected the seats {late} to time out together")
    goes_on = goes_on_without(match, leavers, is_timeout=is_timeout)
    if bool(event.ai) != goes_on:
        raise BadEvent("an AI takes a seat over if, and only if, the match goes on")
    changes: Changes = {"left": match.left.union(leavers)}
    if _forfeits(match, is_timeout):
        changes["forfeited"] = match.forfeited.union(leavers)
    if goes_on:
        changes["seats"] = handed_to(event.ai, match, leavers)
    else:
        changes |= cut_short("timeout" if is_timeout else "resigned")
    if seat == match.to_move:
        changes["undoable"] = None
    return changes


def after_reclaim(match: Match, event: Reclaimed) -> Changes:
    check_reclaim(match, event.seat)
    return {
        "seats": handed_to("", match, [event.seat]),
        "left": match.left - {event.seat},
        "reclaimers": (*match.reclaimers, event.seat),
    }


def stand_in_moves_after(match: Match, seat: int) -> tuple[int, ...]:
    """Count one more move that the AI has made in that seat's person's place."""
    counts = match.stand_in_moves or (0,) * len(match.seats)
    return tuple(count + (number == seat) for number, count in enumerate(counts))


def _forfeits(match: Match, is_timeout: bool) -> bool:
    return not (is_timeout and match.created.clock and match.created.clock.hand_to_ai)
