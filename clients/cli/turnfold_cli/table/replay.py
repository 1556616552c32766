"""Steps through a match's history, with no server."""

from collections.abc import Mapping
from contextlib import suppress

from rich.text import Text

from turnfold_cli.output.listing import utc_date_and_time
from turnfold_cli.table.clock import in_figures
from turnfold_cli.table.narration import result, tell
from turnfold_cli.table.renderer import renderer_for
from turnfold_cli.table.review import Reviewed, costliest, plot
from turnfold_cli.table.terminal import Leave, Terminal
from turnfold_engine.match.events import Moved
from turnfold_engine.match.match import Match
from turnfold_engine.match.people import People
from turnfold_engine.views.event_view import event_view
from turnfold_engine.views.game_info import game_info
from turnfold_engine.views.match_view import match_view

KEYS = "Enter: next  b: back  NUMBER: that event  end  seat N  open: all cards  q: quit"
REVIEW_KEYS = "c: the position before the next costliest move"


def summary(match: Match, people: People) -> dict[str, object]:
    view = match_view(match, None, people=people)
    return {
        "match_id": match.id,
        "game": view.game,
        "events": match.seq,
        "hash": view.hash,
        "finished": match.is_over,
        "seats": [{"name": seat.name, "ai": seat.ai} for seat in view.seats],
        "scores": list(view.scores),
        "winners": list(view.winners),
        "end_reason": view.end_reason,
    }


class Replay:
    """With no seat chosen, all cards are open."""

    def __init__(
        self,
        terminal: Terminal,
        history: list[Match],
        people: People,
        seat: int | None,
        reviews: Mapping[int, Reviewed],
    ) -> None:
        self._terminal = terminal
        self._history = history
        self._people = people
        self._seat = seat
        self._reviews = reviews
        self._costliest_shown = 0
        self._date_shown = ""
        self._renderer = renderer_for(game_info(history[0].game))

    def show(self) -> None:
        with suppress(Leave):
            if self._terminal.is_interactive:
                self._step_through()
            else:
                self._print_whole()

    def _print_whole(self) -> None:
        for match in self._history:
            self._tell(match)
        self._draw(self._history[-1])
        self._sum_up_review()

    def _sum_up_review(self) -> None:
        view = match_view(self._history[-1], None, people=self._people)
        for seat in sorted({one.seat for one in self._reviews.values()}):
            label = self._renderer.label(view, seat)
            self._terminal.show("", Text.assemble(label, "'s chance to win, move by move:"))
            self._terminal.show(plot(self._reviews, seat))
            worst = costliest(self._reviews, seat)
            self._terminal.show("The costliest moves:" if worst else "No move was costly.")
            for one in worst:
                self._terminal.show(Text(f"{one.seq:>4}  {one.comparison()}"))

    def _step_through(self) -> None:
        seq, last = 1, len(self._history)
        keys = f"{KEYS}\n{REVIEW_KEYS}" if costliest(self._reviews) else KEYS
        self._sum_up_review()
        self._terminal.note(keys)
        while True:
            self._tell(self._history[seq - 1])
            self._draw(self._history[seq - 1])
            if coming := self._reviews.get(seq + 1):
                self._terminal.show(Text(f"Next, {coming.comparison()}."))
            while (target := self._next_seq(seq, self._terminal.ask(f"{seq}/{last}> "))) is None:
                self._terminal.note(keys)
            if target > last:
                return
            seq = max(target, 1)

    def _next_seq(self, seq: int, answer: str) -> int | None:
        last = len(self._history)
        seats = {f"seat {seat}": seat for seat in range(len(self._history[0].seats))}
        if answer in seats or answer == "open":
            self._seat = seats.get(answer)
            return seq
        if answer == "c" and (worst := costliest(self._reviews)):
            self._costliest_shown += 1
            return worst[(self._costliest_shown - 1) % len(worst)].seq - 1
        if answer.isdecimal() and len(answer) < 10:
            return min(int(answer), last)
        steps = {"": 1, "n": 1, "next": 1, "b": -1, "back": -1, "end": last - seq}
        return seq + steps[answer] if answer in steps else None

    def _tell(self, match: Match) -> None:
        before = self._history[match.seq - 2] if match.seq > 1 else None
        event = event_view(before, match, self._seat, self._people)
        if self._seat is None:
            # Each seat's own effects as that seat was told them, so that its draws show.
            for seat in range(len(match.seats)):
                own = event_view(before, match, seat)
                if len(own.effects) == len(event.effects):
                    for effect, as_seen in zip(event.effects, own.effects, strict=True):
                        if as_seen.HasField("seat") and as_seen.seat == seat:
                            effect.CopyFrom(as_seen)
                if own.HasField("moved") and own.moved.seat == seat:
                    event.moved.move = own.moved.move
        date, time = utc_date_and_time(match.event.time_ms)
        if date != self._date_shown:
            self._terminal.note(f"{date}, times in UTC")
            self._date_shown = date
        margin = f"{match.seq:>4}  {time}  "
        view = match_view(match, self._seat, people=self._people)
        for index, line in enumerate(tell(self._renderer, event, view, in_full=True)):
            self._terminal.show(
                Text.assemble((" " * len(margin) if index else margin, "dim"), line)
            )
        if isinstance(match.event, Moved) and match.event.by == "person" and view.remaining_ms:
            left = in_figures(view.remaining_ms[match.event.seat] // 1000)
            self._terminal.show(Text(f"{' ' * len(margin)}{left} left on the clock", "dim"))
        if one := self._reviews.get(match.seq):
            self._terminal.show(Text(" " * len(margin) + one.comparison(), "dim"))

    def _draw(self, match: Match) -> None:
        view = match_view(match, self._seat, people=self._people)
        if match.state is not None:
            view.ClearField("legal_moves")
            self._terminal.show("", self._renderer.board(view, [getattr(match.event, "move", "")]))
            for seat in range(len(match.seats)) if self._seat is None else [self._seat]:
                if hand := self._renderer.hand(match_view(match, seat)):
                    self._terminal.show(self._renderer.label(view, seat), hand)
        if match.is_over:
            self._terminal.show("", result(self._renderer, view))
        elif match is self._history[-1]:
            self._terminal.show("", "The record ends here, with the match unfinished.")
