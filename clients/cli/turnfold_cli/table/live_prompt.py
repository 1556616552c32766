"""The text of a question that stands only while the match stays as it is."""

import threading
import time
from contextlib import closing, suppress
from typing import NamedTuple

from turnfold.v1.match_pb2 import MatchView
from turnfold_cli.table.clock import ServiceClock
from turnfold_cli.table.company import Company
from turnfold_cli.table.renderer import Renderer
from turnfold_cli.table.terminal import MovedOn, Terminal
from turnfold_client import Client, TurnfoldError

NEWS_SHOWN_S = 8


class Table(NamedTuple):
    """What every question about one match works with."""

    client: Client
    terminal: Terminal
    renderer: Renderer
    clock: ServiceClock
    company: Company


class LivePrompt:
    """Watches the match while a question is open, and keeps its clocks and news in the prompt."""

    def __init__(self, table: Table, view: MatchView, token: str) -> None:
        self._table = table
        self._view = view
        self._has_moved_on = threading.Event()
        self._news, self._news_until = "", 0.0
        threading.Thread(target=self._watch_for_an_event, args=[token], daemon=True).start()

    def text(self, question: str) -> str:
        """Return the prompt as it now stands, or raise MovedOn."""
        if self._has_moved_on.is_set():
            raise MovedOn
        news = f"({self._news}) " if time.monotonic() < self._news_until else ""
        clocks = self._clocks()
        return f"{news}[{clocks}] {question}> " if clocks else f"{news}{question}> "

    def _clocks(self) -> str:
        view, clock = self._view, self._table.clock
        if view.paused_until_ms:
            return f"paused for {clock.time_until(view.paused_until_ms)}"
        own = clock.time_left(view) if view.legal_moves else ""
        banks = [
            f"{self._table.renderer.mark(seat)} {bank}"
            for seat in range(len(view.seats))
            if (bank := clock.bank_of(view, seat)) and (seat != view.my_seat or bank != own)
        ]
        return " | ".join(filter(None, [own, *banks]))

    def _watch_for_an_event(self, token: str) -> None:
        """A clock may run out, or an opponent resign, while the question is open."""
        view, table = self._view, self._table
        watch = table.client.watch_match(view.match_id, token, after=view, heartbeats=True)
        # The answer will meet the same trouble, and report it. A closed client raises ValueError.
        with suppress(TurnfoldError, ValueError), closing(watch):
            for update in watch:
                if not update.HasField("view"):
                    table.clock.hear(update)
                    if lines := table.company.hear(update, view):
                        self._news, self._news_until = (
                            " ".join(lines),
                            time.monotonic() + NEWS_SHOWN_S,
                        )
                elif not _leaves_the_question(view, update.view, update.event.HasField("moved")):
                    self._has_moved_on.set()
                    return


def _leaves_the_question(asked: MatchView, view: MatchView, is_a_move: bool) -> bool:
    """Return whether the event is only another seat's move in the same sealed round."""
    is_same_round = bool(view.legal_moves) and 0 < asked.round_seq == view.round_seq
    return is_a_move and is_same_round and view.offer == asked.offer
