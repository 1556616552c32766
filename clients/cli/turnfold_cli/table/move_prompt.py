"""One decision of a person at this keyboard: a move, an undo or a resignation."""

from collections.abc import Callable
from functools import partial

from turnfold.v1.match_pb2 import MatchView
from turnfold_cli.table.asides import Asides
from turnfold_cli.table.chooser import Chooser
from turnfold_cli.table.live_prompt import LivePrompt, Table
from turnfold_cli.table.terminal import MovedOn
from turnfold_client import TurnfoldError

OVERTAKEN = ("STALE_SEQ", "MATCH_OVER", "MATCH_PAUSED", "NOT_YOUR_TURN")
WORTH_ANOTHER_TRY = ("ILLEGAL_MOVE", "MALFORMED_REQUEST", "NOTHING_TO_UNDO", "STORE_FULL")


class MovePrompt:
    """Asks for one move and sends it, while watching for the match to move on."""

    def __init__(self, table: Table, view: MatchView, token: str) -> None:
        self._table = table
        self._client = table.client
        self._terminal = table.terminal
        self._view = view
        self._token = token

    def take(self, draw_board: Callable[[], None]) -> None:
        """Return once the match has moved on, by this person's doing or another's."""
        view, renderer = self._view, self._table.renderer
        label = renderer.label(view, view.my_seat).plain
        prompt = partial(LivePrompt(self._table, view, self._token).text, label)
        asides = Asides(self._table, view, self._token)
        actions: dict[str, Callable[[str], None]] = {
            "board": lambda _: draw_board(),
            "hint": lambda _: self._show_hint(),
            "undo": lambda _: self._undo(),
            "resign": lambda _: self._resign(),
            "offer": asides.offer,
            "accept": lambda _: asides.answer(accept=True),
            "decline": lambda _: asides.answer(accept=False),
            "say": lambda _: asides.say(),
            "mute": lambda _: asides.mute(),
        }
        if view.my_seat in view.offer.awaited:
            self._terminal.note("Type accept or decline. A move declines it too.")
        chooser = Chooser(self._terminal, renderer, view, actions)
        while True:
            try:
                self._client.submit_move(self._view, chooser.choose(prompt), self._token)
                return
            except MovedOn:
                return
            except TurnfoldError as error:
                if error.reason in OVERTAKEN:
                    self._terminal.warn("the match has moved on, so that was not played.")
                    return
                if error.reason not in WORTH_ANOTHER_TRY:
                    raise
                self._terminal.warn(f"{error}.")

    def _undo(self) -> None:
        self._client.undo_move(self._view, self._token)
        raise MovedOn

    def _resign(self) -> None:
        if self._terminal.ask("Give up this match? Type yes to resign> ") in ("y", "yes"):
            self._client.resign_match(self._view.match_id, self._token)
            raise MovedOn

    def _show_hint(self) -> None:
        if not self._view.hints:
            self._terminal.warn("this match has no hints. To allow them, start one with --hints.")
            return
        try:
            moves = self._client.analyze(self._view.match_id, self._token)
        except TurnfoldError as error:
            self._terminal.warn(f"{error}.")
            return
        self._terminal.show("The AI's choices, best first, with your chance to win:")
        self._terminal.show(*(f"  {rated.chance_to_win:>4.0%}  {rated.move}" for rated in moves))
