"""The workbench as the page gets it: the table's own messages, in base64, inside JSON."""

from base64 import b64encode
from typing import Any

from google.protobuf.message import Message

from turnfold.v1.event_pb2 import Event, Moved
from turnfold.v1.match_pb2 import MatchView, Seat
from turnfold_ai.search.encoder import as_plain
from turnfold_cli.dev.match import DraftMatch
from turnfold_cli.dev.workbench import Workbench
from turnfold_engine import OVER, CardState
from turnfold_engine.rules.cards.observation import TABLE, uncover
from turnfold_engine.views.event_view import effect_view
from turnfold_engine.views.game_info import game_info
from turnfold_engine.views.match_view import legal_moves
from turnfold_engine.views.packing import pack
from turnfold_service.matches.boards import board_path, installed_boards

MOVES_SENT = 60


def snapshot(bench: Workbench, version: int, seat: int | None, shows_all: bool) -> dict[str, Any]:
    """With no seat, it is that of the person who is to move, or who last moved."""
    shown: dict[str, Any] = {}
    if match := bench.match:
        try:
            shown = _table(match, bench.ai_seats, version, seat, shows_all)
        except Exception as error:
            bench.fail(error)
    return {
        "table": shown or None,
        "version": version,
        "fault": bench.fault,
        "notice": bench.notice,
        "isPaused": bench.is_paused,
        "canRedo": bench.can_redo,
    }


def _table(
    match: DraftMatch, ai_seats: set[int], version: int, seat: int | None, shows_all: bool
) -> dict[str, Any]:
    game, state, to_move = match.game, match.state, match.state.to_move()
    if seat is None or seat >= match.players:
        people = [one for one in range(match.players) if one not in ai_seats]
        latest = [to_move, *(played.seat for played in reversed(match.history)), *people]
        seat = next((one for one in latest if one in people), 0)
    assert seat is not None
    seen: Any = as_plain(game.observe(state, seat))
    if shows_all and isinstance(state, CardState) and TABLE in seen:
        uncover(state, seen)
    view = MatchView(
        game=game.name,
        seq=version,
        my_seat=seat,
        seats=[Seat(ai="hard" * (one in ai_seats)) for one in range(match.players)],
        scores=[int(score) for score in state.scores()],
        options=match.options,
        state=pack(seen),
        legal_moves=legal_moves(game, state) if to_move == seat else [],
    )
    if to_move == OVER:
        view.winners.extend(state.winners())
        view.end_reason = state.end_reason()
    else:
        view.to_move = to_move
        view.movers.append(to_move)
    events = [
        Event(
            moved=Moved(seat=one.seat or 0, move=one.move if shows_all else one.seen_as[seat]),
            effects=map(effect_view, one.effects[seat]),
        )
        for one in match.history[1:][-MOVES_SENT:]
    ]
    info = game_info(game)
    if game.name in installed_boards():
        info.board_path = board_path(game.name)
    return {
        "game": _encoded(info),
        "view": _encoded(view),
        "events": list(map(_encoded, events)),
        "moves": len(match.history) - 1,
    }


def _encoded(message: Message) -> str:
    return b64encode(message.SerializeToString()).decode()
