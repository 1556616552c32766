"""A match as it stands, as one viewer sees it."""

from collections.abc import Iterable, Sequence, Set

from turnfold.v1 import match_pb2
from turnfold_engine.match.events import (
    Created,
    Ended,
    Seat,
)
from turnfold_engine.match.match import Match
from turnfold_engine.match.people import NOBODY, People
from turnfold_engine.rules.errors import running_game
from turnfold_engine.rules.game import AnyGame
from turnfold_engine.rules.state import State
from turnfold_engine.views.packing import pack


def match_view(
    match: Match, viewer: int | None, *, people: People = NOBODY, is_worker: bool = False
) -> match_pb2.MatchView:
    encoded = shared_part(match, people) + own_part(match, viewer, is_worker=is_worker)
    return match_pb2.MatchView.FromString(encoded)


def shared_part(match: Match, people: People = NOBODY, *, with_ids: bool = False) -> bytes:
    """The fields of a MatchView that do not depend on the viewer's seat, encoded."""
    created, event = match.created, match.event
    view = match_pb2.MatchView(
        match_id=created.match_id,
        game=created.game,
        rules_version=created.rules_version,
        options=created.options or None,
        hints=created.hints,
        private=created.private,
        commitment=created.commitment,
        clock=_clock(created),
        rematch_of=created.rematch_of,
        fixed_deal=created.fixed_deal,
        seats=seat_views(match.seats, match.left, match.forfeited),
        seq=event.seq,
        hash=match.hash.hex(),
        status=status_of(match),
        to_move=match.to_move,
    )
    if match.pseudonyms:
        disclose(view.seats, people, with_ids=with_ids)
    if match.state is not None:
        with running_game(match.game.name):
            view.scores.extend(match.state.scores())
        if created.clock:
            view.deadline_ms = match.deadline_ms
    if isinstance(event, Ended):
        view.winners.extend(event.winners)
        view.end_reason = event.reason
    return view.SerializeToString()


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
    """With pseudonyms only, so that it can be stored."""
    summary = match_pb2.MatchSummary(
        match_id=match.id,
        game=match.game.name,
        status=status_of(match),
        seats=seat_views(match.seats, match.left, match.forfeited),
        created_ms=match.created.time_ms,
        private=match.created.private,
        clock=_clock(match.created),
        seq=match.seq,
        to_move=match.to_move,
        deadline_ms=match.deadline_ms,
    )
    if isinstance(end := match.event, Ended):
        summary.scores.extend(end.scores)
        summary.winners.extend(end.winners)
        summary.end_reason, summary.ended_ms = end.reason, end.time_ms
    return summary


def encoded_summary(match: Match, *, with_names: bool) -> bytes:
    summary = match_summary(match)
    for seat in () if with_names else summary.seats:
        seat.name = ""
    return summary.SerializeToString()


def status_of(match: Match) -> match_pb2.MatchStatus.ValueType:
    if isinstance(match.event, Ended):
        return match_pb2.MATCH_STATUS_FINISHED
    return match_pb2.MATCH_STATUS_OPEN if match.state is None else match_pb2.MATCH_STATUS_PLAYING


def legal_moves(game: AnyGame, state: State) -> list[str]:
    return [game.action_text(state, action) for action in state.legal_actions()]


def _clock(created: Created) -> match_pb2.Clock | None:
    clock = created.clock
    return match_pb2.Clock(turn_s=clock.turn_s, hand_to_ai=clock.hand_to_ai) if clock else None


def seat_views(
    seats: Sequence[Seat], left: Set[int] = frozenset(), forfeited: Set[int] = frozenset()
) -> list[match_pb2.Seat]:
    return [
        match_pb2.Seat(
            name=seat.name,
            ai=seat.ai,
            open=seat.is_open,
            reserved=seat.is_reserved,
            left=number in left,
            forfeited=number in forfeited,
            pseudonym=seat.pseudonym,
        )
        for number, seat in enumerate(seats)
    ]


def disclose(seats: Iterable[match_pb2.Seat], people: People, *, with_ids: bool) -> None:
    """Put each player's name, and perhaps their ID, beside their pseudonym."""
    for seat in seats:
        if person := people.by_pseudonym.get(seat.pseudonym):
            seat.name = person.name or seat.name
            if with_ids:
                seat.player_id = person.player_id
