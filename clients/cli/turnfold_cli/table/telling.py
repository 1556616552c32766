"""Events and results, in words."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from rich.text import Text

from turnfold.v1.event_pb2 import CHOOSER_FALLBACK, Effect, Event
from turnfold.v1.match_pb2 import MatchView
from turnfold_cli.reporting import printable
from turnfold_cli.table.drawing import Table


def tell(table: Table, event: Event, view: MatchView, *, in_full: bool = False) -> list[Text]:
    """The lines for one event, given the view after it. Only `in_full` tells routine things."""
    effects = [effect for effect in event.effects if in_full or table.is_news(effect)]
    if event.HasField("moved"):
        moved = event.moved
        if not (in_full or effects) and table.is_routine(moved.move):
            return []
        heading = table.label(view, moved.seat) + f": {printable(moved.move)}"
        if moved.by == CHOOSER_FALLBACK:
            heading += " (chosen by the service, as the AI failed)"
    elif event.HasField("joined"):
        heading = table.label(view, event.joined.seat) + " sits down."
    elif event.HasField("created"):
        heading = Text(printable(f"{table.game.title}, match {view.match_id}"), "bold")
    elif event.HasField("started"):
        heading = Text("The match starts.")
    elif event.HasField("ended"):
        heading = Text(printable(f"The match is over ({event.ended.reason})."))
    else:
        return []
    return [heading, *(Text("  ") + line for line in effect_lines(table, effects, view))]


def effect_lines(table: Table, effects: Iterable[Effect], view: MatchView) -> Iterator[Text]:
    for seat, run in groupby(effects, lambda e: e.seat if e.HasField("seat") else None):
        # "draws eagle, wagon" in place of "draws eagle, draws wagon"
        by_verb = groupby((effect.text.partition(" ") for effect in run), lambda words: words[0])
        said = printable(
            "; ".join(f"{verb} {', '.join(w[2] for w in same)}".strip() for verb, same in by_verb)
        )
        yield Text(said, "bold") if seat is None else table.label(view, seat) + f" {said}"


def result(table: Table, view: MatchView) -> Text:
    scores = [table.label(view, seat) + f" {score}" for seat, score in enumerate(view.scores)]
    winners = Text(" and ").join(table.label(view, seat) for seat in view.winners)
    verdict = {0: "Nobody wins.", 1: " wins."}.get(len(view.winners), " share the win.")
    return Text.assemble("Final score: ", Text(", ").join(scores), ". ", winners, verdict)
