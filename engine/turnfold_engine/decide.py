"""Turns requests into events. Pure: the time and the seed are passed in, and nothing is stored.

Each function returns the match after each new event. They are appended together or not at all.
"""

from collections.abc import Mapping, Sequence

from turnfold_engine import fairness
from turnfold_engine.events import FORMAT_VERSION, Chooser, Created, Joined, Moved, Seat, Started
from turnfold_engine.match import Match, begin, ending, fold, is_start_due, opening_state
from turnfold_engine.refusals import Reason, Refusal, running_game
from turnfold_engine.registry import Registry, check_player_count, resolve_options
from turnfold_engine.state import CHANCE, State
from turnfold_engine.text import normalise

# Stops a game that draws for ever from hanging the service.
MAX_DRAWS_IN_A_ROW = 10_000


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
) -> list[Match]:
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
    )
    return _with_what_follows(begin(games, created, seed))


def join(
    match: Match,
    *,
    name: str,
    token_hash: str,
    entropy: bytes,
    time_ms: int,
    seat: int | None = None,
) -> list[Match]:
    open_seats = [number for number, candidate in enumerate(match.seats) if candidate.is_open]
    if not open_seats:
        raise Refusal(Reason.NO_OPEN_SEAT, "every seat of this match is taken")
    seat = open_seats[0] if seat is None else seat
    if seat not in open_seats:
        listed = ", ".join(map(str, open_seats))
        raise Refusal(Reason.NO_OPEN_SEAT, f"seat {seat} is not open; the open ones are {listed}")
    name = name or match.seats[seat].name or default_name(seat)
    time_ms = max(time_ms, match.event.time_ms)
    joined = Joined(match.seq + 1, time_ms, seat, name, token_hash, entropy.hex())
    return _with_what_follows(fold(match, joined))


def move(
    match: Match,
    *,
    seat: int,
    text: str,
    expected_seq: int,
    by: Chooser,
    time_ms: int,
    request: str = "",
) -> list[Match]:
    check_turn(match, seat, expected_seq)
    assert match.state is not None
    with running_game(match.game.name):
        state = match.state.clone()
        action = match.game.parse_move(state, normalise(text))
        canonical_text = match.game.action_text(state, action)
        state.apply(action)
    time_ms = max(time_ms, match.event.time_ms)
    moved = Moved(match.seq + 1, time_ms, seat, canonical_text, by, request, _draw(match, state))
    return _with_what_follows(fold(match, moved))


def check_turn(match: Match, seat: int, expected_seq: int) -> None:
    if match.is_over:
        raise Refusal(Reason.MATCH_OVER, "the match is over")
    if match.state is None:
        raise Refusal(Reason.MATCH_NOT_STARTED, "the match starts when every seat is taken")
    if expected_seq != match.seq:
        message = f"expected_seq is {expected_seq}, but the match is at {match.seq}"
        raise Refusal(Reason.STALE_SEQ, f"{message}; get the match and choose again")
    if seat != match.to_move:
        raise Refusal(Reason.NOT_YOUR_TURN, f"seat {match.to_move} is to move, not seat {seat}")


def default_name(seat: int) -> str:
    return f"Player {seat + 1}"


def _with_what_follows(match: Match) -> list[Match]:
    """Add the events that need nobody's decision: the start and the end."""
    steps, time_ms = [match], match.event.time_ms
    if is_start_due(match):
        match = fold(match, Started(match.seq + 1, time_ms, _draw(match, opening_state(match))))
        steps.append(match)
    if ended := ending(match, time_ms):
        steps.append(fold(match, ended))
    return steps


def _draw(match: Match, state: State) -> tuple[str, ...]:
    """Make every draw that is due in `state`, and give their texts."""
    draws: list[str] = []
    dealer = match.dealer()
    with running_game(match.game.name):
        while state.to_move() == CHANCE:
            if len(draws) == MAX_DRAWS_IN_A_ROW:
                raise Refusal(Reason.GAME_FAULT, f"the game {match.game.name!r} draws without end")
            text, action = dealer.next_draw(state)
            draws.append(text)
            state.apply(action)
    return tuple(draws)
