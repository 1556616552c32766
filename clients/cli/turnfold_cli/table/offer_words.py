"""Offers, pauses, reclaims and rulings, in words."""

from collections.abc import Iterable

from rich.text import Text

from turnfold.v1.event_pb2 import Agreed, Answered, Event, Ruled
from turnfold.v1.match_pb2 import (
    OFFER_KIND_DRAW,
    OFFER_KIND_PAUSE,
    OFFER_KIND_TAKE_BACK,
    MatchView,
    Ruling,
)
from turnfold_cli.output.errors import printable
from turnfold_cli.table.clock import in_figures
from turnfold_cli.table.renderer import Renderer

NOUNS = {OFFER_KIND_DRAW: "draw", OFFER_KIND_TAKE_BACK: "take-back", OFFER_KIND_PAUSE: "pause"}
PROPOSALS = {
    OFFER_KIND_DRAW: "offers a draw",
    OFFER_KIND_TAKE_BACK: "asks to take back their last move",
    OFFER_KIND_PAUSE: "asks for a pause",
}


def tell_interruption(renderer: Renderer, event: Event, view: MatchView) -> Text | None:
    def names(seats: Iterable[int]) -> Text:
        return Text(" and ").join(renderer.label(view, seat) for seat in seats)

    match event.WhichOneof("kind"):
        case "offered":
            return names([event.offered.seat]) + f" {PROPOSALS[event.offered.kind]}."
        case "answered":
            return names([event.answered.seat]) + _answer(event.answered)
        case "agreed":
            return Text(_agreement(event.agreed, view))
        case "resumed" if event.resumed.HasField("seat"):
            return names([event.resumed.seat]) + " ends the pause."
        case "resumed":
            return Text("The pause has reached its limit, and play goes on.")
        case "reclaimed":
            return names([event.reclaimed.seat]) + " is back, and takes over from the AI."
        case "clock_adjusted":
            added, why = event.clock_adjusted, _why(event.clock_adjusted.ruling)
            referee = f"A ruling by the {printable(added.ruling.by)} gives "
            return Text.assemble(
                referee, names([added.seat]), f" {in_figures(added.add_s)} more{why}"
            )
        case "ruled":
            referee = f"A ruling by the {printable(event.ruled.ruling.by)} "
            return Text.assemble(referee, *_ruling(event.ruled, names(event.ruled.forfeits)))
        case "no_show":
            return Text("\n").join(
                names([seat]) + " did not come in time, and forfeits."
                for seat in event.no_show.seats
            )
    return None


def _answer(answered: Answered) -> str:
    verb = "withdraws" if answered.withdrawn else "accepts" if answered.accept else "declines"
    return f" {verb} the {NOUNS[answered.kind]}."


def _agreement(agreed: Agreed, view: MatchView) -> str:
    if agreed.kind == OFFER_KIND_TAKE_BACK:
        moves = "move is" if agreed.moves == 1 else f"{agreed.moves} moves are"
        return f"The last {moves} taken back."
    if agreed.kind == OFFER_KIND_PAUSE:
        return f"The match is paused, for at most {in_figures(view.pause_s)}."
    return "A draw is agreed."


def _ruling(ruled: Ruled, forfeiters: Text) -> list[str | Text]:
    if ruled.forfeits:
        return ["makes ", forfeiters, " forfeit", _why(ruled.ruling)]
    return ["ends the match ", "as a draw" if ruled.draw else "with no result", _why(ruled.ruling)]


def _why(ruling: Ruling) -> str:
    return printable(f': "{ruling.reason}"') if ruling.reason else "."
