"""Cinque Terre in the terminal."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import cast

from rich.text import Text

from turnfold.v1 import cinque_terre_pb2 as pb
from turnfold.v1.event_pb2 import Effect
from turnfold.v1.match_pb2 import MatchView
from turnfold_cli.table.renderer import Renderer
from turnfold_engine.games.cinque_terre.components import (
    CARDS_TO_END,
    FIELDS,
    LONGEST_MOVE,
    PRODUCE,
    SPACES,
    Components,
    village_at,
)
from turnfold_engine.games.cinque_terre.game import CinqueTerre
from turnfold_engine.rules.component_sets import with_set

CINQUE_TERRE = CinqueTerre()
PRODUCE_STYLES = {
    "garlic": "grey78",
    "grapes": "medium_purple1",
    "lemons": "yellow1",
    "mushrooms": "tan",
    "olives": "dark_sea_green",
    "oranges": "dark_orange",
    "tomatoes": "red1",
    "zucchini": "green3",
}
KEY = "x9 cubes left   5 price (. is {0})   5{1} {1} has sold it there   ! your secret orders"
SCORE_COLUMNS = {
    "sales": "sales",
    "vendor": "vendors",
    "public-order": "public",
    "private-order": "private",
    "starting-order": "starting",
}
NEWS = ("sold", "scored", "order_kept", "order_turned_up", "reshuffled", "ending")

WIDTH = 80
NAME_WIDTH = 16
# A price and the marks of five players.
CELL_WIDTH = 6
ORDER_WIDTH = 40


class CinqueTerreRenderer(Renderer):
    shares_verbs = True
    colours = (
        ("R", "bright_red"),
        ("B", "bright_blue"),
        ("G", "bright_green"),
        ("Y", "bright_yellow"),
        ("P", "bright_magenta"),
    )

    def board(self, view: MatchView, last_moves: Sequence[str]) -> Text:
        position, tables = _unpack(view), _components(view)
        key = KEY.format(tables.price_without_die, self.mark(0))
        lines = [*self._road(view, position), Text(key, "dim")]
        if position.phase == pb.CINQUE_TERRE_PHASE_OVER:
            return Text("\n").join([*lines, *self._final_scores(view, position)])
        mine = _own_player(view, position)
        heading = "Orders, face up" + (" (+ you have sold it):" if mine else ":")
        orders = [_order(tables, number, mine) for number in position.face_up_orders if number]
        cards = Text("Face up: ") + _cards(position.face_up_cards)
        cards.append(f"   deck {position.deck}, discards {len(position.discards)}", "dim")
        lines += [*self._players(view, position), *_in_pairs([Text(heading), *orders]), cards]
        return Text("\n").join(lines)

    def hand(self, view: MatchView) -> Text | None:
        position, tables = _unpack(view), _components(view)
        if not (mine := _own_player(view, position)):
            return None
        lines = [_order(tables, mine.starting_order, mine).append("  (starting order)", "dim")]
        if private := [_order(tables, number, mine) for number in mine.private_orders]:
            lines += _in_pairs([Text("Your private orders:"), *private])
        hand, cart = Text("Hand: ") + _counted(mine.hand), Text("Cart: ") + _counted(mine.cart)
        if hand.cell_len > WIDTH:
            hand = Text("Hand: ") + _counted(mine.hand, 5)
        fits = hand.cell_len + cart.cell_len + 3 <= WIDTH
        lines.append(Text("   " if fits else "\n").join([hand, cart]))
        if position.drawn_order:
            lines.append(Text("You drew: ") + _order(tables, position.drawn_order, mine))
        return Text("\n").join(lines)

    def task(self, view: MatchView) -> str:
        position, moves = _unpack(view), list(view.legal_moves)
        if position.phase == pb.CINQUE_TERRE_PHASE_START:
            fields = "{}, {} or {}".format(*_components(view).field_names)
            return f"Put your cart on a field: {fields}. Or help, rules, quit."
        if position.phase == pb.CINQUE_TERRE_PHASE_CLAIM:
            return f"You win one order a turn. Type {', '.join(moves)}."
        if position.phase == pb.CINQUE_TERRE_PHASE_KEEP:
            lire = _components(view).order_lire[position.drawn_order]
            return (
                f"Type keep (+{lire} at the end if met, else -{lire}), or show to lay it face up."
            )
        if moves == ["end"]:
            return "No action is left. Press Enter to end your turn."
        verbs = {move.split()[0] for move in moves}
        forms = {
            "harvest": "harvest PRODUCE",
            "sell": "sell PRODUCE",
            "take": "take CARD|deck",
            "move": f"move 1-{LONGEST_MOVE}",
        }
        if position.open_action:
            forms[position.open_action] = f"{position.open_action} more (free)"
        offered = ", ".join(form for verb, form in forms.items() if verb in verbs)
        left = {0: "No new action", 1: "1 action"}.get(position.actions_left)
        return f"{left or f'{position.actions_left} actions'} left: {offered} or end."

    def needs_board(self, view: MatchView) -> bool:
        """Between the cubes of one action, only the hand and the cart change much."""
        position = _unpack(view)
        return not position.open_action and position.phase != pb.CINQUE_TERRE_PHASE_KEEP

    def is_routine(self, move: str) -> bool:
        return move == "end"

    def is_news(self, effect: Effect) -> bool:
        detail = pb.CinqueTerreEffect()
        effect.detail.Unpack(detail)
        if detail.HasField("order_turned_up"):
            return effect.HasField("seat")
        is_own_draw = detail.card_taken.from_deck and bool(detail.card_taken.produce)
        return is_own_draw or detail.WhichOneof("kind") in NEWS

    def surprises(self, move: str, typed: str) -> bool:
        return "with" in move.split() and "with" not in typed.split()

    def why_not(self, view: MatchView, words: Sequence[str]) -> str | None:
        if _unpack(view).phase != pb.CINQUE_TERRE_PHASE_ACT or len(words) != 1:
            return None
        if words[0] in _components(view).road:
            return f"to go there, type move {words[0]}"
        if words[0] in PRODUCE:
            return f"you can neither take, harvest nor sell {words[0]} now"
        return None

    def _road(self, view: MatchView, position: pb.CinqueTerreView) -> Iterator[Text]:
        """A line for each space, clockwise, with a column for each produce."""
        seats, mine = range(len(position.players)), _own_player(view, position)
        columns = Text(" ").join(_produce(name, CELL_WIDTH - 1) for name in PRODUCE)
        yield Text.assemble((f"{'move to':<14}{'carts':<6}", "dim"), columns)
        for space, name in enumerate(road := _components(view).road):
            distance = (space - road.index(mine.space)) % SPACES if mine and mine.space else None
            step = (
                ">" if distance == 0 else distance if distance and distance <= LONGEST_MOVE else ""
            )
            carts = self._marks(seat for seat in seats if position.players[seat].space == name)
            line = Text.assemble((f"{step:<2}{name.title():<12}", "bold" if distance == 0 else ""))
            line += _padded(carts, 6)
            if space < FIELDS:
                line += _supplies(position.fields[space])
                if space == FIELDS - 1:
                    line.append("   ").append_text(self._marks(seats, " "))
                elif space == FIELDS - 2:
                    line.append("vendor, rows", "dim")
            else:
                line += self._village(view, position, space)
            line.rstrip()
            yield line

    def _village(self, view: MatchView, position: pb.CinqueTerreView, space: int) -> Text:
        village, mine = position.villages[space - FIELDS], _own_player(view, position)
        rows = [player.rows[space - FIELDS].cubes for player in position.players]
        secret_orders = [mine.starting_order, *mine.private_orders] if mine else []
        tables = _components(view)
        wanted = {tables.part_names(part) for n in secret_orders for part in tables.order_parts[n]}
        line = Text()
        for produce in PRODUCE:
            pips = village.dice.get(produce)
            cell = Text.assemble((str(pips), "bold") if pips else (".", "dim"))
            if (village.name, produce) in wanted and produce not in rows[view.my_seat]:
                cell.append("!", "bold reverse")
            cell += self._marks(seat for seat, row in enumerate(rows) if produce in row)
            line += _padded(cell, CELL_WIDTH)
        if village.HasField("vendor"):
            line += Text(" ") + self._marks([village.vendor])
        else:
            line.append(f"{tables.vendor_lire[village_at(space)]:>2}")
        for seat, row in enumerate(rows):
            line.append(f" {len(row) or '-'}", self.style(seat) if row else "dim")
        return line

    def _players(self, view: MatchView, position: pb.CinqueTerreView) -> Iterator[Text]:
        stage = f"Round {position.round}"
        if position.ending:
            stage = f"LAST {position.turns_left} TURNS" if position.turns_left > 1 else "LAST TURN"
        columns = f"lire  won private  {'cart':<17}hand (seen)"
        yield Text.assemble((f"{stage:<{NAME_WIDTH + 2}}", "bold"), (columns, "dim"))
        for seat, player in enumerate(position.players):
            line = Text("> " if view.HasField("to_move") and view.to_move == seat else "  ")
            line += self.column_label(view, seat, NAME_WIDTH)
            line.append(f"{player.lire:>4}", "bold")
            line.append(f"{player.cards_won:>3}/{CARDS_TO_END}{player.private_order_count:>8}  ")
            line += _padded(Text(" ").join(_produce(c, 3) for c in player.cart) or Text("-"), 17)
            line.append(str(player.hand_size))
            if player.seen_cards:
                line += Text(" (") + _counted(player.seen_cards, 3) + ")"
            line.truncate(WIDTH, overflow="ellipsis")
            yield line

    def _final_scores(self, view: MatchView, position: pb.CinqueTerreView) -> Iterator[Text]:
        headings = "".join(f"{name:>9}" for name in (*SCORE_COLUMNS.values(), "total"))
        yield Text(" " * NAME_WIDTH + headings, "dim")
        for seat, player in enumerate(position.players):
            line = self.column_label(view, seat, NAME_WIDTH)
            for source in SCORE_COLUMNS:
                line.append(f"{sum(i.lire for i in player.final_score if i.source == source):>9}")
            yield line.append(f"{view.scores[seat]:>9}", "bold")

    def _marks(self, seats: Iterable[int], between: str = "") -> Text:
        return Text(between).join(Text(self.mark(seat), self.style(seat)) for seat in seats)


def _components(view: MatchView) -> Components:
    return cast(CinqueTerre, with_set(CINQUE_TERRE, view.component_json)).tables


def _supplies(field: pb.CinqueTerreField) -> Text:
    line = Text()
    for produce in PRODUCE:
        cubes = f"x{field.supply[produce]}" if produce in field.supply else ""
        line.append(f"{cubes:<{CELL_WIDTH}}", PRODUCE_STYLES[produce])
    return line


def _order(tables: Components, number: int, player: pb.CinqueTerrePlayer | None) -> Text:
    sold = {(row.village, cube) for row in player.rows for cube in row.cubes} if player else set()
    line = Text.assemble((f"#{number:<2}", "dim"), (f"{tables.order_lire[number]:>3}", "bold"))
    for village, produce in map(tables.part_names, tables.order_parts[number]):
        line.append(" +" if (village, produce) in sold else "  ", "bold green")
        line += Text(f"{village[:3].title()} ") + _produce(produce, 5)
    return line


def _in_pairs(cells: Sequence[Text]) -> Iterator[Text]:
    for first in range(0, len(cells), 2):
        left, *right = cells[first : first + 2]
        yield _padded(left, ORDER_WIDTH).append(" ") + right[0] if right else left


def _produce(name: str, letters: int | None = None) -> Text:
    return Text.assemble((name[:letters], PRODUCE_STYLES[name]))


def _cards(names: Sequence[str]) -> Text:
    return Text(" ").join(map(_produce, names)) or Text("none")


def _counted(names: Sequence[str], letters: int | None = None) -> Text:
    kinds = [
        Text(f"{count} " if count > 1 else "") + _produce(name, letters)
        for name, count in Counter(names).items()
    ]
    return Text(", ").join(kinds) or Text("empty")


def _padded(text: Text, width: int) -> Text:
    return text + " " * (width - text.cell_len)


def _own_player(view: MatchView, position: pb.CinqueTerreView) -> pb.CinqueTerrePlayer | None:
    return position.players[view.my_seat] if view.HasField("my_seat") else None


def _unpack(view: MatchView) -> pb.CinqueTerreView:
    position = pb.CinqueTerreView()
    view.state.Unpack(position)
    return position
