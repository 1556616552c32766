"""Builds all that a client receives, from what its seat may know. A viewer of None spectates."""

from collections.abc import Sequence, Set

from turnfold.v1 import event_pb2, game_pb2, match_pb2
from turnfold_engine.events import (
    Created,
    Ended,
    Joined,
    Moved,
    Reissued,
    Resigned,
    Seat,
    Started,
    Stopped,
    TimedOut,
    Undone,
)
from turnfold_engine.folding import state_before
from turnfold_engine.game import AnyGame, Effect
from turnfold_engine.match import Match
from turnfold_engine.packing import pack
from turnfold_engine.refusals import running_game
from turnfold_engine.state import State

CHOOSERS = {
    "person": event_pb2.CHOOSER_PERSON,
    "ai": event_pb2.CHOOSER_AI,
    "fallback": event_pb2.CHOOSER_FALLBACK,
}


def game_info(game: AnyGame) -> game_pb2.GameInfo:
    with running_game(game.name):
        components = game.components()
        return game_pb2.GameInfo(
            name=game.name,
            title=game.title,
            min_players=game.min_players,
            max_players=game.max_players,
            rules_version=game.rules_version,
            rules=game.rules,
            options=[
                game_pb2.GameOption(
                    name=option.name,
                    description=option.description,
                    choices=option.choices,
                    default_choice=option.default,
                )
                for option in game.options
            ],
            components=None if components is None else pack(components),
            grammar=[
                game_pb2.Verb(name=verb.name, words=verb.words, description=verb.description)
                for verb in game.grammar
            ],
        )


def match_view(match: Match, viewer: int | None, *, is_worker: bool = False) -> match_pb2.MatchView:
    encoded = shared_part(match) + own_part(match, viewer, is_worker=is_worker)
    return match_pb2.MatchView.FromString(encoded)


def shared_part(match: Match) -> bytes:
    """The fields of a MatchView that are the same for every viewer, encoded."""
    event, seating = match.event, match.seating
    if not seating.encoded:
        seating.encoded = _standing_part(match)
    view = match_pb2.MatchView(
        seq=event.seq, hash=match.hash.hex(), status=status_of(match), to_move=match.to_move
    )
    if match.state is not None:
        with running_game(match.game.name):
            view.scores.extend(match.state.scores())
        if match.created.clock:
            view.deadline_ms = match.deadline_ms
    if isinstance(event, Ended):
        view.winners.extend(event.winners)
        view.end_reason = event.reason
    return seating.encoded + view.SerializeToString()


def own_part(match: Match, viewer: int | None, *, is_worker: bool = False) -> bytes:
    """The rest of one viewer's MatchView, encoded."""
    game, state, view = match.game, match.state, match_pb2.MatchView(my_seat=viewer)
    if state is not None:
        with running_game(game.name):
            pack(game.observe(state, viewer), into=view.state)
            is_to_move = viewer is not None and viewer == match.to_move
            if is_to_move and (is_worker or viewer not in match.left):
                view.legal_moves.extend(legal_moves(game, state))
                if match.can_undo:
                    view.can_undo = True
    return view.SerializeToString()


def match_summary(match: Match) -> match_pb2.MatchSummary:
    summary = match_pb2.MatchSummary(
        match_id=match.id,
        game=match.game.name,
        status=status_of(match),
        seats=_seats(match.seats, match.left, match.forfeited),
        created_ms=match.created.time_ms,
        private=match.created.private,
        clock=_clock(match.created),
    )
    if isinstance(end := match.event, Ended):
        summary.scores.extend(end.scores)
        summary.winners.extend(end.winners)
        summary.end_reason = end.reason
    return summary


def status_of(match: Match) -> match_pb2.MatchStatus.ValueType:
    if isinstance(match.event, Ended):
        return match_pb2.MATCH_STATUS_FINISHED
    return match_pb2.MATCH_STATUS_OPEN if match.state is None else match_pb2.MATCH_STATUS_PLAYING


def legal_moves(game: AnyGame, state: State) -> list[str]:
    return [game.action_text(state, action) for action in state.legal_actions()]


def event_view(before: Match | None, after: Match, viewer: int | None) -> event_pb2.Event:
    """The event that leads from `before` to `after`. Nothing comes before the first."""
    told = event_pb2.Event()
    fill_event_view(told, before, after, viewer)
    return told


def fill_event_view(
    told: event_pb2.Event, before: Match | None, after: Match, viewer: int | None
) -> None:
    event = after.event
    told.time_ms = event.time_ms
    match event:
        case Moved() | Started():
            assert before is not None
            _tell_play(told, before, event, after.actions, viewer)
        case Created():
            told.created.seats.extend(_seats(event.seats))
            told.created.commitment = event.commitment
        case Joined():
            told.joined.seat, told.joined.name = event.seat, event.name
            told.joined.entropy = bytes.fromhex(event.entropy)
        case Undone():
            told.undone.seat, told.undone.move_seq = event.seat, event.move_seq
        case Resigned():
            told.resigned.seat = event.seat
        case TimedOut():
            told.timed_out.seat = event.seat
        case Stopped():
            told.stopped.cause = event.cause
        case Reissued():
            told.reissued.seat = event.seat
        case Ended():
            told.ended.reason, told.ended.seed = event.reason, event.seed
            told.ended.scores.extend(event.scores)
            told.ended.winners.extend(event.winners)


def _tell_play(
    told: event_pb2.Event,
    before: Match,
    event: Started | Moved,
    actions: Sequence[int],
    viewer: int | None,
) -> None:
    game, state = before.game, before.state
    # A lone move is only described, and so needs no copy to be played on.
    if state is None or len(actions) > 1:
        state = state_before(before, event)
    with running_game(game.name):
        if isinstance(event, Moved):
            moved = told.moved
            moved.seat, moved.by = event.seat, CHOOSERS[event.by]
            moved.move = game.move_seen_by(state, actions[0], viewer)
        else:
            told.started.SetInParent()
        for index, action in enumerate(actions):
            if index:
                state.apply(actions[index - 1])
            if effects := game.effects(state, action, viewer):
                told.effects.extend(map(effect_view, effects))


def effect_view(effect: Effect) -> event_pb2.Effect:
    detail = None if effect.detail is None else pack(effect.detail)
    return event_pb2.Effect(seat=effect.seat, text=effect.text, points=effect.points, detail=detail)


def _standing_part(match: Match) -> bytes:
    """The fields that no move changes."""
    created = match.created
    return match_pb2.MatchView(
        match_id=created.match_id,
        game=created.game,
        rules_version=created.rules_version,
        options=created.options,
        hints=created.hints,
        private=created.private,
        commitment=created.commitment,
        clock=_clock(created),
        rematch_of=created.rematch_of,
        fixed_deal=created.fixed_deal,
        seats=_seats(match.seats, match.left, match.forfeited),
    ).SerializeToString()


def _clock(created: Created) -> match_pb2.Clock | None:
    clock = created.clock
    return match_pb2.Clock(turn_s=clock.turn_s, hand_to_ai=clock.hand_to_ai) if clock else None


def _seats(
    seats: Sequence[Seat], left: Set[int] = frozenset(), forfeited: Set[int] = frozenset()
) -> list[match_pb2.Seat]:
    return [
        match_pb2.Seat(
            name=seat.name,
            ai=seat.ai,
            open=seat.is_open,
            reserved=bool(seat.reserved_hash),
            left=number in left,
            forfeited=number in forfeited,
        )
        for number, seat in enumerate(seats)
    ]
