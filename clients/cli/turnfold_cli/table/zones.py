"""Lays out a game that is written on the card kit: its seats, its zones and its counters."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from google.protobuf import any_pb2, json_format, struct_pb2
from rich.color import Color, ColorParseError
from rich.style import Style
from rich.text import Text

from turnfold.v1.game_pb2 import GameInfo
from turnfold.v1.match_pb2 import MatchView
from turnfold_cli.output.errors import printable
from turnfold_cli.table.renderer import Renderer, inline
from turnfold_engine.rules.cards.observation import HIDDEN, TABLE

TITLES = {"hands": "hand", "draw_pile": "deck"}


def fields_of(packed: any_pb2.Any) -> dict[str, Any]:
    return json_format.MessageToDict(fields) if packed.Unpack(fields := struct_pb2.Struct()) else {}


def has_zones(game: GameInfo) -> bool:
    return fields_of(game.components).keys() >= {"zones", "counters", "faces"}


def _drawable(view: MatchView) -> dict[str, Any]:
    """Return nothing for a game that has replaced the kit's observation, or draws its own text."""
    seen = fields_of(view.state)
    return seen if seen.keys() >= {TABLE, "hands"} and "text" not in seen else {}


class ZoneRenderer(Renderer):
    """Draws from the same description as the browser's table."""

    def board(self, view: MatchView, last_moves: Sequence[str]) -> Text:
        if not (seen := _drawable(view)):
            return super().board(view, last_moves)
        kit = self._kit(view)
        seen["draw_pile"] = seen[TABLE]["draw_pile"]
        zones = [zone for zone in kit["zones"] if zone["name"] in seen]
        lines = [self._seat(view, seen, kit, seat) for seat in range(len(view.seats))]
        for zone in zones:
            if zone["kind"] == "market":
                lines += self._market(kit, zone, seen[zone["name"]])
            elif zone["kind"] == "grid":
                lines += _grid(kit, seen[zone["name"]])
            elif not zone["by_seat"] and seen[zone["name"]] != []:
                lines.append(_pile(kit, zone, seen[zone["name"]]))
        shared = [one["name"] for one in kit["counters"] if not one["by_seat"]]
        if counters := [text for name in shared if (text := _counter(name, seen.get(name)))]:
            lines.append(Text("   ").join(counters))
        return Text("\n").join(lines)

    def hand(self, view: MatchView) -> Text | None:
        if not view.HasField("my_seat") or not (seen := _drawable(view)):
            return None
        kit, cards = self._kit(view), seen["hands"][view.my_seat]
        lines = [Text("Your hand: ") + _cards(kit, _sorted(kit, cards))]
        for card in dict.fromkeys(_sorted(kit, cards)):
            if text := _face(kit, card).get("text"):
                lines.append(Text.assemble("  ", _card(kit, card), printable(f": {text}")))
        return Text("\n").join(lines)

    def task(self, view: MatchView) -> str:
        prompt = printable(fields_of(view.state).get(TABLE, {}).get("prompt", ""))
        verbs = {move.partition(" ")[0] for move in view.legal_moves}
        key = ""
        if any("seat" in verb.words for verb in self.game.grammar if verb.name in verbs):
            names = (f"{seat} is {self.label(view, seat)}" for seat in range(len(view.seats)))
            key = f" In a move, {', '.join(names)}."
        return f"{prompt} {super().task(view)}{key}".strip()

    def shortened(self, effects: Sequence[str]) -> Sequence[str]:
        lines: list[str] = []
        for is_draw, run in groupby(effects, lambda effect: effect.startswith("draws ")):
            texts = list(run)
            cards = [text.removeprefix("draws ") for text in texts]
            if is_draw and len(cards) > 1:
                drawn = f"{len(cards)} cards" if set(cards) == {"a card"} else ", ".join(cards)
                texts = [f"draws {drawn}"]
            lines += texts
        return lines

    def _kit(self, view: MatchView) -> dict[str, Any]:
        return fields_of(view.components if view.component_set else self.game.components)

    def _seat(self, view: MatchView, seen: dict[str, Any], kit: dict[str, Any], seat: int) -> Text:
        teams = seen[TABLE].get("teams", [])
        parts = [self.label(view, seat) + f" {view.scores[seat]}"]
        parts += [Text(f"team {n}") for n, team in enumerate(teams, 1) if seat in team]
        parts += [Text("OUT", "bold")] * (seat in seen[TABLE].get("out", []))
        for name in (one["name"] for one in kit["counters"] if one["by_seat"]):
            parts += [_counter(name, value) for value in (seen.get(name) or [])[seat : seat + 1]]
        is_own = view.HasField("my_seat") and view.my_seat == seat
        for zone in kit["zones"]:
            if zone.get("by_seat") and not (is_own and zone["name"] == "hands"):
                held = seen[zone["name"]][seat] if zone["name"] in seen else []
                parts += [_pile(kit, zone, held)] if held != [] else []
        return Text("   ").join(part for part in parts if part)

    def _market(
        self, kit: dict[str, Any], zone: dict[str, Any], stacks: dict[str, float]
    ) -> Iterator[Text]:
        yield Text(f"{_title(zone['name'])}:")
        width = max(map(len, stacks), default=0)
        for card in _sorted(kit, list(stacks)):
            face = _face(kit, card)
            cost = f"costs {face['cost']:<2.0f} " if "cost" in face else ""
            about = f"{' ' * (width - len(card))}  {cost}{stacks[card]:>2.0f} left"
            line = Text.assemble("  ", _card(kit, card), about)
            yield line + printable(f"  {face.get('text', '')}".rstrip())


def _title(name: str) -> str:
    return printable(TITLES.get(name, name.replace("_", " ")))


def _counter(name: str, value: object) -> Text:
    if value is None or value is False or value in ("", []):
        return Text()
    return Text(_title(name) if value is True else printable(f"{_title(name)} {inline(value)}"))


def _face(kit: dict[str, Any], card: str) -> dict[str, Any]:
    return next((face for face in kit["faces"] if face["name"] == card), {})


def _card(kit: dict[str, Any], card: str) -> Text:
    try:
        style = Style(color=Color.parse(_face(kit, card).get("colour", "default")), bold=True)
    except ColorParseError:
        style = Style(bold=True)
    return Text.assemble((printable(card), style))


def _sorted(kit: dict[str, Any], cards: list[str]) -> list[str]:
    ranks = {face["name"]: rank for rank, face in enumerate(kit["faces"])}
    return sorted(cards, key=lambda card: ranks.get(card, len(ranks)))


def _cards(kit: dict[str, Any], cards: list[str]) -> Text:
    stacks = [(card, len(list(run))) for card, run in groupby(cards)]
    return Text(", ").join(
        Text(f"{count} face down")
        if card == HIDDEN
        else _card(kit, card) + f" x{count}" * (count > 1)
        for card, count in stacks
    ) or Text("empty")


def _pile(kit: dict[str, Any], zone: dict[str, Any], held: list[str] | float) -> Text:
    if not isinstance(held, list):
        held = [HIDDEN] * int(held)
    return Text(f"{_title(zone['name'])}: ") + _cards(
        kit, held if zone["ordered"] else _sorted(kit, held)
    )


def _grid(kit: dict[str, Any], grid: dict[str, str]) -> Iterator[Text]:
    columns = sorted({place[0] for place in grid})
    width = max(3, *map(len, grid.values())) + 2
    yield Text("    " + "".join(column.ljust(width) for column in columns).rstrip())
    for row in range(1, len(grid) // len(columns) + 1):
        cards = [grid[f"{column}{row}"] or "." for column in columns]
        yield Text(f"{row:>2}  ") + Text().join(
            _card(kit, card) + " " * (width - len(card)) for card in cards
        )
