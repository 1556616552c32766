"""One match at one keyboard, from wherever it stands to its end."""

from collections import deque
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from functools import partial

from turnfold.v1.game_pb2 import GameInfo
from turnfold.v1.match_pb2 import MATCH_STATUS_FINISHED, MATCH_STATUS_OPEN, MatchView
from turnfold.v1.match_service_pb2 import WatchMatchResponse
from turnfold_cli.table.asides import Asides, has_question_for
from turnfold_cli.table.clock import ServiceClock
from turnfold_cli.table.company import Company
from turnfold_cli.table.live_prompt import Table
from turnfold_cli.table.move_prompt import MovePrompt
from turnfold_cli.table.narration import result, tell
from turnfold_cli.table.renderer import renderer_for
from turnfold_cli.table.saved_receipts import SavedReceipt
from turnfold_cli.table.saved_seats import SavedMatch
from turnfold_cli.table.terminal import Leave, MovedOn, Terminal
from turnfold_client import Client, TurnfoldError

EVENTS_RECALLED = 12


class GaveUpSeat(Exception):
    """A person at this keyboard has left the match before its start."""

    def __init__(self, seat: int) -> None:
        self.seat = seat


class Session:
    """Shows one match in the terminal as it goes, and asks for this keyboard's moves."""

    def __init__(
        self,
        client: Client,
        terminal: Terminal,
        games: Sequence[GameInfo],
        match: SavedMatch,
        receipt: SavedReceipt,
        join_command: str,
        spectator_token: str,
    ) -> None:
        self._client = client
        self._terminal = terminal
        self._match = match
        self._receipt = receipt
        self._join_command = join_command
        self._spectator_token = spectator_token
        unlisted = GameInfo(name=match.game, title=match.game)
        self._renderer = renderer_for(next((g for g in games if g.name == match.game), unlisted))
        self._seen: dict[int | None, MatchView] = {}
        """The last view that each seat at this keyboard was shown."""
        self._clock = ServiceClock()
        self._company = Company(self._renderer, match.tokens)
        self._table = Table(client, terminal, self._renderer, self._clock, self._company)
        self._last_moves: list[str] = []
        self._turn_is_new = True
        self._knows_of_offers = False

    def play(self) -> MatchView:
        """Returns the last view."""
        seats = list(self._match.tokens)
        # With several people here, the screen starts with what all of them may see.
        viewer = seats[0] if len(seats) == 1 else None
        self._receipt.keep_as_proof_if_contradicted(
            self._token(next(iter(seats), None)), self._terminal
        )
        while True:
            try:
                view = self._follow(viewer)
            except KeyboardInterrupt:
                self._ask_what_next()
                continue
            self._receipt.keep_latest()
            if view.status == MATCH_STATUS_FINISHED:
                self._draw_board(view)
                self._terminal.show("", result(self._renderer, view))
                return view
            movers = self._our_movers(view)
            if asked := [seat for seat in self._asked_aside(view) if seat not in movers]:
                # An answer shows no card, so the screen need not change hands for it.
                token = self._token(asked[0])
                own = (
                    view
                    if viewer == asked[0]
                    else self._client.get_match(view.match_id, token, at_seq=view.seq)
                )
                Asides(self._table, own, token).ask_what_is_due()
            elif viewer in movers:
                self._take_decision(view)
            else:
                viewer = self._hand_over(view, movers[0])

    def _token(self, viewer: int | None) -> str:
        return self._spectator_token if viewer is None else self._match.tokens[viewer]

    def _our_movers(self, view: MatchView) -> list[int]:
        return [n for n in view.movers if n in self._match.tokens and not view.seats[n].left]

    def _asked_aside(self, view: MatchView) -> list[int]:
        """Return our seats that have more than a move to decide. Piped lines are only moves."""
        seats = self._match.tokens if self._terminal.is_interactive else ()
        return [seat for seat in seats if has_question_for(view, seat)]

    def _needs_us(self, view: MatchView) -> bool:
        return bool(self._our_movers(view) or self._asked_aside(view))

    def _follow(self, viewer: int | None) -> MatchView:
        """Tell what happens, until somebody at this keyboard must act or the match is over."""
        match_id, token = self._match.match_id, self._token(viewer)
        present, seen = self._client.get_match(match_id, token), self._seen.get(viewer)
        if seen and seen.hash == present.hash and self._needs_us(present):
            return present
        missed: deque[WatchMatchResponse] = deque(maxlen=EVENTS_RECALLED)
        watch = self._client.watch_match(match_id, token, after=seen, heartbeats=True)
        with closing(watch):
            for update in watch:
                if not update.HasField("view"):
                    self._clock.hear(update)
                    for line in self._company.hear(update, self._seen.get(viewer, present)):
                        self._terminal.note(line)
                    continue
                missed.append(update)
                if update.seq < present.seq:
                    continue
                if update.seq > present.seq:
                    self._clock.set_time(update.event.time_ms)
                while missed:
                    self._tell(missed.popleft(), viewer)
                self._seen[viewer] = update.view
                if self._needs_us(update.view):
                    break
                self._say_who_is_awaited(update)
        return self._seen[viewer]

    def _tell(self, update: WatchMatchResponse, viewer: int | None) -> None:
        self._terminal.show(*tell(self._renderer, update.event, update.view))
        if taken_back := update.event.agreed.moves or update.event.HasField("undone"):
            self._turn_is_new = True
            del self._last_moves[-taken_back:]
        elif update.event.HasField("moved"):
            if update.event.moved.seat != viewer or update.event.moved.sealed:
                self._last_moves.append(update.event.moved.move)
                self._turn_is_new = True
            else:
                self._last_moves.clear()

    def _say_who_is_awaited(self, update: WatchMatchResponse) -> None:
        view, event = update.view, update.event
        is_mid_turn = event.HasField("undone") or (
            event.HasField("moved") and event.moved.seat == view.to_move and not event.moved.sealed
        )
        if view.status == MATCH_STATUS_OPEN:
            self._say_who_must_join(view)
        elif view.movers and not (is_mid_turn or view.position_seq):
            if not self._match.tokens:
                self._draw_board(view)
                self._last_moves.clear()
            names = [self._renderer.label(view, seat).plain for seat in view.movers]
            time_left = self._clock.time_left(view)
            clock = f", who {'have' if names[1:] else 'has'} {time_left}" if time_left else ""
            self._terminal.note(f"Waiting for {' and '.join(names)}{clock}...")
            if view.can_offer and self._terminal.is_interactive and not self._knows_of_offers:
                self._terminal.note("To make an offer or send a signal now, press Ctrl-C.")
                self._knows_of_offers = True

    def _say_who_must_join(self, view: MatchView) -> None:
        awaited = [number for number, seat in enumerate(view.seats) if seat.open]
        if not awaited:
            return
        if declined := [seat for seat in awaited if view.seats[seat].left]:
            names = " and ".join(self._renderer.label(view, seat).plain for seat in declined)
            self._terminal.show(
                f"Declined by {names}. The match starts only if they come after all."
            )
        elif view.rematch_of and all(view.seats[seat].reserved for seat in awaited):
            names = " and ".join(self._renderer.label(view, seat).plain for seat in awaited)
            self._terminal.show(f"Waiting for {names} to accept the rematch.")
        elif all(view.seats[seat].reserved for seat in awaited):
            self._terminal.show("Waiting for the reserved seats to be taken.")
        else:
            where = "on this machine" if self._client.address.startswith("127.") else "anywhere"
            introduction = f"Waiting for the open seats. To take one, {where}:"
            self._terminal.command(introduction, self._join_command)
        if self._match.tokens and self._terminal.is_interactive:
            self._terminal.note("To leave, or to cancel the match, press Ctrl-C.")

    def _ask_what_next(self) -> None:
        """After Ctrl-C while waiting, when there is no prompt at which to type a command."""
        match_id, tokens = self._match.match_id, self._match.tokens
        # Not from the service, which may be what the person is tired of waiting for.
        view = max(self._seen.values(), key=lambda seen: seen.seq, default=None)
        if view is None or not self._terminal.is_interactive:
            raise Leave
        endings: dict[str, Callable[[], object]] = {}
        for seat, token in tokens.items():
            label = self._renderer.label(view, seat).plain
            if view.status == MATCH_STATUS_OPEN:
                if canceller := token if view.rematch_of else self._match.creator_token:
                    endings["Cancel the match"] = partial(
                        self._client.cancel_match, match_id, canceller
                    )
                endings[f"Give up the seat of {label}, for somebody else"] = partial(
                    self._give_up, seat
                )
            elif not view.seats[seat].left:
                endings[f"Resign as {label}"] = partial(self._client.resign_match, match_id, token)
        if endings and view.HasField("state") and view.HasField("my_seat"):
            endings |= Asides(self._table, view, tokens[view.my_seat]).choices()
        if not endings:
            raise Leave
        labels = ["Leave; the match is saved", "Go on waiting", *endings]
        choice = self._terminal.pick("\nWhat now?", labels)
        if choice == 0:
            raise Leave
        try:
            if ending := endings.get(labels[choice]):
                with suppress(MovedOn):
                    ending()
        except TurnfoldError as error:
            if error.reason not in ("MATCH_STARTED", "MATCH_OVER"):
                raise
            self._terminal.warn("the match has moved on, so that was not done.")

    def _give_up(self, seat: int) -> None:
        self._client.leave_match(self._match.match_id, self._match.tokens[seat])
        raise GaveUpSeat(seat)

    def _hand_over(self, view: MatchView, seat: int) -> int:
        """Hide one person's cards and sealed move before showing the next one's."""
        label = self._renderer.label(view, seat).plain
        theirs = self._client.get_match(view.match_id, self._token(seat))
        if theirs.state == view.state and not view.round_seq:
            # Both see the same, so there is nothing to hide and nothing to tell twice.
            self._seen[seat] = view
        else:
            if view.HasField("my_seat"):
                self._terminal.ask(f"Press Enter to hide your cards and hand over to {label}> ")
                self._terminal.wipe()
            self._terminal.ask(f"{label}, press Enter when only you can see the screen> ")
        self._turn_is_new = True
        return seat

    def _take_decision(self, view: MatchView) -> None:
        if self._turn_is_new or self._renderer.needs_board(view):
            self._draw_board(view)
        else:
            self._draw_hand(view)
        self._turn_is_new = False
        token = self._token(view.my_seat)
        MovePrompt(self._table, view, token).take(draw_board=lambda: self._draw_board(view))
        self._receipt.keep_latest()

    def _draw_board(self, view: MatchView) -> None:
        if view.HasField("state"):
            self._terminal.show("", self._renderer.board(view, self._last_moves))
            self._draw_hand(view)

    def _draw_hand(self, view: MatchView) -> None:
        if view.status != MATCH_STATUS_FINISHED and (hand := self._renderer.hand(view)):
            self._terminal.show(hand)
