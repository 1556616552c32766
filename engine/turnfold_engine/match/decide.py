"""Turns requests into events. Pure: the time and the seed are passed in, and nothing is stored.

Each function returns the events of one request, which are appended together or not at all.
"""

from collections.abc import Collection, Mapping, Sequence

import msgspec
from msgspec.structs import replace

from turnfold_engine.match import fairness
from turnfold_engine.match.events import (
    NEWEST_FORMAT,
    Canceller,
    Chooser,
    Clock,
    Created,
    Event,
    Exposed,
    Joined,
    Moved,
    OfferKind,
    Reissued,
    Reserved,
    Resigned,
    Seat,
    Started,
    StopCause,
    Stopped,
    TimedOut,
    Undone,
    Vacated,
    default_name,
)
from turnfold_engine.match.fold import begin, end_event, fold_new
from turnfold_engine.match.leaving import goes_on_without, out_of_time
from turnfold_engine.match.match import MAX_DEPARTURES, MAX_UNDOS_OF_A_SEAT, Match
from turnfold_engine.match.offers import due_event
from turnfold_engine.match.replay import is_start_due, opening_state, play_round
from turnfold_engine.match.seats import is_free
from turnfold_engine.rules.component_sets import with_set
from turnfold_engine.rules.errors import (
    BadSeats,
    GameFault,
    MatchNotStarted,
    MatchOver,
    MatchPaused,
    MatchStarted,
    NoOpenSeat,
    NothingToUndo,
    NotYourTurn,
    StaleSeq,
    TooManyChanges,
)
from turnfold_engine.rules.guard import running_game
from turnfold_engine.rules.registry import Registry, check_player_count, resolve_options
from turnfold_engine.rules.state import CHANCE, OVER, State
from turnfold_engine.rules.text import normalise

# Stops a game that draws for ever from hanging the service.
MAX_DRAWS_IN_A_ROW = 10_000
STAND_IN = "medium"
USUAL_PAUSE_S = 600


def create(
    games: Registry,
    *,
    match_id: str,
    game_name: str,
    options: Mapping[str, str],
    seats: Sequence[Seat],
    seed: bytes,
    time_ms: int,
    hints: bool = False,
    invitation_hash: str = "",
    creator_hash: str = "",
    clock: Clock | None = None,
    rematch_of: str = "",
    fixed_deal: bool = False,
    matchmade: bool = False,
    component_set: str = "",
    components: str = "",
    fixed_names: bool = False,
    offers: Collection[OfferKind] = (),
    pause_s: int = 0,
    start_by_s: int = 0,
    host: str = "",
    rules_version: int = 0,
) -> list[Event]:
    """`components` is a set's JSON, and `component_set` its name. Version 0 is the newest."""
    rules = games.exactly(game_name, rules_version) if rules_version else games.newest(game_name)
    game = with_set(rules, components)
    resolved_options = resolve_options(game, options)
    check_player_count(game, len(seats))
    created = Created(
        seq=1,
        time_ms=time_ms,
        format=NEWEST_FORMAT,
        match_id=match_id,
        game=game.name,
        rules_version=game.rules_version,
        options=resolved_options,
        seats=tuple(seats),
        commitment=fairness.commitment_to(seed),
        hints=hints,
        private=bool(invitation_hash),
        invitation_hash=invitation_hash,
        creator_hash=creator_hash,
        clock=clock,
        rematch_of=rematch_of,
        fixed_deal=fixed_deal,
        matchmade=matchmade,
        component_set=component_set if components else "",
        components=msgspec.json.decode(components) if components else None,
        fixed_names=fixed_names,
        offers=tuple(sorted(set(offers))),
        pause_s=(pause_s or USUAL_PAUSE_S) if "pause" in offers else 0,
        start_by_s=start_by_s,
        host=host,
    )
    return [created, *_automatic_events(begin(games, created, seed))]


def seat_to_join(match: Match, asked: int | None, reserved: int | None) -> int:
    """`reserved` is the open seat that is kept for the caller, if there is one."""
    if not any(seat.is_open for seat in match.seats):
        raise NoOpenSeat("every seat of this match is taken")
    check_not_over(match)
    free = [number for number in range(len(match.seats)) if is_free(match, number)]
    # A player who took another seat would have two.
    is_bound = reserved is not None and match.seats[reserved].pseudonym
    choices = ([] if reserved is None else [reserved]) + ([] if is_bound else free)
    if not choices:
        kept_for = "the last match's players" if match.created.rematch_of else "other players"
        raise NoOpenSeat(f"the open seats are kept for {kept_for}")
    if asked is not None and asked not in choices:
        listed = ", ".join(map(str, choices))
        raise NoOpenSeat(f"seat {asked} is not open; the open ones are {listed}")
    return choices[0] if asked is None else asked


def join(
    match: Match,
    *,
    seat: int,
    name: str,
    token_hash: str,
    entropy: bytes,
    time_ms: int,
    pseudonym: str = "",
    by_backend: bool = False,
    alias: str = "",
) -> list[Event]:
    """For a seat that `seat_to_join` gave."""
    name = name or match.seats[seat].name or default_name(seat)
    joined = Joined(
        *next_place(match, time_ms),
        seat,
        name,
        token_hash,
        entropy.hex(),
        pseudonym,
        by_backend,
        alias,
    )
    return with_automatic_events(match, joined)


def reserve(match: Match, *, seat: int, pseudonym: str, for_ms: int, time_ms: int) -> list[Event]:
    check_not_over(match)
    if not is_free(match, seat):
        raise NoOpenSeat(f"seat {seat} is not free")
    return [Reserved(*next_place(match, time_ms), seat, pseudonym, time_ms + for_ms)]


def vacate(match: Match, *, seat: int, time_ms: int) -> list[Event]:
    check_not_over(match)
    if match.state is not None:
        raise MatchStarted("the match has started; resign to leave it")
    if len(match.departures) >= MAX_DEPARTURES:
        raise TooManyChanges(
            f"this match's seats have been freed {MAX_DEPARTURES} times; cancel it"
        )
    return [Vacated(*next_place(match, time_ms), seat)]


def evict(match: Match, *, seat: int, time_ms: int) -> list[Event]:
    """Whatever takes a seat's person out of the match, at the stage that it has reached."""
    if match.is_over or seat in match.left or seat in match.declined:
        return []
    if match.state is not None:
        return resign(match, seat=seat, time_ms=time_ms)
    if len(match.departures) >= MAX_DEPARTURES:
        return stop(match, cause="cancelled", time_ms=time_ms)
    return vacate(match, seat=seat, time_ms=time_ms)


def move(
    match: Match,
    *,
    seat: int,
    text: str,
    expected_seq: int,
    by: Chooser,
    time_ms: int,
    request: str = "",
) -> list[Event]:
    check_turn(match, seat, expected_seq, is_person=by == "person")
    assert match.state is not None
    game, text = match.game, normalise(text)
    with running_game(game.name):
        state = match.position_of(seat)
        action = game.parse_move(state, text)
        moved = Moved(
            *next_place(match, time_ms), seat, game.action_text(state, action), by, request
        )
        if match.round is None:
            state.apply(action)
        else:
            moved = replace(moved, sealed=True)
            if (fuller := replace(match.round, moves=(*match.round.moves, moved))).due:
                return [moved]
            play_round(game, state := match.state.clone(), fuller)
        if (to_move := state.to_move()) == CHANCE:
            moved = replace(moved, draws=_draw(match, state))
        is_last = (state.to_move() if moved.draws else to_move) == OVER
    return with_automatic_events(match, moved) if is_last else [moved]


def undo(match: Match, *, seat: int, expected_seq: int, time_ms: int, request: str) -> list[Event]:
    check_turn(match, seat, expected_seq, is_person=True)
    if match.undoable is None:
        message = "only a move of this turn can be undone, and none before a draw or a reveal"
        raise NothingToUndo(message)
    if not match.can_undo:
        raise NothingToUndo(f"a seat has {MAX_UNDOS_OF_A_SEAT} undos in a match")
    return [Undone(*next_place(match, time_ms), seat, match.undoable.seq, request)]


def resign(match: Match, *, seat: int, time_ms: int) -> list[Event]:
    check_in_play(match)
    ai = STAND_IN if goes_on_without(match, [seat], is_timeout=False) else ""
    return with_automatic_events(match, Resigned(*next_place(match, time_ms), seat, ai))


def time_out(match: Match, *, time_ms: int, given_back_ms: int = 0) -> list[Event]:
    """For a match whose deadline has passed, even with that time given back."""
    seq, time_ms = next_place(match, time_ms)
    first, *others = late = out_of_time(match, time_ms - given_back_ms)
    ai = STAND_IN if goes_on_without(match, late, is_timeout=True) else ""
    event = TimedOut(seq, time_ms, first, ai, tuple(others), given_back_ms=given_back_ms)
    return with_automatic_events(match, event)


def abandon(match: Match, *, time_ms: int) -> list[Event]:
    """End the wait of a match that has lain idle for too long, with no clock running.

    The people to move forfeit if they kept another person waiting. Otherwise the match is void.
    """
    if match.can_forfeit_idlers:
        return time_out(match, time_ms=time_ms)
    return stop(match, cause="abandoned", time_ms=time_ms)


def expose(match: Match, *, time_ms: int) -> list[Event]:
    """Mark a match that goes on although a record has shown its seed."""
    check_not_over(match)
    return [Exposed(*next_place(match, time_ms))]


def stop(
    match: Match, *, cause: StopCause, time_ms: int, by: Canceller = "", seat: int | None = None
) -> list[Event]:
    check_not_over(match)
    if cause == "cancelled" and match.state is not None:
        raise MatchStarted("the match has started; resign to leave it")
    return with_automatic_events(match, Stopped(*next_place(match, time_ms), cause, by, seat))


def reissue(match: Match, *, seat: int, token_hash: str, time_ms: int) -> list[Event]:
    check_not_over(match)
    if seat >= len(match.seats) or not match.seats[seat].token_hash:
        raise BadSeats(f"no person holds seat {seat}; seats count from 0")
    return [Reissued(*next_place(match, time_ms), seat, token_hash)]


def delayed(match: Match | None, events: Sequence[Event], time_ms: int) -> list[Event]:
    """Move the events of one request to a later time. No clock or reservation counts the delay."""
    first, *rest = (replace(event, time_ms=max(time_ms, event.time_ms)) for event in events)
    delay_ms = first.time_ms - events[0].time_ms
    if isinstance(first, Reserved):
        first = replace(first, until_ms=first.until_ms + delay_ms)
    elif match and match.deadline_ms and match.logs_outages:
        first = replace(first, given_back_ms=first.given_back_ms + delay_ms)
    return [first, *rest]


def check_not_over(match: Match) -> None:
    if match.is_over:
        raise MatchOver("the match is over")


def check_turn(match: Match, seat: int, expected_seq: int, *, is_person: bool = False) -> None:
    check_in_play(match)
    if match.paused_until_ms:
        raise MatchPaused("the match is paused; any person in it can resume it")
    is_due = seat in match.movers
    oldest_seq = match.round.seq if match.round and is_due else match.position.seq
    if not oldest_seq <= expected_seq <= match.seq:
        message = f"expected_seq is {expected_seq}, but the match is at {match.seq}"
        raise StaleSeq(f"{message}; get the match and choose again")
    if is_person and seat in match.left:
        raise NotYourTurn(f"seat {seat} has gone to the AI")
    if match.round and seat in match.round.seats and not is_due:
        raise NotYourTurn(f"seat {seat} has made its move in this round, and it is sealed")
    if not is_due:
        raise NotYourTurn(f"seat {match.to_move} is to move, not seat {seat}")


def check_in_play(match: Match) -> None:
    check_not_over(match)
    if match.state is None:
        raise MatchNotStarted("the match starts when every seat is taken")


def next_place(match: Match, time_ms: int) -> tuple[int, int]:
    """The seq and the time of the next event. Another server's clock may have been ahead."""
    return match.seq + 1, max(time_ms, match.event.time_ms)


def with_automatic_events(match: Match, event: Event) -> list[Event]:
    return [event, *_automatic_events(*fold_new(match, [event]))]


def _automatic_events(match: Match) -> list[Event]:
    """Those now due that need nobody's decision: the start, an offer's outcome and the end."""
    time_ms = match.event.time_ms
    if is_start_due(match):
        with running_game(match.game.name):
            draws = _draw(match, opening_state(match))
        return with_automatic_events(match, Started(match.seq + 1, time_ms, draws))
    if settling := due_event(match, time_ms):
        return with_automatic_events(match, settling)
    return [ended] if (ended := end_event(match, time_ms)) else []


def _draw(match: Match, state: State) -> tuple[str, ...]:
    """Make every draw that is due in `state`, and give their texts."""
    texts: list[str] = []
    dealer = match.dealer()
    while state.to_move() == CHANCE:
        if len(texts) == MAX_DRAWS_IN_A_ROW:
            raise GameFault(f"the game {match.game.name!r} draws without end")
        text, action = dealer.next_draw(state)
        texts.append(text)
        state.apply(action)
    return tuple(texts)
