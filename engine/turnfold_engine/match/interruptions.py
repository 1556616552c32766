"""Decides what comes between moves: offers, pauses, reclaims and rulings.

As in decide.py, each function returns the events of one request. It returns none if the match is
already as the request would have it.
"""

from collections.abc import Collection

from turnfold_engine.match import leaving, offers, rulings, take_backs
from turnfold_engine.match.decide import (
    STAND_IN,
    check_in_play,
    check_not_over,
    next_place,
    with_automatic_events,
)
from turnfold_engine.match.events import (
    Answered,
    ClockAdjusted,
    Event,
    NoShow,
    Offered,
    OfferKind,
    Reclaimed,
    Referee,
    Resumed,
    Ruled,
)
from turnfold_engine.match.match import Match
from turnfold_engine.rules.errors import NoOffer


def offer(
    match: Match, *, seat: int, kind: OfferKind, time_ms: int, request: str = ""
) -> list[Event]:
    check_in_play(match)
    if (pending := match.offers.open) and pending.kind == kind:
        if seat == pending.seat:
            return []
        # Two take-backs would go back to different moves.
        if seat in match.offers.awaited and kind != "take_back":
            return answer(match, seat=seat, accept=True, time_ms=time_ms, request=request)
    if move_seq := offers.check_offer(match, seat, kind):
        take_backs.check_nothing_learnt(match, move_seq)
    return with_automatic_events(match, Offered(*next_place(match, time_ms), seat, kind, request))


def answer(
    match: Match, *, seat: int, accept: bool, time_ms: int, offer_seq: int = 0, request: str = ""
) -> list[Event]:
    check_in_play(match)
    pending = offers.check_answer(match, seat, accept=accept)
    if offer_seq not in (0, pending.seq):
        raise NoOffer(f"the open offer is event {pending.seq}, and not event {offer_seq}")
    if accept and pending.kind == "take_back":
        take_backs.check_nothing_learnt(match, match.offers.move_seq)
    answered = Answered(*next_place(match, time_ms), seat, accept, request)
    return with_automatic_events(match, answered)


def resume(match: Match, *, seat: int | None, time_ms: int, request: str = "") -> list[Event]:
    """End the pause, for a seat or because it has reached its limit."""
    check_in_play(match)
    if not match.paused_until_ms:
        return []
    if seat is not None:
        offers.check_has_a_say(match, seat)
    return [Resumed(*next_place(match, time_ms), seat, request)]


def reclaim(match: Match, *, seat: int, time_ms: int, request: str = "") -> list[Event]:
    check_in_play(match)
    if seat not in match.left:
        return []
    leaving.check_reclaim(match, seat)
    return [Reclaimed(*next_place(match, time_ms), seat, request)]


def adjust_clock(
    match: Match,
    *,
    seat: int,
    add_s: int,
    by: Referee,
    time_ms: int,
    reason: str = "",
    request: str = "",
) -> list[Event]:
    check_in_play(match)
    rulings.check_has_clock(match, seat)
    return [ClockAdjusted(*next_place(match, time_ms), seat, add_s, by, reason, request)]


def rule(
    match: Match,
    *,
    by: Referee,
    reason: str,
    time_ms: int,
    forfeits: Collection[int] = (),
    draw: bool = False,
) -> list[Event]:
    ruled = Ruled(*next_place(match, time_ms), by, reason, tuple(sorted(set(forfeits))), draw)
    if (made := match.ruling) and (made.reason, made.forfeits, made.draw) == (
        reason,
        ruled.forfeits,
        draw,
    ):
        return []
    check_not_over(match)
    rulings.check_forfeits(match, forfeits)
    return with_automatic_events(match, ruled)


def forfeit_absentees(match: Match, *, time_ms: int) -> list[Event]:
    """Settle a match that has not started by its time."""
    ai = STAND_IN if rulings.starts_without_absentees(match) else ""
    no_show = NoShow(*next_place(match, time_ms), rulings.absentees(match), ai)
    return with_automatic_events(match, no_show)
