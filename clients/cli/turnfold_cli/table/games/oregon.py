"""Oregon in the terminal."""

from collections.abc import Sequence
from typing import cast

from rich.text import Text

from turnfold.v1 import oregon_pb2 as pb
from turnfold.v1.event_pb2 import Effect
from turnfold.v1.match_pb2 import MatchView
from turnfold_cli.table.renderer import Renderer
from turnfold_engine import IllegalMove
from turnfold_engine.games.oregon import components, notation, observation
from turnfold_engine.games.oregon.components import (
    BUILDINGS,
    CHURCH,
    COAL,
    GOLD,
    SPACE_BY_NAME,
    STATION,
    SYMBOLS,
    WAREHOUSE,
    Components,
)
from turnfold_engine.games.oregon.game import Oregon
from turnfold_engine.rules.component_sets import with_set

OREGON = Oregon()
TERRAIN_STYLES = {".": "green", "^": "dark_orange3", "=": "grey70", "~": "deep_sky_blue1"}
BUILDING_STYLE = "bold black on wheat1"
NAME_WIDTH = 18


class OregonRenderer(Renderer):
    shares_verbs = True
    colours = (
        ("R", "bright_red"),
        ("B", "bright_blue"),
        ("G", "bright_green"),
        ("Y", "bright_yellow"),
    )

    def board(self, view: MatchView, last_moves: Sequence[str]) -> Text:
        position = _unpack(view)
        rows = zip(self._map(view, position, last_moves), _legend(position), strict=True)
        players = [self._player(view, position, seat) for seat in range(len(position.players))]
        heading = f"{'':<{NAME_WIDTH + 2}}score  farmers  joker  extra  coal  gold  cards"
        if position.ending and position.phase != pb.OREGON_PHASE_OVER:
            heading = "LAST ROUND" + heading[10:]
        return Text("\n").join(
            [*(a + b for a, b in rows), _earnings(_components(view)), Text(heading), *players]
        )

    def hand(self, view: MatchView) -> Text | None:
        if not view.HasField("my_seat"):
            return None
        mine = _unpack(view).players[view.my_seat]
        hand = Text("Hand:")
        for card in mine.hand:
            hand.append(" ").append(f"[{card}]", "bold" if card in SYMBOLS else BUILDING_STYLE)
        if mine.joker:
            hand.append(" + joker")
        for mine_kind, values in (("Coal", mine.coal_values), ("Gold", mine.gold_values)):
            if values:
                hand.append(f"   {mine_kind}: {'+'.join(map(str, values))}")
        return hand

    def task(self, view: MatchView) -> str:
        position, moves = _unpack(view), list(view.legal_moves)
        if position.phase == pb.OREGON_PHASE_START:
            tile = position.players[view.my_seat].start_tile
            example = moves[len(moves) // 2].split()[2]
            return f"Place your start tile, the {tile}: type a space, such as {example}. Or help."
        if position.phase == pb.OREGON_PHASE_REFILL:
            return "Draw a card: " + " or ".join(f"{m.split()[1]} ({m[5]})" for m in moves) + "?"
        if moves == ["end"]:
            return "Your cards allow no extra turn. Press Enter to end."
        if position.phase == pb.OREGON_PHASE_EXTRA:
            return "Spend your extra turn now? Type extra or end."
        if moves == ["pass"]:
            return "You can place nothing. Press Enter to pass and draw a new hand."
        return "Type a space for a farmer or a building. Or help, rules, quit."

    def needs_board(self, view: MatchView) -> bool:
        return _unpack(view).phase != pb.OREGON_PHASE_REFILL and view.legal_moves != ["end"]

    def is_routine(self, move: str) -> bool:
        return move == "end" or move.startswith("draw ")

    def is_news(self, effect: Effect) -> bool:
        detail = pb.OregonEffect()
        effect.detail.Unpack(detail)
        return bool(detail.drawn.face) or detail.drawn.pile not in ("landscape", "building")

    def surprises(self, move: str, typed: str) -> bool:
        return notation.JOKER in move and notation.JOKER not in typed

    def why_not(self, view: MatchView, words: Sequence[str]) -> str | None:
        position = _unpack(view)
        spaces = [word for word in words if word[:1].isalpha() and word[1:].isdecimal()]
        is_placing = position.phase in (pb.OREGON_PHASE_START, pb.OREGON_PHASE_PLACE)
        if not is_placing or len(spaces) != 1 or len(words) > 2:
            return None
        state, name = observation.from_observation(_components(view), position), spaces[0]
        building = position.players[view.my_seat].start_tile
        building = next((word for word in words if word in BUILDINGS), building)
        try:
            space = notation.empty_space(state, name)
            if building:
                notation.building_site(state, BUILDINGS.index(building), name)
        except IllegalMove as broken_rule:
            return str(broken_rule)
        if state.components.terrain[space] == "water":
            return f"{name} is water, and nothing stands on water"
        if position.phase == pb.OREGON_PHASE_START:
            return None
        column, row = notation.symbols_of(space)
        return f"your cards cannot pay for that on {name}, in column {column} and row {row}"

    def _map(
        self, view: MatchView, position: pb.OregonView, last_moves: Sequence[str]
    ) -> list[Text]:
        farmers = {
            name: seat for seat, player in enumerate(position.players) for name in player.farmers
        }
        fresh = {word for move in last_moves for word in move.split() if word in SPACE_BY_NAME}
        marked = {
            word
            for move in view.legal_moves
            if move.startswith("start") or (move.startswith("farmer") and "joker" not in move)
            for word in move.split()
        }
        margin = " " * 11
        lines = [
            Text(margin + "".join(f"{symbol:^9} " for symbol in SYMBOLS), "bold"),
            Text(
                margin
                + "".join(f" {a}  {b}  {c}  " for a, b, c in ("abc", "def", "ghi", "jkl", "mno"))
            ),
        ]
        for row, marks in enumerate(_components(view).map):
            symbol = "" if row % 2 else SYMBOLS[row // 2]
            line = Text.assemble((f"{symbol:<8}", "bold"), f"{row + 1:>2} ")
            for column, terrain in enumerate(marks):
                name = components.SPACE_NAMES[row * components.WIDTH + column]
                flag = "*" if name in fresh else " "
                if name in farmers:
                    line.append(" ").append(
                        self.mark(farmers[name]) + flag, self.style(farmers[name])
                    )
                elif name in position.buildings:
                    line.append(position.buildings[name][:2].title(), BUILDING_STYLE).append(flag)
                elif name in marked:
                    line.append("[", "bold").append(terrain, TERRAIN_STYLES[terrain]).append(
                        "]", "bold"
                    )
                else:
                    line.append(f" {terrain} ", TERRAIN_STYLES[terrain])
                if column % 3 == 2:
                    line.append(" ")
            lines.append(line)
        return lines

    def _player(self, view: MatchView, position: pb.OregonView, seat: int) -> Text:
        player = position.players[seat]
        line = Text("> " if view.HasField("to_move") and view.to_move == seat else "  ")
        line += self.column_label(view, seat, NAME_WIDTH)
        joker, extra = ("yes" if active else "-" for active in (player.joker, player.extra_turn))
        line.append(f"{view.scores[seat]:>5}", "bold")
        line.append(f"{player.farmers_left:>4} left{joker:>7}{extra:>7}")
        line.append(f"{player.coal_tiles:>6}{player.gold_tiles:>6}")
        if player.start_tile:
            return line.append(f"  start: {player.start_tile}")
        return line.append(f"  {player.landscape_cards} land, {player.building_cards} building")


def _components(view: MatchView) -> Components:
    return cast(Oregon, with_set(OREGON, view.component_json)).tables


def _earnings(tables: Components) -> Text:
    pays = [f"{points}" for points in tables.points]
    pays[CHURCH] = "1 a farmer"
    pays[WAREHOUSE] += "+joker"
    pays[STATION] += "+extra"
    pays[-2:] = tables.tile_range(COAL, "-"), tables.tile_range(GOLD, "-")
    listed = ", ".join(
        f"{name[:2].title()} {pay}" for name, pay in zip(BUILDINGS, pays, strict=True)
    )
    return Text(f"{listed}; group of 3: {tables.group_points}", "dim")


def _legend(position: pb.OregonView) -> list[Text]:
    lines = [Text(f"{'tiles left':>17}", "dim")]
    for building in BUILDINGS:
        code = (building[:2].title(), BUILDING_STYLE)
        lines.append(Text.assemble(" ", code, f" {building:<12}{position.stacks[building]}"))
    keys = (" . plain  ~ water", " ^ mount. = rail", " [ ] you can place", "  *  just placed")
    return [*lines, *(Text(key, "dim") for key in keys)]


def _unpack(view: MatchView) -> pb.OregonView:
    position = pb.OregonView()
    view.state.Unpack(position)
    return position
