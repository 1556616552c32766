"""The fold: a match is its seed and its events, and nothing else."""

from collections.abc import Callable, Mapping
from typing import TypeAlias

import msgspec
from msgspec.structs import replace

from turnfold_engine import fairness
from turnfold_engine.dealing import Dealer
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
from turnfold_engine.refusals import BadEvent, Reason, Refusal, running_game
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
    draw_key: bytes
    joins: tuple[Joined, ...] = ()
    state: State | None = None
    draw_count: int = 0
    seq_by_request: Mapping[str, int] = {}

    def __repr__(self) -> str:
        # The default would put the seed into any log line or traceback.
        return f"Match({self.id} at {self.seq})"

    def dealer(self) -> Dealer:
        """For the draws of the next event."""
        return Dealer(self.game, self.draw_key, self.draw_count)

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
        raise BadEvent(f"expected the match's creation as event 1, found event {created.seq}")
    if created.format != FORMAT_VERSION:
        message = f"this release reads log format {FORMAT_VERSION}, not {created.format}; upgrade"
        raise Refusal(Reason.GAME_UNAVAILABLE, message)
    if len(seed) != fairness.SEED_BYTES or fairness.commitment_to(seed) != created.commitment:
        raise BadEvent("the seed does not match its commitment")
    if created.private != bool(created.invitation_hash):
        raise BadEvent("a match is private if, and only if, it has an invitation")
    game = games.exactly(created.game, created.rules_version)
    try:
        check_player_count(game, len(created.seats))
        resolve_options(game, created.options)
    except Refusal as refusal:
        raise BadEvent(str(refusal)) from None
    salt, event_json = fairness.salt_of(seed), canonical_json(created)
    first_hash = fairness.event_hash(salt, fairness.HASH_BEFORE_FIRST_EVENT, event_json)
    key = fairness.draw_key(seed, [])
    return Match(game, created, seed, salt, created, event_json, first_hash, created.seats, key)


def fold(match: Match, event: Event, *, checks_draws: bool = False) -> Match:
    """The match after one more event. Any possible draw is taken, unless it checks them."""
    if match.is_over:
        raise BadEvent("an event follows the end of the match")
    if event.seq != match.seq + 1:
        raise BadEvent(f"expected event {match.seq + 1}, found event {event.seq}")
    if event.time_ms < match.event.time_ms:
        raise BadEvent(f"expected a time of {match.event.time_ms} or later, found {event.time_ms}")
    changes: dict[str, object] = {}
    if isinstance(event, Joined):
        joins = (*match.joins, event)
        key = fairness.draw_key(match.seed, [bytes.fromhex(joined.entropy) for joined in joins])
        changes = {"seats": _seats_after(match, event), "joins": joins, "draw_key": key}
    elif isinstance(event, (Moved, Started)):
        state = state_before(match, event)
        play_event(match.game, state, event, dealer=match.dealer() if checks_draws else None)
        changes = {"state": state, "draw_count": match.draw_count + len(event.draws)}
        if isinstance(event, Moved) and event.request:
            changes["seq_by_request"] = {**match.seq_by_request, event.request: event.seq}
    elif isinstance(event, Ended):
        if event != (due := ending(match, event.time_ms)):
            raise BadEvent(f"expected {_result(due) if due else 'a move'}, found {_result(event)}")
    else:
        raise BadEvent("only the first event may be 'created'")
    event_json = canonical_json(event)
    new_hash = fairness.event_hash(match.salt, match.hash, event_json)
    return replace(match, event=event, event_json=event_json, hash=new_hash, **changes)


def is_start_due(match: Match) -> bool:
    return match.state is None and not any(seat.is_open for seat in match.seats)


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
        if not is_start_due(match):
            raise BadEvent("a match starts once, when no seat is open")
        return opening_state(match)
    if match.state is None or match.to_move != event.seat:
        due = "no move" if match.to_move is None else f"a move by seat {match.to_move}"
        raise BadEvent(f"expected {due}, found one by seat {event.seat}")
    if (event.by == "person") == bool(match.seats[event.seat].ai):
        holder = "an AI's" if match.seats[event.seat].ai else "a person's"
        raise BadEvent(f"seat {event.seat} is {holder}, but its move is marked {event.by!r}")
    with running_game(match.game.name):
        return match.state.clone()


def play_event(
    game: AnyGame,
    state: State,
    event: Started | Moved,
    *,
    onlooker: Onlooker | None = None,
    dealer: Dealer | None = None,
) -> None:
    """Apply the event's move and draws to `state`. The onlooker sees each just before it."""
    with running_game(game.name):
        if isinstance(event, Moved):
            action = _recorded_move(game, state, event.move)
            if onlooker:
                onlooker(state, action)
            state.apply(action)
        for text in event.draws:
            action = _recorded_draw(game, state, text, dealer)
            if onlooker:
                onlooker(state, action)
            state.apply(action)
        if state.to_move() == CHANCE:
            raise BadEvent("a draw is missing")


def _recorded_move(game: AnyGame, state: State, text: str) -> int:
    try:
        action = game.parse_move(state, text)
    except IllegalMove as error:
        raise BadEvent(f"expected a legal move, found {text!r}: {error}") from None
    if game.action_text(state, action) != text:
        raise BadEvent(f"the move {text!r} is not in its canonical form")
    return action


def _recorded_draw(game: AnyGame, state: State, text: str, dealer: Dealer | None) -> int:
    if state.to_move() == CHANCE and dealer:
        due, action = dealer.next_draw(state)
        if due != text:
            raise BadEvent(f"expected the draw {due!r}, which the seed gives, found {text!r}")
        return action
    if state.to_move() == CHANCE:
        for action in set(state.legal_actions()):
            if game.action_text(state, action) == text:
                return action
    raise BadEvent(f"{text!r} cannot be drawn here")


def _result(ended: Ended) -> str:
    return f"the end {ended.reason!r}, scores {list(ended.scores)}, winners {list(ended.winners)}"


def _seats_after(match: Match, event: Joined) -> tuple[Seat, ...]:
    if event.seat >= len(match.seats) or not match.seats[event.seat].is_open:
        raise BadEvent(f"seat {event.seat} is not open")
    taken = Seat(name=event.name, token_hash=event.token_hash)
    return (*match.seats[: event.seat], taken, *match.seats[event.seat + 1 :])
