"""A match as it stands, as one viewer sees it."""

from collections.abc import Iterable
from operator import index
from typing import Any, Final

from turnfold.v1 import event_pb2, match_pb2
from turnfold_engine.match.clocks import deadline_of
from turnfold_engine.match.events import ASIDES, Ended
from turnfold_engine.match.match import Match
from turnfold_engine.match.people import NOBODY, People
from turnfold_engine.rules.game import AnyGame, AnyState
from turnfold_engine.rules.guard import running_game
from turnfold_engine.views.component_view import encoded_components
from turnfold_engine.views.interruption_view import (
    add_allowed_offers,
    add_offer,
    add_own_offers,
    write_ruling,
)
from turnfold_engine.views.wire import pack_into

# A stored summary has a seat's alias, after this, in place of a pseudonym. `disclose` takes it out.
ALIAS_MARK: Final = "alias:"

# These are read once, because each look-up in a generated module is slow.
OPEN: Final = match_pb2.MATCH_STATUS_OPEN
PLAYING: Final = match_pb2.MATCH_STATUS_PLAYING
FINISHED: Final = match_pb2.MATCH_STATUS_FINISHED


def match_view(
    match: Match, viewer: int | None, *, people: People = NOBODY, is_worker: bool = False
) -> match_pb2.MatchView:
    encoded = shared_part(match, people) + own_part(match, viewer, is_worker=is_worker)
    return match_pb2.MatchView.FromString(encoded)


def shared_part(match: Match, people: People = NOBODY, *, with_ids: bool = False) -> bytes:
    """Encode the fields of a MatchView that do not depend on the viewer's seat."""
    created, event = match.created, match.event
    view = match_pb2.MatchView(
        match_id=created.match_id,
        game=created.game,
        seq=event.seq,
        hash=match.hash.hex(),
        status=status_of(match),
        to_move=match.to_move,
        rules_version=created.rules_version,
        private=created.private,
        commitment=created.commitment,
        hints=created.hints,
        rematch_of=created.rematch_of,
        fixed_deal=created.fixed_deal,
        seed_exposed=match.exposed_at > 0,
        movers=match.movers,
    )
    for name, choice in created.options.items():
        view.options[name] = choice
    add_seats(view, match, people, with_ids=with_ids)
    _add_waits(view, match)
    if created.offers:
        add_allowed_offers(view, match)
    if created.matchmade:
        view.matchmade = True
    if isinstance(event, ASIDES):
        view.position_seq = match.position.seq
    if match.state is not None:
        state: AnyState = match.state
        with running_game(created.game):
            # A game may score with booleans, which protobuf does not take for numbers.
            scores: Iterable[Any] = state.scores()
            view.scores.extend([index(score) for score in scores])
    if isinstance(event, Ended):
        view.winners.extend(event.winners)
        view.end_reason = event.reason
    if match.round is not None:
        view.round_seq = match.round.seq
    if created.component_set:
        return view.SerializeToString() + encoded_components(match.game, created.component_set)
    return view.SerializeToString()


def own_part(match: Match, viewer: int | None, *, is_worker: bool = False) -> bytes:
    """Encode the rest of one viewer's MatchView."""
    game, state, view = match.game, match.state, match_pb2.MatchView(my_seat=viewer)
    if state is not None:
        is_to_move = viewer is not None and viewer in match.movers
        may_move = is_to_move and (is_worker or viewer not in match.left)
        with running_game(game.name):
            if match.round is not None and viewer is not None:
                view.sealed_move = match.round.move_of(viewer) or ""
                if is_to_move:
                    # A field that is sent again replaces the shared part's.
                    view.to_move = viewer
                    view.deadline_ms = deadline_of(match, viewer)
                    state = match.position_of(viewer)
            if may_move:
                view.legal_moves.extend(legal_moves(game, state))
            pack_into(view.state, game.observe(state, viewer))
        if may_move and match.can_undo:
            view.can_undo = True
        if viewer is not None and match.to_move is not None:
            if viewer in match.left:
                view.can_reclaim = match.reclaims_left(viewer) > 0
            elif match.created.offers:
                add_own_offers(view, match, viewer)
    return view.SerializeToString()


def encoded_summary(match: Match, *, with_names: bool) -> bytes:
    """Encode a MatchSummary with only pseudonyms and aliases, so that it can be stored."""
    created, event = match.created, match.event
    summary = match_pb2.MatchSummary(
        match_id=created.match_id,
        game=created.game,
        status=status_of(match),
        created_ms=created.time_ms,
        private=created.private,
        seq=event.seq,
        to_move=match.to_move,
        movers=match.movers,
        component_set=created.component_set,
        rules_version=created.rules_version,
        seed_exposed=match.exposed_at > 0,
    )
    add_seats(summary, match, NOBODY, with_names=with_names, is_stored=True)
    _add_waits(summary, match)
    if isinstance(event, Ended):
        summary.scores.extend(event.scores)
        summary.winners.extend(event.winners)
        summary.end_reason = event.reason
        summary.ended_ms = event.time_ms
    return summary.SerializeToString()


def status_of(match: Match) -> match_pb2.MatchStatus.ValueType:
    if isinstance(match.event, Ended):
        return FINISHED
    return OPEN if match.state is None else PLAYING


def legal_moves(game: AnyGame, state: AnyState) -> list[str]:
    text_of = game.action_text
    return [text_of(state, action) for action in state.legal_actions()]


def add_seats(
    message: match_pb2.MatchView | match_pb2.MatchSummary | event_pb2.Created,
    match: Match,
    people: People,
    *,
    with_names: bool = True,
    with_ids: bool = False,
    is_stored: bool = False,
) -> None:
    """Add each seat. One whose player is among `people` has their name, and perhaps their ID."""
    left, forfeited, clock = match.left, match.forfeited, match.created.clock
    for number, seat in enumerate(match.seats):
        view, person = message.seats.add(), people.by_pseudonym.get(seat.pseudonym)
        if with_names:
            named = people.by_alias.get(seat.alias) if seat.alias else person
            view.name = named.name if named and named.name else seat.name
        if seat.ai:
            view.ai = seat.ai
        if seat.is_open:
            view.open, view.reserved = True, seat.is_reserved
        if number in (match.declined if seat.is_open else left):
            view.left = True
        if number in forfeited:
            view.forfeited = True
        if match.stand_in_moves:
            view.stand_in_moves = match.stand_in_moves[number]
        if clock is not None and clock.hand_to_ai:
            view.reclaims_left = match.reclaims_left(number)
        if person and with_ids:
            view.player_id = person.player_id
        view.pseudonym = ALIAS_MARK + seat.alias if is_stored and seat.alias else seat.pseudonym


def disclose(seats: Iterable[match_pb2.Seat], people: People, *, with_ids: bool) -> None:
    """Put each name into a stored summary's seats, and perhaps each player's ID."""
    for seat in seats:
        if seat.pseudonym.startswith(ALIAS_MARK):
            seat.name = people.name_of(seat.pseudonym.removeprefix(ALIAS_MARK), seat.name)
            seat.pseudonym = ""
        elif person := people.by_pseudonym.get(seat.pseudonym):
            seat.name = person.name or seat.name
            if with_ids:
                seat.player_id = person.player_id


def _add_waits(view: match_pb2.MatchView | match_pb2.MatchSummary, match: Match) -> None:
    """Add the clocks, and whatever else the match waits for or was ended by."""
    created, clocks = match.created, match.clocks
    if (clock := created.clock) is not None:
        rules = view.clock
        rules.turn_s, rules.hand_to_ai = clock.turn_s, clock.hand_to_ai
        rules.bank_s, rules.increment_s = clock.bank_s, clock.increment_s
    if clocks is not None:
        view.remaining_ms.extend(clocks.banks_ms)
        if clocks.deadline_ms:
            view.deadline_ms, view.running_since_ms = clocks.deadline_ms, match.running_since_ms
    if created.offers:
        add_offer(view, match)
    if created.start_by_s:
        view.start_by_ms = match.start_by_ms
    if match.ruling is not None:
        write_ruling(view.ruling, match.ruling)
