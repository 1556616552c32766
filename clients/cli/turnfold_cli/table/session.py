"""One match at one keyboard, from wherever it stands to its end."""

import sys
import threading
from collections import deque
from collections.abc import Sequence
from contextlib import ExitStack, closing

from turnfold.v1.game_pb2 import GameInfo
from turnfold.v1.match_pb2 import MATCH_STATUS_FINISHED, MatchView
from turnfold.v1.match_service_pb2 import WatchMatchResponse
from turnfold_cli.saved_receipts import SavedReceipt
from turnfold_cli.saved_seats import SavedMatch
from turnfold_cli.table.choosing import Chooser
from turnfold_cli.table.drawing import table_for
from turnfold_cli.table.telling import result, tell
from turnfold_cli.table.terminal import Terminal
from turnfold_client import Client, TurnfoldError

EVENTS_RECALLED = 12
WORKER_PATIENCE_S = 12
OVERTAKEN = ("STALE_SEQ", "MATCH_OVER")


class Session:
    def __init__(
        self,
        client: Client,
        terminal: Terminal,
        games: Sequence[GameInfo],
        match: SavedMatch,
        receipt: SavedReceipt,
        address: str,
        spectator_token: str,
    ) -> None:
        self._client = client
        self._terminal = terminal
        self._match = match
        self._receipt = receipt
        self._address = address
        self._spectator_token = spectator_token
        unlisted = GameInfo(name=match.game, title=match.game)
        self._table = table_for(next((g for g in games if g.name == match.game), unlisted))
        self._seen: dict[int | None, MatchView] = {}
        """The last view that each seat at this keyboard was shown."""
        self._last_moves: list[str] = []
        self._turn_is_new = True

    def play(self) -> None:
        seats = list(self._match.tokens)
        # With several people here, the screen starts with what all of them may see.
        viewer = seats[0] if len(seats) == 1 else None
        self._receipt.set_aside_if_contradicted(
            self._token(next(iter(seats), None)), self._terminal
        )
        while True:
            view = self._follow(viewer)
            self._receipt.keep_latest()
            if view.status == MATCH_STATUS_FINISHED:
                self._draw_board(view)
                self._terminal.show("", result(self._table, view))
                return
            if view.to_move == viewer:
                self._take_decision(view)
            else:
                viewer = self._hand_over(view)

    def _token(self, viewer: int | None) -> str:
        return self._spectator_token if viewer is None else self._match.tokens[viewer]

    def _follow(self, viewer: int | None) -> MatchView:
        """Tell what happens, until somebody at this keyboard must move or the match is over."""
        match_id, token = self._match.match_id, self._token(viewer)
        present = self._client.get_match(match_id, token)
        if viewer in self._seen and self._seen[viewer].hash == present.hash:
            return present
        missed: deque[WatchMatchResponse] = deque(maxlen=EVENTS_RECALLED)
        watch = self._client.watch_match(match_id, token, after=self._seen.get(viewer))
        with closing(watch), ExitStack() as reminders:
            for update in watch:
                reminders.close()
                missed.append(update)
                if update.seq < present.seq:
                    continue
                while missed:
                    self._tell(missed.popleft(), viewer)
                view = self._seen[viewer] = update.view
                if view.HasField("to_move") and view.to_move in self._match.tokens:
                    break
                self._say_who_is_awaited(update)
                if view.HasField("to_move") and (ai := view.seats[view.to_move].ai):
                    note = f"No worker has answered for {ai} yet. Is one running? Ctrl-C leaves."
                    reminder = threading.Timer(WORKER_PATIENCE_S, self._terminal.warn, [note])
                    reminders.callback(reminder.cancel)
                    reminder.start()
        return self._seen[viewer]

    def _tell(self, update: WatchMatchResponse, viewer: int | None) -> None:
        self._terminal.show(*tell(self._table, update.event, update.view))
        if update.event.HasField("moved"):
            if update.event.moved.seat != viewer:
                self._last_moves.append(update.event.moved.move)
                self._turn_is_new = True
            else:
                self._last_moves.clear()

    def _say_who_is_awaited(self, update: WatchMatchResponse) -> None:
        view, event = update.view, update.event
        if any(seat.open for seat in view.seats):
            where = "on this machine" if self._address.startswith("127.") else "anywhere"
            command = f"{sys.argv[0]} play --match {view.match_id} --join --server {self._address}"
            self._terminal.command(f"Waiting for the open seats. To take one, {where}:", command)
        elif view.HasField("to_move") and not (
            event.HasField("moved") and event.moved.seat == view.to_move
        ):
            if not self._match.tokens:
                self._draw_board(view)
                self._last_moves.clear()
            self._terminal.note(f"Waiting for {self._table.label(view, view.to_move).plain}...")

    def _hand_over(self, view: MatchView) -> int:
        """Hide one person's cards before showing the next one's."""
        label = self._table.label(view, view.to_move).plain
        theirs = self._client.get_match(view.match_id, self._token(view.to_move))
        if theirs.state == view.state:
            # Both see the same, so there is nothing to hide and nothing to tell twice.
            self._seen[view.to_move] = view
        else:
            if view.HasField("my_seat"):
                self._terminal.ask(f"Press Enter to hide your cards and hand over to {label}> ")
                self._terminal.wipe()
            self._terminal.ask(f"{label}, press Enter when only you can see the screen> ")
        self._turn_is_new = True
        return view.to_move

    def _take_decision(self, view: MatchView) -> None:
        if self._turn_is_new or self._table.needs_board(view):
            self._draw_board(view)
        else:
            self._draw_hand(view)
        self._turn_is_new = False
        actions = {"board": lambda: self._draw_board(view), "hint": lambda: self._show_hint(view)}
        chooser = Chooser(self._terminal, self._table, view, actions)
        while True:
            try:
                self._client.submit_move(view, chooser.choose(), self._token(view.my_seat))
                self._receipt.keep_latest()
                return
            except TurnfoldError as error:
                if error.reason in OVERTAKEN:
                    self._terminal.warn("the match has moved on, so that move was not played.")
                    return
                if error.reason not in ("ILLEGAL_MOVE", "MALFORMED_REQUEST", "STORE_FULL"):
                    raise
                self._terminal.warn(f"{error}.")

    def _show_hint(self, view: MatchView) -> None:
        if not view.hints:
            self._terminal.warn("this match has no hints. To allow them, start one with --hints.")
            return
        try:
            moves = self._client.analyze(view.match_id, self._token(view.my_seat))
        except TurnfoldError as error:
            self._terminal.warn(f"{error}.")
            return
        self._terminal.show("The AI's choices, best first, with your chance to win:")
        self._terminal.show(*(f"  {rated.chance_to_win:>4.0%}  {rated.move}" for rated in moves))

    def _draw_board(self, view: MatchView) -> None:
        self._terminal.show("", self._table.board(view, self._last_moves))
        self._draw_hand(view)

    def _draw_hand(self, view: MatchView) -> None:
        if view.status != MATCH_STATUS_FINISHED and (hand := self._table.hand(view)):
            self._terminal.show(hand)
