"""The Overland Route in the terminal.

The cards are laid like bricks, so each track end is level with the end that it meets, and track
runs straight from one card into the next.
"""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import groupby
from typing import TypeAlias, cast

from rich.text import Text

from turnfold.v1 import overland_route_pb2 as pb
from turnfold.v1.event_pb2 import Effect
from turnfold.v1.match_pb2 import MatchView
from turnfold_cli.table.renderer import Renderer
from turnfold_engine import IllegalMove
from turnfold_engine.games.overland_route import notation
from turnfold_engine.games.overland_route.game import OverlandRoute
from turnfold_engine.rules.component_sets import with_set

# By card, and then by way.
Faces: TypeAlias = Mapping[str, Mapping[str, pb.OverlandRouteFace]]

OVERLAND_ROUTE = OverlandRoute()
# Only the cards' faces differ between sets.
COMPONENTS = OVERLAND_ROUTE.components()
PLACES = {place.name: place for place in COMPONENTS.places}
CARD_INITIALS = "st"
FLIPPED = {way.name: way.after_horizontal_flip for way in COMPONENTS.ways}

# Each shape's first and second segment. In a crossing, the first bridges the second.
PICTURES = {
    "=": (
        ("──────────────", "              ", "              "),
        ("              ", "              ", "──────────────"),
    ),
    "x": (
        ("──────╮       ", "      │       ", "      ╰───────"),
        ("        ╭─────", "    ╭─ ─╯     ", "────╯         "),
    ),
    "u": (
        ("────╮         ", "    │         ", "────╯         "),
        ("        ╭─────", "        │     ", "        ╰─────"),
    ),
}
CARD_WIDTH = 14
TERMINUS_WIDTH = 4
WIDTH = 2 * TERMINUS_WIDTH + 5 * CARD_WIDTH
DIAMOND_HEIGHT = 15
NAME_WIDTH = 22
ROUTE_MARK = "●"

# By seat. Red's track is double, so that it needs no colour. Black's is in the terminal's own
# text colour, which shows on any background.
STROKES = (str.maketrans("─│╭╮╰╯", "═║╔╗╚╝"), str.maketrans("", ""))
LOOSE = ("red", "grey50")
JOINED = ("bold bright_red", "bold default")
LIT = ("bold red3 on khaki1", "bold grey0 on khaki1")


class Canvas:
    """Rows of cells, each a character with its style."""

    def __init__(self, height: int) -> None:
        self._rows = [[(" ", "")] * WIDTH for _ in range(height)]

    def write(self, x: int, y: int, text: str, style: str = "") -> None:
        """Spaces leave what is under them."""
        for offset, character in enumerate(text):
            if character != " ":
                self._rows[y][x + offset] = (character, style)

    def write_right(self, y: int, text: str, style: str = "") -> None:
        self.write(WIDTH - len(text), y, text, style)

    def lines(self) -> list[Text]:
        lines = [Text() for _ in self._rows]
        for line, row in zip(lines, self._rows, strict=True):
            for style, run in groupby(row, lambda cell: cell[1]):
                line.append("".join(character for character, _ in run), style)
            line.rstrip()
        return lines


class OverlandRouteRenderer(Renderer):
    shares_verbs = True
    colours = (("R", "bright_red"), ("B", "default"))

    def board(self, view: MatchView, last_moves: Sequence[str]) -> Text:
        position, faces = _unpack(view), _faces(_game(view))
        canvas = Canvas(DIAMOND_HEIGHT)
        self._draw_stations(canvas)
        for laid in position.diamond:
            _draw_card(canvas, faces, position, laid)
        _draw_notes(canvas, position)
        lines = canvas.lines()
        # A name's characters may be of any width, so it is not drawn cell by cell.
        for seat in range(len(self.colours)):
            player = self._player(view, seat)
            lines[seat] = player + lines[seat][player.cell_len :]
        return Text("\n").join(lines if _is_over(position) else [*lines, *_aside(faces, position)])

    def task(self, view: MatchView) -> str:
        position = _unpack(view)
        place = "e2" if position.banned == "c2" else "c2"
        return (
            f"Type a move: rotate {place}, flip {place} h, {place} {position.aside[0]} back. "
            "Or preview MOVE, help, rules."
        )

    def is_news(self, effect: Effect) -> bool:
        """The set-up is plain to see on the table."""
        detail = pb.OverlandRouteEffect()
        effect.detail.Unpack(detail)
        return effect.HasField("seat") or detail.WhichOneof("kind") not in ("dealt", "set_aside")

    def why_not(self, view: MatchView, words: Sequence[str]) -> str | None:
        named = [word for word in words if word[:1].isalpha() and word[1:].isdecimal()]
        cards = [word for word in named if word[0] in CARD_INITIALS]
        places = [word for word in named if word not in cards]
        if len(places) != 1:
            return None
        state = _game(view).from_observation(_unpack(view))
        try:
            place = notation.changeable_place(state, places[0])
            for card in cards:
                notation.replacement(state, place, card)
        except IllegalMove as broken_rule:
            return str(broken_rule)
        return None

    def _player(self, view: MatchView, seat: int) -> Text:
        line = Text("> " if view.HasField("to_move") and view.to_move == seat else "  ")
        line.append("───".translate(STROKES[seat]), JOINED[seat]).append(" ")
        return line + self.column_label(view, seat, NAME_WIDTH)

    def _draw_stations(self, canvas: Canvas) -> None:
        for place in COMPONENTS.places:
            (x, y), style = _corner(place), self.style(place.seat)
            if place.kind == "mid-point":
                bonus = f"{self.mark(place.seat)}+{COMPONENTS.mid_point_bonus}"
                canvas.write(x + 5, y + 1, bonus, style)
            elif place.kind == "terminus":
                initials = "".join(word[0] for word in place.title.split())
                for row, text in enumerate(("████", f"█{initials}█", "████")):
                    canvas.write(x, y + row, text, style)


def _game(view: MatchView) -> OverlandRoute:
    return cast(OverlandRoute, with_set(OVERLAND_ROUTE, view.component_json))


@lru_cache(maxsize=1)
def _faces(game: OverlandRoute) -> Faces:
    return {card.name: card.faces for card in game.components().cards}


def _corner(place: pb.OverlandRoutePlace) -> tuple[int, int]:
    x = TERMINUS_WIDTH + (place.column - 1) * CARD_WIDTH if place.column else 0
    return x, 2 * place.row


def _draw_card(
    canvas: Canvas, faces: Faces, position: pb.OverlandRouteView, laid: pb.OverlandRouteLaidCard
) -> None:
    x, y = _corner(PLACES[laid.place])
    face = faces[laid.card][laid.way]
    for index, segment in enumerate(face.segments):
        line = _line_through(position, laid.place, segment)
        is_lit = line is not None and line.is_route
        styles = LIT if is_lit else LOOSE if line is None or _has_route(position) else JOINED
        for row, text in enumerate(PICTURES[face.code[0]][index]):
            if is_lit:
                text = _with_route_marks(text)
            canvas.write(x, y + row, text.translate(STROKES[segment.seat]), styles[segment.seat])
    canvas.write(x, y + 1, "[" + " " * (CARD_WIDTH - 2) + "]", "dim")
    if laid.place == position.banned:
        canvas.write(x + 1, y + 1, f"{laid.place}*", "bold reverse")
    else:
        canvas.write(x + 1, y + 1, laid.place, "bold cyan")
    if not _is_over(position):
        canvas.write(x + 10, y + 1, faces[laid.card][FLIPPED[laid.way]].code, "dim")


def _with_route_marks(stroke: str) -> str:
    """Beads on the track, so that a route stands out without colour too."""
    beads = (2, CARD_WIDTH - 3)
    return "".join(ROUTE_MARK if n in beads and c == "─" else c for n, c in enumerate(stroke))


def _line_through(
    position: pb.OverlandRouteView, place: str, segment: pb.OverlandRouteSegment
) -> pb.OverlandRouteLine | None:
    ends = (segment.from_end, segment.to_end)
    for line in position.lines:
        if any(step.place == place and step.segment.from_end in ends for step in line.steps):
            return line
    return None


def _draw_notes(canvas: Canvas, position: pb.OverlandRouteView) -> None:
    left = COMPONENTS.move_limit - position.moves_played
    if _has_route(position):
        canvas.write_right(0, f"{ROUTE_MARK} route, in {position.moves_played} moves", "bold")
    else:
        canvas.write_right(0, f"{left} {'move' if left == 1 else 'moves'} left", "bold")
    if position.banned:
        note = "was changed last" if _is_over(position) else "is banned this turn"
        canvas.write_right(1, f"* {position.banned} {note}")
    canvas.write(0, DIAMOND_HEIGHT - 2, "SF San Francisco", "dim")
    canvas.write(0, DIAMOND_HEIGHT - 1, "CB Council Bluffs", "dim")
    if not _is_over(position):
        canvas.write_right(DIAMOND_HEIGHT - 2, "[place, its hidden face]", "dim")
        canvas.write_right(DIAMOND_HEIGHT - 1, "xrb: crossing, red from NW", "dim")


def _aside(faces: Faces, position: pb.OverlandRouteView) -> list[Text]:
    """Both faces of both cards, upright."""
    canvas = Canvas(4)
    shown = [(card, side) for card in position.aside for side in ("front", "back")]
    for n, (card, side) in enumerate(shown):
        x, face = 11 + 16 * n + 3 * (n // 2), faces[card][side]
        canvas.write(x, 0, f"{card} {side}".center(CARD_WIDTH), "bold cyan")
        for picture, segment in zip(PICTURES[face.code[0]], face.segments, strict=True):
            for row, text in enumerate(picture, 1):
                stroke = text[2:-2].translate(STROKES[segment.seat])
                canvas.write(x + 2, row, stroke, JOINED[segment.seat])
    canvas.write(0, 2, "Set aside:")
    return canvas.lines()


def _has_route(position: pb.OverlandRouteView) -> bool:
    return any(line.is_route for line in position.lines)


def _is_over(position: pb.OverlandRouteView) -> bool:
    return _has_route(position) or position.moves_played >= COMPONENTS.move_limit


def _unpack(view: MatchView) -> pb.OverlandRouteView:
    position = pb.OverlandRouteView()
    view.state.Unpack(position)
    return position
