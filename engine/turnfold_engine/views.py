"""Builds all that a client receives, from what its seat may know. A viewer of None spectates."""

from collections.abc import Iterable

from turnfold.v1 import event_pb2, game_pb2, match_pb2
from turnfold_engine.events import Created, Ended, Joined, Moved, Seat, Started
from turnfold_engine.game import AnyGame, Effect
from turnfold_engine.match import Match, play_event, state_before
from turnfold_engine.packing import pack
from turnfold_engine.refusals import running_game
from turnfold_engine.state import CHANCE, State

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


def match_view(match: Match, viewer: int | None) -> match_pb2.MatchView:
    game, state, to_move = match.game, match.state, match.to_move
    view = match_pb2.MatchView(
        match_id=match.id,
        game=game.name,
        rules_version=game.rules_version,
        options=match.created.options,
        hints=match.created.hints,
        private=match.created.private,
        commitment=match.created.commitment,
        seq=match.seq,
        hash=match.hash.hex(),
        status=match_pb2.MATCH_STATUS_OPEN if state is None else match_pb2.MATCH_STATUS_PLAYING,
        seats=_seats(match.seats),
        my_seat=viewer,
        to_move=to_move,
    )
    if state is not None:
        with running_game(game.name):
            view.scores.extend(state.scores())
            view.state.CopyFrom(pack(game.observe(state, viewer)))
            if viewer is not None and viewer == to_move:
                view.legal_moves.extend(legal_moves(game, state))
    if isinstance(match.event, Ended):
        view.status = match_pb2.MATCH_STATUS_FINISHED
        view.winners.extend(match.event.winners)
        view.end_reason = match.event.reason
    return view


def legal_moves(game: AnyGame, state: State) -> list[str]:
    return [game.action_text(state, action) for action in state.legal_actions()]


def event_view(before: Match | None, after: Match, viewer: int | None) -> event_pb2.Event:
    """The event that leads from `before` to `after`. Nothing comes before the first."""
    event = after.event
    told = event_pb2.Event(time_ms=event.time_ms)
    if isinstance(event, Created):
        told.created.seats.extend(_seats(event.seats))
        told.created.commitment = event.commitment
    elif isinstance(event, Joined):
        entropy = bytes.fromhex(event.entropy)
        told.joined.CopyFrom(event_pb2.Joined(seat=event.seat, name=event.name, entropy=entropy))
    elif isinstance(event, Ended):
        told.ended.CopyFrom(
            event_pb2.Ended(
                reason=event.reason, scores=event.scores, winners=event.winners, seed=event.seed
            )
        )
    else:
        assert before is not None
        _tell_play(told, before, event, viewer)
    return told


def _tell_play(
    told: event_pb2.Event, before: Match, event: Started | Moved, viewer: int | None
) -> None:
    game = before.game
    if isinstance(event, Moved):
        told.moved.CopyFrom(event_pb2.Moved(seat=event.seat, by=CHOOSERS[event.by]))
    else:
        told.started.SetInParent()

    def tell(state: State, action: int) -> None:
        if state.to_move() != CHANCE:
            told.moved.move = game.move_seen_by(state, action, viewer)
        told.effects.extend(map(effect_view, game.effects(state, action, viewer)))

    play_event(game, state_before(before, event), event, onlooker=tell)


def effect_view(effect: Effect) -> event_pb2.Effect:
    detail = None if effect.detail is None else pack(effect.detail)
    return event_pb2.Effect(seat=effect.seat, text=effect.text, points=effect.points, detail=detail)


def _seats(seats: Iterable[Seat]) -> list[match_pb2.Seat]:
    return [match_pb2.Seat(name=seat.name, ai=seat.ai, open=seat.is_open) for seat in seats]
