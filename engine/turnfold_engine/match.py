"""The fold: a match is its seed and its events, and nothing else."""

from collections.abc import Callable, Mapping
from typing import TypeAlias

import msgspec
from msgspec.structs import replace

from turnfold_engine import fairness
from turnfold_engine.events import (
    FORMAT_VERSION,
    Created,
    Ended,
    Event,
    Joined,
    Moved,
    Seat,
    Started,
    canonical_json,
)
from turnfold_engine.game import AnyGame, IllegalMove
from turnfold_engine.refusals import BadEvent, Refusal, running_game
from turnfold_engine.registry import Registry, check_player_count, resolve_options
from turnfold_engine.state import CHANCE, OVER, State

Onlooker: TypeAlias = Callable[[State, int], None]


class Match(msgspec.Struct, frozen=True):
    """A match just after one event. Never changed, its state included, so it is safe to share."""

    game: AnyGame
    created: Created
    seed: bytes
    salt: bytes
    event: Event
    event_json: bytes
    hash: bytes
    seats: tuple[Seat, ...]
    joins: tuple[Joined, ...] = ()
    state: State | None = None
    draw_count: int = 0
    seq_by_request: Mapping[str, int] = {}

    def __repr__(self) -> str:
        # The default would put the seed into any log line or traceback.
        return f"Match({self.id} at {self.seq})"

    @property
    def id(self) -> str:
        return self.created.match_id

    @property
    def seq(self) -> int:
        return self.event.seq

    @property
    def is_over(self) -> bool:
        return isinstance(self.event, Ended)

    @property
    def follows_by_itself(self) -> bool:
        """Whether the last event took no request of its own, but came with the one before."""
        return isinstance(self.event, Started | Ended)

    @property
    def to_move(self) -> int | None:
        if self.state is None or self.is_over:
            return None
        with running_game(self.game.name):
            seat = self.state.to_move()
        return None if seat == OVER else seat


def begin(games: Registry, created: Event, seed: bytes) -> Match:
    """The match after its first event."""
    if not isinstance(created, Created) or created.seq != 1:
        raise BadEvent("the first event must be 'created', with seq 1")
    if created.format != FORMAT_VERSION:
        raise BadEvent(f"log format {created.format} needs a newer release of Turnfold")
    if len(seed) != fairness.SEED_BYTES or fairness.commitment_to(seed) != created.commitment:
        raise BadEvent("the seed does not match its commitment")
    game = games.exactly(created.game, created.rules_version)
    try:
        check_player_count(game, len(created.seats))
        resolve_options(game, created.options)
    except Refusal as refusal:
        raise BadEvent(str(refusal)) from None
    salt, event_json = fairness.salt_of(seed), canonical_json(created)
    first_hash = fairness.event_hash(salt, fairness.HASH_BEFORE_FIRST_EVENT, event_json)
    return Match(game, created, seed, salt, created, event_json, first_hash, created.seats)


def fold(match: Match, event: Event) -> Match:
    """The match after one more event."""
    if match.is_over:
        raise BadEvent("an event follows the end of the match")
    if event.seq != match.seq + 1:
        raise BadEvent(f"expected event {match.seq + 1}, found event {event.seq}")
    changes: dict[str, object] = {}
    if isinstance(event, Joined):
        changes = {"seats": _seats_after(match, event), "joins": (*match.joins, event)}
    elif isinstance(event, Started | Moved):
        state = state_before(match, event)
        play_event(match.game, state, event)
        changes = {"state": state, "draw_count": match.draw_count + len(event.draws)}
        if isinstance(event, Moved) and event.request:
            changes["seq_by_request"] = {**match.seq_by_request, event.request: event.seq}
    elif isinstance(event, Ended):
        if event != ending(match, event.time_ms):
            raise BadEvent("the result is not the one that the moves give")
    else:
        raise BadEvent("only the first event may be 'created'")
    event_json = canonical_json(event)
    new_hash = fairness.event_hash(match.salt, match.hash, event_json)
    return replace(match, event=event, event_json=event_json, hash=new_hash, **changes)


def ending(match: Match, time_ms: int) -> Ended | None:
    """The event that closes the match, if its game is over."""
    state = match.state
    with running_game(match.game.name):
        if state is None or state.to_move() != OVER:
            return None
        scores, winners = tuple(state.scores()), tuple(sorted(state.winners()))
        return Ended(match.seq + 1, time_ms, state.end_reason(), scores, winners, match.seed.hex())


def opening_state(match: Match) -> State:
    with running_game(match.game.name):
        # Resolved again, because the game may have gained an option since the match was created.
        options = resolve_options(match.game, match.created.options)
        state: State = match.game.start(len(match.seats), options)
        return state


def state_before(match: Match, event: Started | Moved) -> State:
    """A private copy of the position on which the event plays."""
    if isinstance(event, Started):
        if match.state is not None or any(seat.is_open for seat in match.seats):
            raise BadEvent("a match starts once, when no seat is open")
        return opening_state(match)
    if match.state is None or match.to_move != event.seat:
        raise BadEvent(f"it is not the turn of seat {event.seat}")
    with running_game(match.game.name):
        return match.state.clone()


def play_event(
    game: AnyGame, state: State, event: Started | Moved, onlooker: Onlooker | None = None
) -> None:
    """Apply the event's move and draws to `state`. The onlooker sees each just before it."""

    def play(action: int) -> None:
        if onlooker:
            onlooker(state, action)
        state.apply(action)

    with running_game(game.name):
        if isinstance(event, Moved):
            play(_recorded_move(game, state, event.move))
        for text in event.draws:
            play(_recorded_draw(game, state, text))
        if state.to_move() == CHANCE:
            raise BadEvent("a draw is missing")


def _recorded_move(game: AnyGame, state: State, text: str) -> int:
    try:
        action = game.parse_move(state, text)
    except IllegalMove as error:
        raise BadEvent(f"the move {text!r} is illegal: {error}") from None
    if game.action_text(state, action) != text:
        raise BadEvent(f"the move {text!r} is not in its canonical form")
    return action


def _recorded_draw(game: AnyGame, state: State, text: str) -> int:
    if state.to_move() == CHANCE:
        for action in set(state.legal_actions()):
            if game.action_text(state, action) == text:
                return action
    raise BadEvent(f"{text!r} cannot be drawn here")


def _seats_after(match: Match, event: Joined) -> tuple[Seat, ...]:
    if event.seat >= len(match.seats) or not match.seats[event.seat].is_open:
        raise BadEvent(f"seat {event.seat} is not open")
    taken = Seat(name=event.name, token_hash=event.token_hash)
    return (*match.seats[: event.seat], taken, *match.seats[event.seat + 1 :])
