"""The fold: a match is its seed and its events, and nothing else."""

from collections.abc import Callable, Sequence
from typing import Any

from msgspec.structs import replace

from turnfold_engine.match import fairness, leaving, offers, rulings, seats
from turnfold_engine.match.changes import Changes, cut_short
from turnfold_engine.match.clocks import clocks_after
from turnfold_engine.match.events import (
    ASIDES,
    NEWEST_FORMAT,
    Agreed,
    Answered,
    ClockAdjusted,
    Created,
    Ended,
    Event,
    Exposed,
    Joined,
    Moved,
    NoShow,
    Offered,
    Reclaimed,
    Reissued,
    Reserved,
    Resigned,
    Resumed,
    Ruled,
    Started,
    Stopped,
    TimedOut,
    Undone,
    Vacated,
    canonical_json,
)
from turnfold_engine.match.forfeits import winners_at_the_end
from turnfold_engine.match.match import Match
from turnfold_engine.match.replay import after_play, is_start_due
from turnfold_engine.rules.component_sets import as_json, declared, with_set
from turnfold_engine.rules.errors import (
    BadComponents,
    BadEvent,
    GameFault,
    GameUnavailable,
    RequestError,
)
from turnfold_engine.rules.game import AnyGame
from turnfold_engine.rules.guard import running_game
from turnfold_engine.rules.registry import Registry, check_player_count, resolve_options

# No offer outlasts one of these, and no take-back goes past one.
INTERRUPTIONS = (Resigned, TimedOut, Reclaimed, Stopped, Ruled)


def begin(games: Registry, created: Event, seed: bytes) -> Match:
    """The match after its first event."""
    if not isinstance(created, Created) or created.seq != 1:
        raise BadEvent(f"expected the match's creation as event 1, found event {created.seq}")
    if not 1 <= created.format <= NEWEST_FORMAT:
        message = (
            f"this release reads log formats up to {NEWEST_FORMAT}, not {created.format}; upgrade"
        )
        raise GameUnavailable(message)
    if created.format < 3 and created.format != (oldest := _oldest_format(created)):
        raise BadEvent(f"expected format {oldest}, found format {created.format}")
    if len(seed) != fairness.SEED_BYTES or fairness.commitment_to(seed) != created.commitment:
        raise BadEvent("the seed does not match its commitment")
    if created.private != bool(created.invitation_hash):
        raise BadEvent("a match is private if, and only if, it has an invitation")
    for seat in created.seats:
        if sum(map(bool, (seat.ai, seat.token_hash, seat.reserved_hash))) > 1 or (
            seat.ai and seat.pseudonym
        ):
            raise BadEvent("a seat is a person's, an AI's or open, and only one of these")
        seats.check_alias(created, seat)
    _check_settings(created)
    game = games.exactly(created.game, created.rules_version)
    try:
        check_player_count(game, len(created.seats))
        resolve_options(game, created.options)
    except RequestError as error:
        raise BadEvent(str(error)) from None
    game, created = _with_components(game, created)
    salt, event_json = fairness.salt_of(seed), canonical_json(created)
    first_hash = fairness.event_hash(salt, fairness.HASH_BEFORE_FIRST_EVENT, event_json)
    key = fairness.draw_key(seed, [])
    pseudonyms = tuple(filter(None, [seat.pseudonym or seat.alias for seat in created.seats]))
    return Match(
        game,
        created,
        seed,
        salt,
        created,
        event_json,
        first_hash,
        created.seats,
        key,
        pseudonyms,
    )


def _oldest_format(created: Created) -> int:
    """Before format 3, a match was created in the oldest format that held its first event."""
    has_players = created.matchmade or any(seat.pseudonym for seat in created.seats)
    return 2 if has_players or created.component_set else 1


def _check_settings(created: Created) -> None:
    clock = created.clock
    newer = {
        "fixed_names": created.fixed_names,
        "bank_s": clock and clock.bank_s,
        "offers": created.offers,
        "start_by_s": created.start_by_s,
        "host": created.host,
    }
    for name, value in newer.items():
        if value and created.format < 3:
            raise BadEvent(f"format {created.format} has no {name}")
    if clock and not (clock.bank_s or (clock.turn_s and not clock.increment_s)):
        raise BadEvent("a clock has a turn_s or a bank_s, and an increment_s only with a bank")
    if list(created.offers) != sorted(set(created.offers)):
        raise BadEvent("the kinds of offer stand once each, in order")
    if bool(created.pause_s) != ("pause" in created.offers):
        raise BadEvent("a match has a pause_s if, and only if, it allows pauses")
    if created.given_back_ms:
        raise BadEvent("no time can be given back before a clock runs")


def _with_components(game: AnyGame, created: Created) -> tuple[AnyGame, Created]:
    if bool(created.component_set) != (created.components is not None):
        raise BadEvent("a match names a set of components if, and only if, it holds one")
    if created.components is None:
        return game, created
    try:
        game = with_set(game, as_json(created.components))
    except BadComponents as error:
        raise BadEvent(f"the components break a rule: {error}") from None
    if (shared := declared(game).component_set) != created.components:
        raise BadEvent("the components are not in their canonical form")
    # One copy for all the matches that have this set.
    return game, replace(created, components=shared)


def fold(match: Match, event: Event, *, checks_draws: bool = False) -> Match:
    """The match after one more event. Any possible draw is taken, unless it checks them."""
    last = match.event
    if isinstance(last, Ended):
        raise BadEvent("an event follows the end of the match")
    if event.seq != last.seq + 1:
        raise BadEvent(f"expected event {last.seq + 1}, found event {event.seq}")
    if event.time_ms < last.time_ms:
        raise BadEvent(f"expected a time of {last.time_ms} or later, found {event.time_ms}")
    if event.given_back_ms:
        _check_given_back(match, event)
    if match.offers.open and (due := offers.due_event(match, event.time_ms)) and event != due:
        raise BadEvent("expected the offer's agreement, or an AI's refusal of it")
    if isinstance(event, Moved):
        after = _after_move(match, event, checks_draws)
    elif isinstance(event, Started):
        after = after_play(match, event, checks_draws)
    else:
        after = _after_other(match, event)
    if (clock := match.created.clock) and after.state is not None:
        return replace(after, clocks=clocks_after(match, after, clock))
    return after


def begin_new(games: Registry, events: Sequence[Event], seed: bytes) -> list[Match]:
    """The match after each of the events that `decide.create` gave."""
    first = begin(games, events[0], seed)
    return [first, *fold_new(first, events[1:])]


def fold_new(match: Match, events: Sequence[Event]) -> list[Match]:
    """The match after each event that was just decided.

    They go through the same fold as stored ones, so no event is stored that cannot be read back.
    """
    try:
        return [match := fold(match, event) for event in events]
    except BadEvent as error:
        raise GameFault(f"the game {match.game.name!r} cannot replay its own move") from error


def end_event(match: Match, time_ms: int) -> Ended | None:
    """The event that closes the match, if it is due."""
    state = match.state
    if match.to_move is not None or (state is None and not match.cut_short):
        return None
    with running_game(match.game.name):
        scores = () if state is None else tuple(state.scores())
        reason = match.cut_short if state is None or match.cut_short else state.end_reason()
        winners = winners_at_the_end(match)
    return Ended(match.seq + 1, time_ms, reason, scores, tuple(winners), match.seed.hex())


def _check_given_back(match: Match, event: Event) -> None:
    if not (match.logs_outages and match.deadline_ms):
        raise BadEvent("time is given back only to a running clock, from format 3 on")
    if event.given_back_ms > (passed_ms := event.time_ms - match.event.time_ms):
        raise BadEvent(f"{event.given_back_ms} ms are given back, but only {passed_ms} have passed")


def _after_move(match: Match, event: Moved, checks_draws: bool) -> Match:
    if match.paused_until_ms:
        raise BadEvent("expected no move during a pause")
    after = after_play(match, event, checks_draws)
    if event.seat in match.left:
        after = replace(after, stand_in_moves=leaving.stand_in_moves_after(match, event.seat))
    if match.created.offers:
        after = replace(after, offers=offers.after_play(match, after, event))
    return after


def _after_other(match: Match, event: Event) -> Match:
    if isinstance(event, Created):
        raise BadEvent("only the first event may be 'created'")
    due = end_event(match, event.time_ms)
    if isinstance(event, Ended):
        if event != due:
            raise BadEvent(f"expected {_result(due) if due else 'a move'}, found {_result(event)}")
        return _chained(match, event, {})
    if due or is_start_due(match):
        raise BadEvent(f"expected the {'end' if due else 'start'} of the match")
    try:
        changes = CHANGES_AFTER[type(event)](match, event)
    except RequestError as error:
        raise BadEvent(str(error)) from None
    if isinstance(event, ASIDES):
        changes["before_asides"] = match.position
    elif isinstance(event, INTERRUPTIONS) and match.created.offers:
        changes["offers"] = offers.interrupted(match.offers)
    return _chained(match, event, changes)


def _chained(match: Match, event: Event, changes: Changes) -> Match:
    event_json = canonical_json(event)
    new_hash = fairness.event_hash(match.salt, match.hash, event_json)
    return replace(match, event=event, event_json=event_json, hash=new_hash, **changes)


def _after_undo(match: Match, event: Undone) -> Changes:
    last = match.undoable
    if not (last and match.can_undo and (match.to_move, last.seq) == (event.seat, event.move_seq)):
        raise BadEvent(f"seat {event.seat} cannot take back event {event.move_seq}")
    return {
        "state": last.state,
        "undoable": last.earlier,
        "undoers": (*match.undoers, event.seat),
        "offers": offers.after_play(match, match, event),
    }


def _after_stop(match: Match, event: Stopped) -> Changes:
    if event.cause == "cancelled" and match.state is not None:
        raise BadEvent("only a match that has not started can be cancelled")
    if event.cause == "abandoned" and match.deadline_ms:
        raise BadEvent("a match whose clock is running cannot be abandoned")
    if (event.by and event.cause != "cancelled") or (event.seat or 0) >= len(match.seats):
        raise BadEvent("only a cancellation says who made it, and only from one of the seats")
    return cut_short(event.cause)


def _after_expose(match: Match, event: Exposed) -> Changes:
    return {"exposed_at": match.exposed_at or event.seq, "turn_started_ms": event.time_ms}


def _after_adjustment(match: Match, event: ClockAdjusted) -> Changes:
    rulings.check_has_clock(match, event.seat)
    return {"offers": offers.with_time_added(match.offers, event)}


CHANGES_AFTER: dict[type[Event], Callable[[Match, Any], Changes]] = {
    Joined: seats.after_join,
    Reserved: seats.after_reserve,
    Vacated: seats.after_vacate,
    Reissued: seats.after_reissue,
    Undone: _after_undo,
    Stopped: _after_stop,
    Exposed: _after_expose,
    Resigned: leaving.after_leave,
    TimedOut: leaving.after_leave,
    Reclaimed: leaving.after_reclaim,
    Offered: offers.after_offer,
    Answered: offers.after_answer,
    Agreed: offers.after_agreement,
    Resumed: offers.after_resume,
    ClockAdjusted: _after_adjustment,
    Ruled: rulings.after_ruling,
    NoShow: rulings.after_no_show,
}


def _result(ended: Ended) -> str:
    return f"the end {ended.reason!r}, scores {list(ended.scores)}, winners {list(ended.winners)}"
