"""Events and results, in words."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from rich.text import Text

from turnfold.v1.event_pb2 import CHOOSER_AI, CHOOSER_FALLBACK, Effect, Event
from turnfold.v1.match_pb2 import MatchView
from turnfold_cli.output.errors import printable
from turnfold_cli.table.clock import in_figures
from turnfold_cli.table.offer_words import tell_interruption
from turnfold_cli.table.renderer import Renderer
from turnfold_engine.rules.rounds import SEALED_TEXT

STOPS = {
    "cancelled": "The match is cancelled before its start.",
    "abandoned": "Nobody has played for too long, so the match is called off.",
    "aborted": "The operator calls the match off.",
}
EXPOSED = (
    "The operator brings the match back from a record. Whoever saw that can know every hidden "
    "card and every draw to come."
)


def tell(renderer: Renderer, event: Event, view: MatchView, *, in_full: bool = False) -> list[Text]:
    """The lines for one event, given the view after it. Only `in_full` tells routine things."""
    effects = [effect for effect in event.effects if in_full or renderer.is_news(effect)]
    if event.HasField("moved"):
        moved = event.moved
        if not (in_full or effects) and renderer.is_routine(moved.move):
            return []
        heading = renderer.label(view, moved.seat)
        if moved.sealed and moved.move == SEALED_TEXT:
            heading += " has chosen."
        else:
            heading += f": {printable(moved.move)}{' (sealed)' * moved.sealed}"
        if moved.by == CHOOSER_FALLBACK:
            heading += " (chosen by the service, as the AI failed)"
        elif moved.by == CHOOSER_AI and view.seats[moved.seat].left:
            heading += " (chosen by the AI)"
    elif event.HasField("joined"):
        heading = renderer.label(view, event.joined.seat) + " sits down."
    elif event.HasField("reserved"):
        heading = _seat_news(renderer, event.reserved.seat, "is reserved for a player")
    elif event.HasField("vacated"):
        heading = _seat_news(renderer, event.vacated.seat, "is free again")
    elif event.HasField("created"):
        heading = Text(printable(f"{renderer.game.title}, match {view.match_id}"), "bold")
    elif event.HasField("started"):
        heading = Text(f"The match starts.{_clock_rule(view)}")
    elif event.HasField("undone"):
        heading = renderer.label(view, event.undone.seat) + " takes back a move."
    elif event.HasField("resigned"):
        heading = _departure(renderer, view, event.resigned.seat, "resigns")
    elif event.HasField("timed_out"):
        late = event.timed_out.seat, *event.timed_out.others
        verb = "runs out of time" if view.HasField("clock") else "has been away for too long"
        heading = Text("\n").join(_departure(renderer, view, seat, verb) for seat in late)
    elif event.HasField("exposed"):
        heading = Text(EXPOSED)
    elif event.HasField("reissued"):
        heading = renderer.label(view, event.reissued.seat) + " gets a new token from the operator."
    elif event.HasField("stopped"):
        heading = Text(STOPS.get(event.stopped.cause, "The match is called off."))
        if event.stopped.HasField("seat"):
            heading = renderer.label(view, event.stopped.seat) + " cancels the match."
        elif event.stopped.by:
            heading = Text(printable(f"The {event.stopped.by} cancels the match."))
    elif event.HasField("ended"):
        heading = Text(printable(f"The match is over ({event.ended.reason})."))
    elif told := tell_interruption(renderer, event, view):
        heading = told
    else:
        return []
    return [heading, *(Text("  ") + line for line in effect_lines(renderer, effects, view))]


def _seat_news(renderer: Renderer, seat: int, news: str) -> Text:
    return Text.assemble((f"Seat {renderer.mark(seat)}", renderer.style(seat)), f" {news}.")


def _clock_rule(view: MatchView) -> str:
    if not view.HasField("clock"):
        return ""
    penalty = "the AI takes the seat" if view.clock.hand_to_ai else "the seat forfeits"
    clock, limits = view.clock, []
    if clock.bank_s:
        increment = f", and gains {in_figures(clock.increment_s)} a turn" * bool(clock.increment_s)
        limits.append(f"Each person has {in_figures(clock.bank_s)} in all{increment}")
    if clock.turn_s:
        limits.append(f"A turn may take {in_figures(clock.turn_s)}")
    return f" {'. '.join(limits)}; after that {penalty}."


def _departure(renderer: Renderer, view: MatchView, seat: int, verb: str) -> Text:
    told = renderer.label(view, seat) + f" {verb}."
    if sum(not other.forfeited for other in view.seats) < 2:
        return told
    ranks = ", and it ranks last" if view.seats[seat].forfeited else ""
    return told + f" The AI plays the seat on{ranks}."


def effect_lines(renderer: Renderer, effects: Iterable[Effect], view: MatchView) -> Iterator[Text]:
    for seat, run in groupby(effects, lambda e: e.seat if e.HasField("seat") else None):
        said = printable("; ".join(renderer.shortened([effect.text for effect in run])))
        yield Text(said, "bold") if seat is None else renderer.label(view, seat) + f" {said}"


def result(renderer: Renderer, view: MatchView) -> Text:
    scores = [renderer.label(view, seat) + f" {score}" for seat, score in enumerate(view.scores)]
    for score, seat in zip(scores, view.seats, strict=False):
        score.append(" (forfeited)" if seat.forfeited else " (left)" if seat.left else "")
        if seat.stand_in_moves:
            score.append(f" (the AI made {seat.stand_in_moves} of the moves)")
    winners = Text(" and ").join(renderer.label(view, seat) for seat in view.winners)
    verdict = {0: "Nobody wins.", 1: " wins."}.get(len(view.winners), " share the win.")
    if view.end_reason in ("agreed", "ruled-draw"):
        verdict = "It is a draw."
    if not scores:
        return Text.assemble(winners, verdict)
    return Text.assemble("Final score: ", Text(", ").join(scores), ". ", winners, verdict)
