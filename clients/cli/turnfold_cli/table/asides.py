"""What a person may do beside moving: offer, answer, resume, come back, and signal."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial

import grpc

from turnfold.v1.match_pb2 import OFFER_KIND_DRAW, OFFER_KIND_PAUSE, OFFER_KIND_TAKE_BACK, MatchView
from turnfold_cli.table.company import PHRASES
from turnfold_cli.table.live_prompt import LivePrompt, Table
from turnfold_cli.table.offer_words import NOUNS
from turnfold_cli.table.terminal import MovedOn
from turnfold_client import TurnfoldError

OFFERS = {
    OFFER_KIND_DRAW: "Offer a draw",
    OFFER_KIND_TAKE_BACK: "Ask to take back your last move",
    OFFER_KIND_PAUSE: "Ask for a pause",
}
# The match has moved on, or a limit is reached, and the person need only be told.
REFUSALS = (grpc.StatusCode.FAILED_PRECONDITION, grpc.StatusCode.RESOURCE_EXHAUSTED)


def has_question_for(view: MatchView, seat: int) -> bool:
    """Return whether a seat that need not move has something else to decide."""
    holder = view.seats[seat]
    if not view.HasField("to_move") or holder.left:
        return view.HasField("to_move") and holder.reclaims_left > 0
    return seat in view.offer.awaited or view.paused_until_ms > 0


class Asides:
    """Acts for one seat, from one view. Whatever changes the match raises MovedOn."""

    def __init__(self, table: Table, view: MatchView, token: str) -> None:
        self._table = table
        self._view = view
        self._token = token

    def ask_what_is_due(self) -> None:
        """Put the question that `has_question_for` found, until the match moves on."""
        view, client = self._view, self._table.client
        prompt = LivePrompt(self._table, view, self._token)

        def ask(question: str) -> str:
            label = self._table.renderer.label(view, view.my_seat).plain
            return self._table.terminal.ask(partial(prompt.text, f"{label}: {question}"))

        with suppress(MovedOn):
            if view.can_reclaim:
                ask("The AI is playing your seat. Press Enter to take it back")
                self._call(client.reclaim_seat, view.match_id)
            elif view.my_seat in view.offer.awaited:
                question = f"Accept the {NOUNS[view.offer.kind]}? Type yes or no"
                while (answer := ask(question)) not in ("y", "yes", "accept", "n", "no", "decline"):
                    pass
                self.answer(accept=answer in ("y", "yes", "accept"))
            else:
                while ask("Type resume to end the pause") not in ("r", "resume"):
                    pass
                self._call(client.resume_match, view.match_id)

    def choices(self) -> dict[str, Callable[[], None]]:
        """Return what the seat can do out of turn, for a menu."""
        view, client = self._view, self._table.client
        choices: dict[str, Callable[[], None]] = {
            OFFERS[kind]: partial(self._call, client.make_offer, view.match_id, kind)
            for kind in view.can_offer
        }
        if view.HasField("offer") and view.offer.seat == view.my_seat:
            choices["Withdraw your offer"] = partial(self.answer, accept=False)
        return choices | {"Send a signal": self.say}

    def offer(self, typed: str) -> None:
        word = "".join(filter(str.isalpha, typed))
        kinds = [
            kind for kind, noun in NOUNS.items() if word and noun.replace("-", "").startswith(word)
        ]
        if not self._view.offers:
            self._table.terminal.warn(
                "this match has no offers. To allow them, start one with --offers."
            )
        elif not kinds:
            self._table.terminal.warn("type offer draw, offer take-back or offer pause.")
        else:
            self._call(self._table.client.make_offer, self._view.match_id, kinds[0])

    def answer(self, *, accept: bool) -> None:
        if self._view.HasField("offer"):
            self._call(self._table.client.answer_offer, self._view, accept)
        else:
            self._table.terminal.warn("no offer is open.")

    def say(self) -> None:
        phrase = PHRASES[self._table.terminal.pick("Say which?", PHRASES)]
        with self._told_if_refused():
            self._table.client.send_signal(self._view.match_id, phrase, self._token)
            self._table.terminal.note(f"You say: {phrase}")

    def mute(self) -> None:
        company = self._table.company
        company.is_muted = not company.is_muted
        self._table.terminal.note(f"Signals are {'muted' if company.is_muted else 'shown'}.")

    def _call(self, method: Callable[..., object], *arguments: object) -> None:
        with self._told_if_refused():
            method(*arguments, self._token)
            raise MovedOn

    @contextmanager
    def _told_if_refused(self) -> Iterator[None]:
        try:
            yield
        except TurnfoldError as error:
            if error.code not in REFUSALS:
                raise
            self._table.terminal.warn(f"{error}.")
