"""Turns requests into events. Pure: the time and the seed are passed in, and nothing is stored.

Each function returns the events of one request, which are appended together or not at all.
"""

from collections.abc import Mapping, Sequence

from turnfold_engine.match import fairness
from turnfold_engine.match.events import (
    FORMAT_VERSION,
    Chooser,
    Clock,
    Created,
    Event,
    Joined,
    Moved,
    Reissued,
    Resigned,
    Seat,
    Started,
    StopCause,
    Stopped,
    TimedOut,
    Undone,
)
from turnfold_engine.match.fold import (
    begin,
    end_event,
    fold_new,
    goes_on_without,
    is_start_due,
    opening_state,
)
from turnfold_engine.match.match import MAX_UNDOS_OF_A_SEAT, Match
from turnfold_engine.rules.errors import (
    BadSeats,
    GameFault,
    MatchNotStarted,
    MatchOver,
    MatchStarted,
    NoOpenSeat,
    NothingToUndo,
    NotYourTurn,
    StaleSeq,
    running_game,
)
from turnfold_engine.rules.registry import Registry, check_player_count, resolve_options
from turnfold_engine.rules.state import CHANCE, OVER, State
from turnfold_engine.rules.text import normalise

# Stops a game that draws for ever from hanging the service.
MAX_DRAWS_IN_A_ROW = 10_000
STAND_IN = "medium"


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
) -> list[Event]:
    game = games.newest(game_name)
    resolved_options = resolve_options(game, options)
    check_player_count(game, len(seats))
    created = Created(
        seq=1,
        time_ms=time_ms,
        format=FORMAT_VERSION,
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
    )
    return [created, *_automatic_events(begin(games, created, seed))]


def join(
    match: Match,
    *,
    name: str,
    token_hash: str,
    entropy: bytes,
    time_ms: int,
    seat: int | None = None,
    bearer_hash: str = "",
) -> list[Event]:
    if not any(candidate.is_open for candidate in match.seats):
        raise NoOpenSeat("every seat of this match is taken")
    check_not_over(match)
    held_for = {n: seat.reserved_hash for n, seat in enumerate(match.seats) if seat.is_open}
    open_seats = [n for n, holder in held_for.items() if holder and holder == bearer_hash]
    open_seats += [n for n, holder in held_for.items() if not holder]
    if not open_seats:
        raise NoOpenSeat("the open seats are kept for the last match's players")
    seat = open_seats[0] if seat is None else seat
    if seat not in open_seats:
        listed = ", ".join(map(str, open_seats))
        raise NoOpenSeat(f"seat {seat} is not open; the open ones are {listed}")
    name = name or match.seats[seat].name or default_name(seat)
    joined = Joined(*_next(match, time_ms), seat, name, token_hash, entropy.hex())
    return _with_automatic_events(match, joined)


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
        state = match.state.clone()
        action = game.parse_move(state, text)
        canonical_text = game.action_text(state, action)
        state.apply(action)
        draws = _draw(match, state)
        is_last = state.to_move() == OVER
    moved = Moved(*_next(match, time_ms), seat, canonical_text, by, request, draws)
    return _with_automatic_events(match, moved) if is_last else [moved]


def undo(match: Match, *, seat: int, expected_seq: int, time_ms: int, request: str) -> list[Event]:
    check_turn(match, seat, expected_seq, is_person=True)
    if match.undoable is None:
        message = "only a move of this turn can be undone, and none before a draw or a reveal"
        raise NothingToUndo(message)
    if not match.can_undo:
        raise NothingToUndo(f"a seat has {MAX_UNDOS_OF_A_SEAT} undos in a match")
    return [Undone(*_next(match, time_ms), seat, match.undoable.seq, request)]


def resign(match: Match, *, seat: int, time_ms: int) -> list[Event]:
    _check_in_play(match)
    ai = STAND_IN if goes_on_without(match, seat, is_timeout=False) else ""
    return _with_automatic_events(match, Resigned(*_next(match, time_ms), seat, ai))


def time_out(match: Match, *, time_ms: int) -> list[Event]:
    """For a match whose deadline has passed."""
    assert match.to_move is not None
    ai = STAND_IN if goes_on_without(match, match.to_move, is_timeout=True) else ""
    return _with_automatic_events(match, TimedOut(*_next(match, time_ms), match.to_move, ai))


def stop(match: Match, *, cause: StopCause, time_ms: int) -> list[Event]:
    check_not_over(match)
    if cause == "cancelled" and match.state is not None:
        raise MatchStarted("the match has started; resign to leave it")
    return _with_automatic_events(match, Stopped(*_next(match, time_ms), cause))


def reissue(match: Match, *, seat: int, token_hash: str, time_ms: int) -> list[Event]:
    check_not_over(match)
    if seat >= len(match.seats) or not match.seats[seat].token_hash:
        raise BadSeats(f"no person holds seat {seat}; seats count from 0")
    return [Reissued(*_next(match, time_ms), seat, token_hash)]


def check_not_over(match: Match) -> None:
    if match.is_over:
        raise MatchOver("the match is over")


def check_turn(match: Match, seat: int, expected_seq: int, *, is_person: bool = False) -> None:
    _check_in_play(match)
    if expected_seq != match.seq:
        message = f"expected_seq is {expected_seq}, but the match is at {match.seq}"
        raise StaleSeq(f"{message}; get the match and choose again")
    if is_person and seat in match.left:
        raise NotYourTurn(f"seat {seat} has gone to the AI")
    if seat != match.to_move:
        raise NotYourTurn(f"seat {match.to_move} is to move, not seat {seat}")


def default_name(seat: int) -> str:
    return f"Player {seat + 1}"


def _check_in_play(match: Match) -> None:
    check_not_over(match)
    if match.state is None:
        raise MatchNotStarted("the match starts when every seat is taken")


def _next(match: Match, time_ms: int) -> tuple[int, int]:
    """The seq and the time of the next event. Another server's clock may have been ahead."""
    return match.seq + 1, max(time_ms, match.event.time_ms)


def _with_automatic_events(match: Match, event: Event) -> list[Event]:
    return [event, *_automatic_events(*fold_new(match, [event]))]


def _automatic_events(match: Match) -> list[Event]:
    """Those now due that need nobody's decision: the start and the end."""
    time_ms = match.event.time_ms
    if is_start_due(match):
        with running_game(match.game.name):
            draws = _draw(match, opening_state(match))
        return _with_automatic_events(match, Started(match.seq + 1, time_ms, draws))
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
