"""Zones of cards, and the ways in which cards move between them."""

from bisect import insort
from collections.abc import Iterable, Sequence
from typing import Final, Literal, NamedTuple, TypeAlias

from turnfold_engine.rules.cards.knowledge import (
    ALL_VIEWERS,
    EMPTIED,
    LACKED,
    MOVED,
    REPLACED,
    SHOWN,
    SWAPPED,
)
from turnfold_engine.rules.cards.ledger import DRAW, Ledger, Line, bit_of

SeenBy: TypeAlias = Literal["all", "owner", "nobody"]
NO_ZONE: Final = -1


class Spot(NamedTuple):
    """What never changes about a zone."""

    name: str
    owner: int | None
    number: int
    bit: int
    """This is 0 if all see the zone."""
    viewers: int
    is_ordered: bool


class Zone(list[str]):
    """A pile, a hand or a row. Read it as a list of cards' names, and change it by these methods.

    A `verb`, such as "discards", words the log's line. Each viewer is told only the cards it sees.
    """

    __slots__ = ("ledger", "spot")
    ledger: Ledger
    spot: Spot

    def give(
        self, cards: str | Iterable[str], to: "Zone", verb: str = "", *, face_up: bool = False
    ) -> None:
        """Move one card or several. Whoever sees either zone sees them, or all do if `face_up`."""
        moved = [cards] if isinstance(cards, str) else list(cards)
        for card in moved:
            try:
                self.remove(card)
            except ValueError:
                raise ValueError(f"there is no {card!r} in {spaced(self.spot.name)}") from None
        to.extend(moved)
        here, there, ledger = self.spot, to.spot, self.ledger
        if not there.is_ordered:
            to.sort()
        viewers = ALL_VIEWERS if face_up else here.viewers | there.viewers
        if moved and (here.bit or there.bit):
            ledger.facts.append((MOVED if self else EMPTIED, here.bit, there.bit, moved, viewers))
        if ledger.lines is not None and moved:
            _tell_of_move(ledger, here, there, sorted(moved), verb, viewers)

    def deal(self, to: "Zone", count: int = 1, *, refill: "Zone | None" = None) -> None:
        """Move random cards, as far as they last. They arrive after your method has returned.

        Whenever this zone runs out, the cards of `refill` are shuffled into it.
        """
        if count > 0:
            spare = NO_ZONE if refill is None else refill.spot.number
            self.ledger.enqueue((DRAW, self.spot.number, to.spot.number, count, spare))

    def swap(self, other: "Zone") -> None:
        """Exchange all the cards of two zones."""
        here, there, mine, theirs = self.spot, other.spot, self[:], other[:]
        self[:] = theirs if here.is_ordered else sorted(theirs)
        other[:] = mine if there.is_ordered else sorted(mine)
        facts = self.ledger.facts
        facts.append((SWAPPED, here.bit, there.bit, (), 0))
        # Whoever sees just one of the two has seen its old cards go, and its new ones come.
        for hidden, left, came, seen in ((here, mine, theirs, there), (there, theirs, mine, here)):
            if viewers := seen.viewers & ~hidden.viewers:
                facts.append((SHOWN, hidden.bit, 0, left, viewers))
                facts.append((REPLACED, hidden.bit, 0, came, viewers))
        viewers = here.viewers | there.viewers
        for spot, cards in ((here, theirs), (there, mine)):
            self.ledger.tell(spot.owner, f"gets {listed(cards)}", "gets another hand", viewers)

    def show(self, to: int | None = None) -> None:
        """Show all these cards to one seat, or to everybody."""
        spot = self.spot
        viewers = ALL_VIEWERS if to is None else spot.viewers | bit_of(to)
        self.ledger.facts.append((SHOWN, spot.bit, 0, self[:], viewers))
        if spot.owner is None:
            name = spaced(spot.name)
            self.ledger.tell(to, f"sees {listed(self)}", f"looks at the {name}", viewers)
        else:
            self.ledger.tell(spot.owner, f"shows {listed(self)}", "shows a hand in secret", viewers)

    def lacks(self, cards: Sequence[str]) -> None:
        """Note that all now know this zone to hold none of these cards, as after a void."""
        if not set(cards).isdisjoint(self):
            raise ValueError(f"lacks() names a card that is in {self.spot.name}")
        self.ledger.facts.append((LACKED, self.spot.bit, 0, tuple(cards), ALL_VIEWERS))

    def gain(self, card: str, market: dict[str, int]) -> None:
        """Take a card, face up, from its stack in a market."""
        if not market.get(card):
            raise ValueError(f"the market has no {card!r}")
        market[card] -= 1
        self._receive(card)

    def place(self, card: str, grid: dict[str, str], at: str) -> None:
        """Put a card, face up, on an empty place of a grid."""
        if grid.get(at) != "":
            raise ValueError(f"{at!r} is not an empty place of the grid")
        self.remove(card)
        grid[at] = card
        self.ledger.facts.append((MOVED if self else EMPTIED, self.spot.bit, 0, (card,), 0))

    def pick_up(self, grid: dict[str, str], at: str) -> None:
        """Take the card that lies on a place of a grid."""
        if not (card := grid.get(at)):
            raise ValueError(f"there is no card on {at!r}")
        grid[at] = ""
        self._receive(card)

    def _receive(self, card: str) -> None:
        if self.spot.is_ordered:
            self.append(card)
        else:
            insort(self, card)
        if self.spot.bit:
            self.ledger.facts.append((MOVED, 0, self.spot.bit, (card,), 0))


def new_zone(spot: Spot, ledger: Ledger, cards: Iterable[str]) -> Zone:
    zone = Zone(cards)
    zone.spot, zone.ledger = spot, ledger
    return zone


def copies_of(zones: list[Zone], ledger: Ledger) -> list[Zone]:
    copies = list(map(Zone, zones))
    for number, zone in enumerate(zones):
        copies[number].spot, copies[number].ledger = zone.spot, ledger
    return copies


def line_of_draw(here: Spot, there: Spot, card: str) -> Line:
    viewers = here.viewers | there.viewers
    if there.owner is not None:
        return there.owner, f"draws {card}", "draws a card", viewers, 0
    return None, f"{card} is turned up", f"a card goes to the {spaced(there.name)}", viewers, 0


def _tell_of_move(
    ledger: Ledger, here: Spot, there: Spot, cards: list[str], verb: str, viewers: int
) -> None:
    """With no verb, say nothing of what all had in sight, or of the card that the move names."""
    is_named = len(cards) == 1 and f" {cards[0]} " in f" {ledger.move} "
    if is_named and viewers != ALL_VIEWERS:
        ledger.named_in_secret = cards[0]
    if not verb and (is_named or not here.bit):
        return
    seat = next((one for one in (here.owner, there.owner, ledger.mover) if one is not None), None)
    number = "a card" if len(cards) == 1 else f"{len(cards)} cards"
    words = f"{verb} {{}}" if verb else f"moves {{}} to the {spaced(there.name)}"
    ledger.tell(seat, words.replace("{}", listed(cards)), words.replace("{}", number), viewers)


def listed(cards: Sequence[str]) -> str:
    return ", ".join(cards) or "no cards"


def spaced(name: str) -> str:
    return name.replace("_", " ").strip()
