"""The rules and the fold of offers and pauses. A check raises the error that its caller gets."""

from msgspec.structs import replace

from turnfold_engine.match import take_backs
from turnfold_engine.match.changes import Changes, cut_short
from turnfold_engine.match.events import (
    Agreed,
    Answered,
    ClockAdjusted,
    Moved,
    Offered,
    OfferKind,
    Resumed,
    Undone,
)
from turnfold_engine.match.match import Match, Offers
from turnfold_engine.rules.errors import (
    BadEvent,
    GameFault,
    MatchPaused,
    NoOffer,
    OfferNotAllowed,
    OfferOpen,
    RequestError,
    TooManyChanges,
)

# The first keeps anybody from being pestered, and the second bounds the log.
MAX_FAILED_OFFERS_OF_A_SEAT = 5
MAX_OFFERS_OF_A_SEAT = 100
IN_WORDS = {"draw": "a draw", "take_back": "a take-back", "pause": "a pause"}


def kinds_open_to(match: Match, seat: int) -> list[OfferKind]:
    """Return the kinds of offer that the seat could make now."""
    kinds = []
    for kind in match.created.offers:
        try:
            take_backs.check_nothing_learnt(match, check_offer(match, seat, kind) or match.seq + 1)
        except GameFault:
            raise
        except RequestError:
            continue
        kinds.append(kind)
    return kinds


def check_offer(match: Match, seat: int, kind: OfferKind) -> int:
    """Raise unless the seat may make the offer. For a take-back, return the move's seq."""
    offers = match.offers
    if kind not in match.created.offers:
        raise OfferNotAllowed(f"this match was created without offers of {IN_WORDS[kind]}")
    check_has_a_say(match, seat)
    if offers.open:
        pending = f"seat {offers.open.seat}'s offer of {IN_WORDS[offers.open.kind]}"
        raise OfferOpen(f"{pending} must first be answered or withdrawn")
    if match.paused_until_ms and kind != "draw":
        raise MatchPaused("only a draw can be offered during a pause")
    made = offers.made.count(seat)
    if made - offers.agreed.count(seat) >= MAX_FAILED_OFFERS_OF_A_SEAT:
        raise TooManyChanges(f"{MAX_FAILED_OFFERS_OF_A_SEAT} of your offers have come to nothing")
    if made >= MAX_OFFERS_OF_A_SEAT:
        raise TooManyChanges(f"a seat has {MAX_OFFERS_OF_A_SEAT} offers in a match")
    return take_backs.last_move_of(match, seat).seq if kind == "take_back" else 0


def check_answer(match: Match, seat: int, *, accept: bool) -> Offered:
    """Raise unless the seat may give that answer, and return the offer."""
    offer = match.offers.open
    if offer is None:
        raise NoOffer("no offer is open")
    if seat == offer.seat and accept:
        raise NoOffer("the others must accept your offer; refuse it to withdraw it")
    if seat != offer.seat and seat not in match.offers.awaited:
        raise NoOffer(f"the offer does not await seat {seat}'s answer")
    return offer


def check_has_a_say(match: Match, seat: int) -> None:
    if match.to_move is None or seat >= len(match.seats) or match.seats[seat].ai:
        raise OfferNotAllowed(f"no person is playing seat {seat}")


def due_event(match: Match, time_ms: int) -> Answered | Agreed | None:
    """Return the event that must come next, if the open offer needs no person's answer."""
    offers = match.offers
    if offers.open is None:
        return None
    if not offers.awaited:
        return Agreed(match.seq + 1, time_ms, offers.open.kind, offers.move_seq)
    ais = [seat for seat in offers.awaited if match.seats[seat].ai]
    return Answered(match.seq + 1, time_ms, ais[0]) if ais else None


def after_offer(match: Match, event: Offered) -> Changes:
    move_seq = check_offer(match, event.seat, event.kind)
    awaited = tuple(
        seat
        for seat in match.stayers
        if seat != event.seat and (event.kind == "draw" or not match.seats[seat].ai)
    )
    made = (*match.offers.made, event.seat)
    offers = replace(match.offers, open=event, awaited=awaited, move_seq=move_seq, made=made)
    return {"offers": offers}


def after_answer(match: Match, event: Answered) -> Changes:
    check_answer(match, event.seat, accept=event.accept)
    awaited = tuple(seat for seat in match.offers.awaited if seat != event.seat)
    offers = match.offers
    return {"offers": replace(offers, awaited=awaited) if event.accept else _closed(offers)}


def after_agreement(match: Match, event: Agreed) -> Changes:
    """Fold an event that `due_event` gave."""
    offers = match.offers
    if offers.open is None or offers.awaited:
        raise BadEvent("no offer has been accepted by all")
    offers = replace(_closed(offers), agreed=(*offers.agreed, offers.open.seat))
    if event.kind == "draw":
        return {"offers": offers, **cut_short("agreed")}
    if event.kind == "pause":
        return {"offers": offers, "paused_until_ms": event.time_ms + 1000 * match.created.pause_s}
    standing = tuple(played for played in offers.recent if played.seq < event.move_seq)
    first = offers.recent[len(standing)]
    return {
        "offers": replace(offers, recent=standing),
        "state": first.state,
        "to_move": first.seat,
        "round": None,
        "undoable": first.undoable,
        "turn_started_ms": event.time_ms,
    }


def after_resume(match: Match, event: Resumed) -> Changes:
    if not match.paused_until_ms:
        raise BadEvent("the match is not paused")
    if event.seat is not None:
        check_has_a_say(match, event.seat)
    elif event.time_ms < match.paused_until_ms:
        raise BadEvent("the pause has not reached its limit")
    return {"paused_until_ms": 0}


def after_play(before: Match, after: Match, event: Moved | Undone) -> Offers:
    """Return the offers after a move or an undo, either of which may end the open one."""
    offers = before.offers
    if isinstance(event, Undone):
        offers = replace(offers, recent=offers.recent[:-1])
    elif "take_back" in before.created.offers:
        offers = replace(offers, recent=take_backs.recent_after(before, after, event))
    if offer := offers.open:
        is_out_of_reach = offer.kind == "take_back" and (
            event.seat == offer.seat or all(one.seq != offers.move_seq for one in offers.recent)
        )
        if is_out_of_reach or event.seat in offers.awaited or after.to_move is None:
            return _closed(offers)
    return offers


def with_time_added(offers: Offers, event: ClockAdjusted) -> Offers:
    """Add the time to the banks that a take-back would restore too, so that none loses it."""

    def raised(banks_ms: tuple[int, ...]) -> tuple[int, ...]:
        return tuple(ms + 1000 * event.add_s * (n == event.seat) for n, ms in enumerate(banks_ms))

    recent = tuple(replace(one, banks_ms=raised(one.banks_ms)) for one in offers.recent)
    return replace(offers, recent=recent)


def interrupted(offers: Offers) -> Offers:
    """Return the offers once the seats have changed, or the match has been cut short."""
    return replace(_closed(offers), recent=())


def _closed(offers: Offers) -> Offers:
    return replace(offers, open=None, awaited=(), move_seq=0)
