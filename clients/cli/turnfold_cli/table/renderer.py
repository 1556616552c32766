"""How a game is drawn. The base class draws any game, plainly."""

from collections.abc import Iterator, Sequence
from importlib.metadata import entry_points
from itertools import groupby
from typing import Any

from google.protobuf import json_format
from rich.text import Text

from turnfold.v1.event_pb2 import Effect
from turnfold.v1.game_pb2 import GameInfo
from turnfold.v1.match_pb2 import MatchView
from turnfold_cli.output.errors import printable


class Renderer:
    colours: Sequence[tuple[str, str]] = (
        ("1", "bright_red"),
        ("2", "bright_blue"),
        ("3", "bright_green"),
        ("4", "bright_yellow"),
        ("5", "bright_magenta"),
    )
    """By seat: the mark that tells its pieces apart without colour, and its style."""

    shares_verbs = False
    """Whether every effect begins with a verb, which a run of them need not repeat."""

    def __init__(self, game: GameInfo) -> None:
        self.game = game

    def board(self, view: MatchView, last_moves: Sequence[str]) -> Text:
        """The board and the scores. `last_moves` are the others' since the viewer's last turn."""
        scores = [self.label(view, seat) + f" {score}" for seat, score in enumerate(view.scores)]
        return Text("\n").join([Text(printable(_describe(view))), Text("   ").join(scores)])

    def hand(self, view: MatchView) -> Text | None:
        """What the viewer alone can see, if the board leaves that out."""
        return None

    def task(self, view: MatchView) -> str:
        """What the viewer, who is to move, should type."""
        moves = view.legal_moves
        if len(moves) <= 12:
            return f"Your moves: {', '.join(moves)}."
        return f"Type a move, such as {moves[0]}."

    def needs_board(self, view: MatchView) -> bool:
        """Whether a decision in mid-turn is worth drawing the board again."""
        return True

    def is_routine(self, move: str) -> bool:
        """Whether an opponent's move needs no mention, if it has no effect that does."""
        return False

    def is_news(self, effect: Effect) -> bool:
        return True

    def shortened(self, effects: Sequence[str]) -> Sequence[str]:
        """Such as "draws eagle, wagon", in place of "draws eagle" and "draws wagon"."""
        if not self.shares_verbs:
            return effects
        runs = groupby((effect.partition(" ") for effect in effects), lambda words: words[0])
        return [f"{verb} {', '.join(words[2] for words in run)}".strip() for verb, run in runs]

    def surprises(self, move: str, typed: str) -> bool:
        """Whether the one move that fits what was typed costs enough to be confirmed first."""
        return False

    def why_not(self, view: MatchView, words: Sequence[str]) -> str | None:
        """Why no legal move has these words, when they are less than a whole move."""
        return None

    def mark(self, seat: int) -> str:
        return self.colours[seat][0] if seat < len(self.colours) else str(seat + 1)

    def style(self, seat: int) -> str:
        return f"bold {self.colours[seat % len(self.colours)][1]}"

    def label(self, view: MatchView, seat: int) -> Text:
        nameless = "reserved seat" if view.seats[seat].reserved else "open seat"
        name = printable(view.seats[seat].name).replace("\n", " ") or nameless
        return Text.assemble((f"{name} ({self.mark(seat)})", self.style(seat)))

    def column_label(self, view: MatchView, seat: int, width: int) -> Text:
        """The label in exactly `width` cells, with its mark first so that it is never cut off."""
        name = printable(view.seats[seat].name).replace("\n", " ")
        label = Text.assemble((f"{self.mark(seat)} {name}", self.style(seat)))
        label.truncate(width, overflow="ellipsis", pad=True)
        return label


def renderer_for(game: GameInfo) -> Renderer:
    for entry in entry_points(group="turnfold.renderers", name=game.name):
        renderer: Renderer = entry.load()(game)
        return renderer
    # It is imported here, since it builds on this module.
    from turnfold_cli.table.zones import ZoneRenderer, has_zones

    return ZoneRenderer(game) if has_zones(game) else Renderer(game)


def _describe(view: MatchView) -> str:
    try:
        state = json_format.MessageToDict(view.state, preserving_proto_field_name=True)
    except TypeError:
        return f"(Install the game {view.game} here to see its board.)"
    is_struct = state.pop("@type").endswith("/google.protobuf.Struct")
    fields = state["value"] if is_struct else state
    # A game that draws itself has said all there is to say.
    return fields["text"] if isinstance(fields.get("text"), str) else "\n".join(_lines(fields))


def _lines(fields: dict[str, Any]) -> Iterator[str]:
    for name, value in sorted(fields.items()):
        if name.startswith("_"):
            continue
        if isinstance(value, list) and any(isinstance(item, list | dict) for item in value):
            yield f"{name}:"
            yield from (f"  {inline(item)}" for item in value)
        else:
            yield f"{name}: {inline(value)}"


def inline(value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{name} {inline(item)}" for name, item in sorted(value.items()))
    if isinstance(value, list):
        return " ".join(map(inline, value))
    if isinstance(value, float):
        return f"{value:.15g}"
    return "-" if value is None else str(value)
