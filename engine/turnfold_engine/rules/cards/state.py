"""A position made of zones of cards, whose moves are plain text."""

from bisect import insort
from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import copy
from typing import Any, ClassVar, Final

from mypy_extensions import i64

from turnfold_engine.rules.cards.actions import Actions, actions_for
from turnfold_engine.rules.cards.dealing import deal
from turnfold_engine.rules.cards.knowledge import (
    ALL_VIEWERS,
    EMPTIED,
    MOVED,
    REPLACED,
    SEEN,
    SHOWN,
    Fact,
    Knowledge,
    learn,
)
from turnfold_engine.rules.cards.layout import Layout
from turnfold_engine.rules.cards.ledger import (
    ASK,
    CALL,
    DRAW,
    PICK,
    ROLL,
    Ledger,
    Line,
    Step,
    bit_of,
)
from turnfold_engine.rules.cards.zones import (
    NO_ZONE,
    SeenBy,
    Zone,
    copies_of,
    line_of_draw,
    new_zone,
    spaced,
)
from turnfold_engine.rules.rng import Rng
from turnfold_engine.rules.state import CHANCE, OVER, State

DONE: Final = "done"
DECK: Final = "_deck"
MOST_CALLS_IN_A_ROW: Final = 10_000


class CardState(State):
    """Write `__init__(players)`, `moves`, `play` and `scores`, and name the three below.

    Move cards only through the methods here and those of a Zone, which track who knows what.
    """

    cards: ClassVar[Sequence[str]] = ()
    """The shared deck, if there is one, as names in lower case. Repeat a name for each copy."""
    every_move: ClassVar[Sequence[str]] = ()
    """The text of each move that a seat can ever make."""
    public: ClassVar[Sequence[str]] = ()
    """Your own attributes that change. All may see them, and they hold JSON-like values."""

    def __init__(self, players: int, every_move: Iterable[str] | None = None) -> None:
        """Pass `every_move` here if it depends on the components."""
        self.turn = 0
        """The seat that moves once nothing is queued. OVER ends the game, and opens all hands."""
        moves = self.every_move if every_move is None else every_move
        self._actions: Actions = actions_for(tuple(moves), tuple(self.cards))
        self._layout = Layout(players)
        self._ledger = Ledger([], [])
        self._zones: list[Zone] = []
        self._out: tuple[int, ...] = ()
        self._learnt: dict[int, tuple[int, Knowledge]] = {}
        """By viewer, how many facts it has learnt and what it then knew. These never change."""
        self._guess: tuple[int, Knowledge, list[list[str]]] | None = None
        """After a redeal: the seat, what it knew, and the cards of each zone."""
        self._deck = self._add(DECK, None, "nobody", False, self.cards)
        self.draw_pile = self._deck
        """The shared deck, which starts with `cards`. A game may use this name otherwise."""
        self._discards = self._add("discards", None, "all", True, ())
        self.hands = self.add_seat_zones("hands", "owner")

    @property
    def discards(self) -> Zone:
        """Face up, with the latest last. You may move cards from here to a public attribute."""
        return self._discards

    @discards.setter
    def discards(self, cards: Any) -> None:
        spot = self._discards.spot
        self._discards = self._zones[spot.number] = new_zone(spot, self._ledger, cards)

    def moves(self) -> Iterable[str]:
        """Those of the seat in `turn`. They may depend on its own hand, but on no other."""
        raise NotImplementedError("a CardState must define moves()")

    def play(self, move: str) -> None:
        """Make one of `moves()`."""
        raise NotImplementedError("a CardState must define play()")

    def turn_prompt(self) -> str:
        """What the table asks of the seat in `turn`. Everybody may be shown it."""
        return ""

    def add_zone(
        self, name: str, seen_by: SeenBy, cards: Iterable[str] = (), *, ordered: bool = False
    ) -> Zone:
        """Make a shared zone, for the attribute of that name. All know the cards it starts with."""
        return self._add(name, None, seen_by, ordered, cards)

    def add_seat_zones(
        self, name: str, seen_by: SeenBy, cards: Sequence[str] = (), *, ordered: bool = False
    ) -> list[Zone]:
        """Make a zone for each seat, as `add_zone` does."""
        seats = range(self._layout.players)
        return [self._add(name, seat, seen_by, ordered, cards) for seat in seats]

    def add_market(self, name: str, stacks: Mapping[str, int]) -> dict[str, int]:
        """Make face-up stacks, each of one card, for the attribute of that name."""
        self._layout.add_open(name, "market", list(stacks))
        return dict(stacks)

    def add_grid(self, name: str, columns: int, rows: int) -> dict[str, str]:
        """Make face-up places from "a1" on, for the attribute of that name. Each holds "" yet."""
        return dict.fromkeys(self._layout.add_grid(name, columns, rows), "")

    def team_up(self, *teams: Sequence[int]) -> None:
        """Say in `__init__` which seats play together, so that the table shows it."""
        self._layout.teams = [list(team) for team in teams]

    def knock_out(self, seat: int) -> None:
        """Have the table show that a seat is out. Your rules still pass the turn by it."""
        self._out = (*self._out, seat)

    def cards_left(self) -> int:
        """In the deck, after the draws that are due."""
        left, deck = len(self._deck), self._deck.spot.number
        for step in self._ledger.queue:
            if step[0] == DRAW and step[1] == deck:
                left -= step[3]
        return max(left, 0)

    def draw(self, seat: int, count: int = 1) -> None:
        """As far as the deck lasts. The cards arrive after `play` or `__init__` has returned."""
        self._deck.deal(self.hands[seat], min(count, self.cards_left()))

    def turn_up(self, count: int = 1) -> None:
        """As `draw`, but onto the discards."""
        self._deck.deal(self._discards, min(count, self.cards_left()))

    def reshuffle(self) -> None:
        """Put the discards back in the deck."""
        self._discards.give(self._discards, self._deck)

    def discard(self, seat: int, card: str) -> None:
        """Play a card face up. The move's text or `tell` should name it."""
        lines, self._ledger.lines = self._ledger.lines, None
        self.hands[seat].give(card, self._discards)
        self._ledger.lines = lines

    def show(self, seat: int, to: int | None = None) -> None:
        """Show a hand to one seat, or to all."""
        self.hands[seat].show(to)

    def swap(self, seat: int, other: int) -> None:
        """Exchange two whole hands."""
        self.hands[seat].swap(self.hands[other])

    def tell(self, seat: int | None, text: str) -> None:
        """Tell everybody what follows from a move. With a seat, the text follows its name."""
        self._ledger.tell(seat, text)

    def tell_points(self, seat: int, text: str, points: int) -> None:
        """As `tell`, with the change to the seat's score. The text names a line of the result."""
        self._ledger.tell(seat, text, points=points)

    def afterwards(self, method: Callable[..., None], *arguments: Any) -> None:
        """Call a method of yours once all that you have queued is done. All see the arguments."""
        self._ledger.enqueue((CALL, self._name_of(method), *arguments))

    def roll_die(self, faces: Sequence[str] | Mapping[str, int], then: Callable[..., None]) -> None:
        """Queue a roll that all see, and then `then(face)`. A mapping gives each face a weight."""
        weights = faces.items() if isinstance(faces, Mapping) else [(face, 1) for face in faces]
        outcomes = [face for face, weight in weights for _ in range(weight)]
        if not outcomes or not all(isinstance(face, str) for face in outcomes):
            raise ValueError('a die needs faces that are texts, such as "1" or "storm"')
        self._ledger.enqueue((ROLL, self._name_of(then), *outcomes))

    def ask_seat(
        self, seat: int, prompt: str, moves: Callable[..., Iterable[str]], then: Callable[..., None]
    ) -> None:
        """Queue a question, in or out of turn: one of `moves(seat)`, for `then(seat, move)`."""
        self._ledger.enqueue((ASK, seat, prompt, self._name_of(moves), self._name_of(then)))

    def ask_for_cards(
        self,
        seat: int,
        prompt: str,
        verb: str,
        source: Zone,
        to: Zone,
        *,
        least: int = 0,
        most: int = 99,
        then: Callable[..., None] | None = None,
    ) -> None:
        """Queue a choice of cards to move, by "VERB CARD" and "done", for `then(seat, count)`."""
        if not source.spot.viewers & bit_of(seat):
            raise ValueError(f"seat {seat} cannot choose from {source.spot.name} without seeing it")
        zones = source.spot.number, to.spot.number
        method = "" if then is None else self._name_of(then)
        self._ledger.enqueue((PICK, seat, prompt, verb, *zones, least, most, 0, method))

    def to_move(self) -> i64:
        if not (queue := self._ledger.queue):
            return self.turn
        kind = queue[0][0]
        seat: int = CHANCE if kind in (DRAW, ROLL) else queue[0][1]
        return seat

    def legal_actions(self) -> list[int]:
        if not (queue := self._ledger.queue):
            return [] if self.turn == OVER else self._actions.of_moves(self.moves())
        step = queue[0]
        if step[0] == ASK:
            return self._actions.of_moves(getattr(self, step[3])(step[1]))
        if step[0] == PICK:
            picks = [f"{step[3]} {card}" for card in self._zones[step[4]]]
            return self._actions.of_moves([*picks, DONE] if step[8] >= step[6] else picks)
        outcomes = self._zones[step[1]] if step[0] == DRAW else step[2:]
        return [self._actions.of_outcome(outcome) for outcome in outcomes]

    def random_action(self, rng: Rng) -> i64:
        if (queue := self._ledger.queue) and queue[0][0] == DRAW:
            source = self._zones[queue[0][1]]
            return self._actions.of_outcome(source[rng.below(len(source))])
        actions = self.legal_actions()
        return actions[rng.below(len(actions))]

    def apply(self, action: i64) -> None:
        text, ledger = self._actions.texts[action], self._ledger
        ledger.cursor = 0
        if not (queue := ledger.queue):
            self.play(text)
        elif (step := queue[0])[0] == DRAW:
            if self._take_draw(step, text):
                return
        else:
            del queue[0]
            if step[0] == ROLL:
                ledger.tell(None, f"the die shows {text}")
                getattr(self, step[1])(text)
            elif step[0] == ASK:
                getattr(self, step[4])(step[1], text)
            else:
                self._take_pick(step, text)
        if queue:
            self._settle()

    def clone(self) -> "CardState":
        twin = copy(self)
        twin._ledger = ledger = Ledger(self._ledger.facts[:], self._ledger.queue[:])
        twin._learnt = self._learnt.copy()
        twin._zones = zones = copies_of(self._zones, ledger)
        for name, first, last in self._layout.attributes:
            setattr(twin, name, zones[first] if last == NO_ZONE else zones[first:last])
        if self.draw_pile is self._deck:
            twin.draw_pile = twin._deck
        for name in self._layout.open_names:
            setattr(twin, name, getattr(self, name).copy())
        for name in self.public:
            if isinstance(value := getattr(self, name), (list, dict)):
                setattr(twin, name, copied(value))
        return twin

    def redeal(self, seat: i64, rng: Rng) -> None:
        self._deal_to_fit(seat, self._knowledge(seat), rng)

    def _add(
        self, name: str, owner: int | None, seen_by: SeenBy, ordered: bool, cards: Iterable[str]
    ) -> Zone:
        held = list(cards) if ordered else sorted(cards)
        zone = new_zone(self._layout.add(name, owner, seen_by, ordered, held), self._ledger, held)
        self._zones.append(zone)
        return zone

    def _name_of(self, method: Callable[..., Any]) -> str:
        if getattr(method, "__self__", None) is not self:
            raise ValueError("only a method of the state can be queued, such as self.end_turn")
        return method.__name__

    def _take_draw(self, step: Step, card: str) -> bool:
        """Return whether the same step goes on at once."""
        _, first, second, count, spare = step
        source, target, ledger = self._zones[first], self._zones[second], self._ledger
        here, there = source.spot, target.spot
        source.remove(card)
        if there.is_ordered:
            target.append(card)
        else:
            insort(target, card)
        ledger.facts.append((MOVED if source else EMPTIED, here.bit, there.bit, (card,), 0))
        if ledger.lines is not None:
            ledger.lines.append(line_of_draw(here, there, card))
        if count == 1:
            del ledger.queue[0]
            return False
        ledger.queue[0] = DRAW, first, second, count - 1, spare
        return len(source) > 0

    def _lone_line(self, action: int) -> Line | None:
        """Return the line of a draw from which nothing else follows, without making it."""
        if not (queue := self._ledger.queue) or queue[0][0] != DRAW:
            return None
        source, target = self._zones[queue[0][1]], self._zones[queue[0][2]]
        if (queue[0][3] > 1 and len(source) > 1) or (queue[0][3] == 1 == len(queue)):
            return line_of_draw(source.spot, target.spot, self._actions.texts[action])
        return None

    def _take_pick(self, step: Step, move: str) -> None:
        if move == DONE:
            self._end_picks(step)
            return
        self._zones[step[4]].give(move[len(step[3]) + 1 :], self._zones[step[5]])
        self._ledger.enqueue((*step[:8], step[8] + 1, step[9]))

    def _end_picks(self, step: Step) -> None:
        if step[9]:
            getattr(self, step[9])(step[1], step[8])

    def _settle(self) -> None:
        """Do what is queued, up to the next draw or decision."""
        ledger, queue = self._ledger, self._ledger.queue
        for _ in range(MOST_CALLS_IN_A_ROW):
            if not queue:
                return
            step, ledger.cursor = queue[0], 0
            if step[0] == DRAW:
                if self._zones[step[1]] or self._refill(step):
                    return
                del queue[0]
            elif step[0] == CALL:
                del queue[0]
                getattr(self, step[1])(*step[2:])
            elif step[0] == PICK and (step[8] >= step[7] or not self._zones[step[4]]):
                del queue[0]
                self._end_picks(step)
            else:
                return
        raise ValueError("afterwards() goes round for ever, with no draw and no decision")

    def _refill(self, step: Step) -> bool:
        if step[4] == NO_ZONE or not (spare := self._zones[step[4]]):
            return False
        self._ledger.tell(spare.spot.owner, f"shuffles the {spaced(spare.spot.name)}")
        spare.give(spare, self._zones[step[1]])
        return True

    def _knowledge(self, viewer: int) -> Knowledge:
        """Return what a viewer knows of the zones that it cannot see. Never change it."""
        facts, blind = self._ledger.facts, self._layout.blind[viewer]
        count, known = self._learnt.get(viewer) or (0, self._first_knowledge(viewer))
        if count < len(facts):
            known = learn(known, facts[count:], bit_of(viewer), blind)
        self._learnt[viewer] = len(facts), known
        if self.turn != OVER or self._ledger.queue:
            return known
        hands: list[Fact] = [(SHOWN, one.spot.bit, 0, one, ALL_VIEWERS) for one in self.hands]
        return learn(known, hands, bit_of(viewer), blind)

    def _first_knowledge(self, viewer: int) -> Knowledge:
        """After a redeal, a seat is taken to know its own cards and what the redealer deduced."""
        layout, blind = self._layout, self._layout.blind[viewer]
        if self._guess is None:
            return {bit: cards for bit, cards in layout.first_cards.items() if bit & blind}
        seat, known, held = self._guess
        own, blurred = ~layout.blind[seat], dict[int, list[str]]()
        for mask, cards in known.items():
            family = layout.family_of(mask)
            wider = family if mask & SEEN else mask | family & own
            blurred[wider] = sorted(blurred.get(wider, []) + cards)
        looks: list[Fact] = []
        for zone, cards in zip(self._zones, held, strict=True):
            if (bit := zone.spot.bit) & own and cards:
                family = layout.family_of(bit)
                blurred[family] = sorted(blurred.get(family, []) + cards)
            if bit & ~blind:
                looks += [(SHOWN, bit, 0, cards, ALL_VIEWERS), (REPLACED, bit, 0, (), ALL_VIEWERS)]
        return learn(blurred, looks, bit_of(viewer), ~SEEN)

    def _deal_to_fit(self, seat: int, known: Knowledge, rng: Rng) -> None:
        blind = self._layout.blind[seat]
        hidden = {zone.spot.bit: zone for zone in self._zones if zone.spot.bit & blind}
        sizes = {bit: len(zone) for bit, zone in hidden.items()}
        for bit, cards in deal(known, sizes, rng).items():
            hidden[bit][:] = cards
        # What the others have seen is hidden from this seat too.
        self._ledger.facts, self._learnt = [], {seat: (0, known)}
        self._guess = seat, known, list(map(list.copy, self._zones))


def copied(value: Any) -> Any:
    """A JSON-like value, far faster than by deepcopy."""
    if isinstance(value, list):
        return [copied(item) if isinstance(item, (list, dict)) else item for item in value]
    return {key: copied(value[key]) for key in value} if isinstance(value, dict) else value
