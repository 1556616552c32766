"""What a seat saw before the sealed or face-down moves that it must now answer."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from turnfold.v1.worker_service_pb2 import EarlierView
from turnfold_engine.match.events import ASIDES, Moved, Resumed
from turnfold_engine.match.match import Match
from turnfold_engine.rules.game import AnyGame, Game
from turnfold_engine.rules.guard import running_game
from turnfold_engine.views.packing import pack


def events_to_look_back(match: Match) -> int:
    """Return how many events before this one `earlier_views` can use."""
    hides_moves = type(match.game).move_seen_by is not Game.move_seen_by
    if not hides_moves or match.round is not None:
        return 0
    # An offer between the moves takes an event from each seat, and two more if it is a pause.
    between = len(match.seats) + 2 if match.before_asides else 0
    return min(len(match.seats) + between, match.seq) - 1


def earlier_views(latest: Sequence[Match], seat: int) -> list[EarlierView]:
    """Return the views for the last of these consecutive matches."""
    match, views = latest[-1], list[EarlierView]()
    with running_game(match.game.name):
        if match.round is not None:
            return [opening_view(match.game, match.state, seat)]
        for before, after in pairwise(latest):
            if isinstance(after.event, Moved) and not after.event.sealed:
                views = views_after(views, match.game, before.state, after.actions[0], seat)
            elif not (after.paused_until_ms or isinstance(after.event, (*ASIDES, Resumed))):
                views = []
    return views


def opening_view(game: AnyGame, opening: Any, seat: int) -> EarlierView:
    return EarlierView(state=pack(game.observe(opening, seat)))


def views_after(
    views: Sequence[EarlierView], game: AnyGame, state: Any, action: int, seat: int
) -> list[EarlierView]:
    """Add a move that is about to be applied. One that the seat is told in full ends the run."""
    if (told := game.move_seen_by(state, action, seat)) == game.action_text(state, action):
        return []
    view = EarlierView(state=pack(game.observe(state, seat)), move=told)
    return [*views, view][1 - len(state.scores()) :]
