"""The fold of the clocks. Each event charges the running seats for the time since the last."""

from typing import Final

from turnfold_engine.match.events import (
    Agreed,
    Clock,
    ClockAdjusted,
    Exposed,
    Moved,
    Reclaimed,
)
from turnfold_engine.match.match import Clocks, Match

# A reclaimed seat's bank is raised to this share of a whole one, or to this time if that is more.
BANK_PER_RECLAIM: Final = 10
LEAST_RECLAIMED_S: Final = 30


def clocks_after(before: Match, after: Match, clock: Clock) -> Clocks:
    """Return the clocks of a match that has started, given all the rest of `after`."""
    event, earlier, turn_ms = after.event, before.clocks, 1000 * clock.turn_s
    if earlier is None:
        banks = [1000 * clock.bank_s] * len(after.seats) if clock.bank_s else []
        return _running(after, banks, [turn_ms] * len(after.seats) if turn_ms else [])
    banks, turns = list(earlier.banks_ms), list(earlier.turns_ms)
    if isinstance(event, Exposed):
        # Nobody could move while the match was away, so the turn's clock starts afresh.
        return _running(after, banks, [turn_ms] * len(turns))
    spent_ms = event.time_ms - before.event.time_ms - event.given_back_ms
    for seat in earlier.running:
        if banks:
            banks[seat] = max(banks[seat] - spent_ms, 0)
        if turns:
            turns[seat] -= spent_ms
    if isinstance(event, Moved):
        if event.sealed or after.round is not None or after.to_move != event.seat:
            if banks and event.by == "person":
                banks[event.seat] += 1000 * clock.increment_s
            if turns:
                turns[event.seat] = turn_ms
    elif isinstance(event, ClockAdjusted):
        for limits in (banks, turns):
            if limits:
                limits[event.seat] += 1000 * event.add_s
    elif isinstance(event, Reclaimed):
        if banks:
            banks[event.seat] = max(banks[event.seat], reclaimed_bank_ms(clock))
        if turns:
            turns[event.seat] = turn_ms
    elif isinstance(event, Agreed) and event.kind == "take_back":
        # Time that was spent stays spent, and turns that no longer stand have earned nothing.
        first = next(one for one in before.offers.recent if one.seq == event.move_seq)
        banks = [min(banks[seat], first.banks_ms[seat]) for seat in range(len(banks))]
        turns = [turn_ms] * len(turns)
    return _running(after, banks, turns)


def reclaimed_bank_ms(clock: Clock) -> int:
    bank_ms = 1000 * clock.bank_s
    return min(max(bank_ms // BANK_PER_RECLAIM, 1000 * LEAST_RECLAIMED_S), bank_ms)


def deadline_of(match: Match, seat: int | None) -> int:
    """Return when the seat runs out of time, or 0 if its clock is not running."""
    clocks = match.clocks
    if clocks is None or seat is None or seat not in clocks.running:
        return 0
    return match.event.time_ms + _left_ms(clocks.banks_ms, clocks.turns_ms, seat)


def late_seats(match: Match, time_ms: int) -> list[int]:
    """Return the seats that have run out of time by then, if there was no outage."""
    return [seat for seat in match.movers if 0 < deadline_of(match, seat) <= time_ms]


def _running(match: Match, banks: list[int], turns: list[int]) -> Clocks:
    banks_ms, turns_ms, running = tuple(banks), tuple(turns), tuple(match.awaited_people)
    left_ms = [_left_ms(banks_ms, turns_ms, seat) for seat in running]
    return Clocks(banks_ms, turns_ms, running, match.event.time_ms + min(left_ms) if running else 0)


def _left_ms(banks_ms: tuple[int, ...], turns_ms: tuple[int, ...], seat: int) -> int:
    if banks_ms and turns_ms:
        return min(banks_ms[seat], turns_ms[seat])
    return (banks_ms or turns_ms)[seat]
