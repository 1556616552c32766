"""The fold of who has which seat: joining, reserving, freeing, and a new token."""

from msgspec.structs import replace

from turnfold_engine.match import fairness
from turnfold_engine.match.changes import Changes
from turnfold_engine.match.events import Created, Joined, Reissued, Reserved, Seat, Vacated
from turnfold_engine.match.match import Departure, Match
from turnfold_engine.rules.errors import BadEvent


def is_free(match: Match, seat: int) -> bool:
    """Whether the seat is open, and reserved for nobody."""
    return (
        seat < len(match.seats) and match.seats[seat].is_open and not match.seats[seat].is_reserved
    )


def check_alias(created: Created, seat: Seat) -> None:
    if seat.alias and (created.format < 3 or seat.ai or seat.pseudonym):
        raise BadEvent("an alias is for a seat that is no player's or AI's, from format 3 on")


def after_join(match: Match, event: Joined) -> Changes:
    if event.seat >= len(match.seats) or not match.seats[event.seat].is_open:
        raise BadEvent(f"seat {event.seat} is not open")
    taken = Seat(
        name=event.name, token_hash=event.token_hash, pseudonym=event.pseudonym, alias=event.alias
    )
    check_alias(match.created, taken)
    changes = _reseated(match, event.seat, taken) | {"joins": (joins := (*match.joins, event))}
    changes["declined"] = match.declined - {event.seat}
    if not match.created.fixed_deal:
        entropies = [bytes.fromhex(joined.entropy) for joined in joins]
        changes["draw_key"] = fairness.draw_key(match.seed, entropies)
    return changes


def after_reserve(match: Match, event: Reserved) -> Changes:
    if not is_free(match, event.seat):
        raise BadEvent(f"seat {event.seat} is not free")
    changes = _reseated(match, event.seat, Seat(pseudonym=event.pseudonym))
    return changes | {"reservations": (*match.reservations, event)}


def after_vacate(match: Match, event: Vacated) -> Changes:
    number = event.seat
    if match.state is not None or number >= len(match.seats):
        raise BadEvent("only a seat of a match that has not started can be freed")
    if is_free(match, number) or match.seats[number].ai or number in match.declined:
        raise BadEvent(f"no person has seat {number}, or has it reserved")
    departure = Departure(event.seq, number, match.seats[number])
    seat = _given_up(match.created.seats[number], departure.seat) if match.keeps_seats else Seat()
    return _reseated(match, number, seat) | {
        "departures": (*match.departures, departure),
        "declined": match.declined | {number} if seat.is_reserved else match.declined,
    }


def _given_up(first: Seat, last: Seat) -> Seat:
    """Return a seat as its person leaves it, from how it was created and how they had it."""
    if first.pseudonym:
        # A player who joins under another name gets another pseudonym.
        return Seat(reserved_hash=first.reserved_hash, pseudonym=last.pseudonym or first.pseudonym)
    return first if first.is_open else Seat()


def _reseated(match: Match, number: int, seat: Seat) -> Changes:
    named = seat.pseudonym or seat.alias
    is_new = named and named not in match.pseudonyms
    return {
        "seats": _with_seat(match, number, seat),
        "pseudonyms": (*match.pseudonyms, named) if is_new else match.pseudonyms,
        "reservations": tuple(one for one in match.reservations if one.seat != number),
    }


def after_reissue(match: Match, event: Reissued) -> Changes:
    if not is_a_persons(match, event.seat):
        raise BadEvent(f"seat {event.seat} has no token to replace")
    seat = replace(match.seats[event.seat], token_hash=event.token_hash)
    return {"seats": _with_seat(match, event.seat, seat)}


def is_a_persons(match: Match, seat: int) -> bool:
    return seat < len(match.seats) and bool(match.seats[seat].token_hash)


def _with_seat(match: Match, number: int, seat: Seat) -> tuple[Seat, ...]:
    return (*match.seats[:number], seat, *match.seats[number + 1 :])
