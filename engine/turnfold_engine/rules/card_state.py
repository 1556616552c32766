"""A position with a deck and hidden hands, whose moves are plain text."""

from collections.abc import Iterable, Sequence
from typing import Any, ClassVar, Final

from mypy_extensions import i64

from turnfold_engine.rules.rng import Rng
from turnfold_engine.rules.state import CHANCE, OVER, State

SPECTATOR: Final = -1
# In place of a seat, for a card that is turned up.
DISCARDS: Final = -1


class Actions:
    """A number for each move, and then for the draw of each card."""

    def __init__(self, moves: Iterable[str], cards: Iterable[str]) -> None:
        self.of_move = {move: number for number, move in enumerate(dict.fromkeys(moves))}
        faces = sorted(set(cards))
        self.of_card = {card: len(self.of_move) + number for number, card in enumerate(faces)}
        self.texts = [*self.of_move, *faces]


ACTIONS_BY_CLASS: Final[dict[object, Actions]] = {}


class CardState(State):
    """Write `__init__(players)`, `moves`, `play` and `scores`, and name the three below.

    Change a hand only through the methods here, which keep track of who knows what.
    """

    cards: ClassVar[Sequence[str]]
    """The whole deck, as names in lower case. Repeat a name for each copy."""
    every_move: ClassVar[Sequence[str]]
    """The text of each move that a seat can ever make."""
    public: ClassVar[Sequence[str]] = ()
    """Your own attributes that change. All may see them, and they hold JSON-like values."""

    def __init__(self, players: int) -> None:
        self.turn = 0
        """The seat that moves once the cards are drawn. OVER ends the game, and opens all hands."""
        self.hands: list[list[str]] = [[] for _ in range(players)]
        self.discards: list[str] = []
        """Face up, with the latest last. You may move cards from here to a public attribute."""
        self._deck = sorted(self.cards)
        self._due: list[int] = []
        self._seen: dict[tuple[int, int], list[str]] = {}
        """By viewer and seat, the cards known to be in that hand. The lists are never changed."""
        self._told: list[tuple[int | None, str, str, Sequence[int]]] | None = None
        if type(self) not in ACTIONS_BY_CLASS:
            ACTIONS_BY_CLASS[type(self)] = Actions(self.every_move, self.cards)
        self._actions = ACTIONS_BY_CLASS[type(self)]

    def moves(self) -> Iterable[str]:
        """Those of the seat in `turn`. They may depend on its own hand, but on no other."""
        raise NotImplementedError("a CardState must define moves()")

    def play(self, move: str) -> None:
        """Make one of `moves()`."""
        raise NotImplementedError("a CardState must define play()")

    def cards_left(self) -> int:
        """In the deck, after the draws that are due."""
        return len(self._deck) - len(self._due)

    def draw(self, seat: int, count: int = 1) -> None:
        """As far as the deck lasts. The cards arrive after `play` or `__init__` has returned."""
        self._due += [seat] * min(count, self.cards_left())

    def turn_up(self, count: int = 1) -> None:
        """As `draw`, but onto the discards."""
        self.draw(DISCARDS, count)

    def reshuffle(self) -> None:
        """Put the discards back in the deck."""
        self._deck, self.discards = sorted(self._deck + self.discards), []

    def discard(self, seat: int, card: str) -> None:
        """Play a card face up. The move's text or `tell` should name it."""
        self.hands[seat].remove(card)
        self.discards.append(card)
        for (viewer, owner), known in self._seen.items():
            if owner == seat:
                self._seen[viewer, owner] = without(known, [card])

    def show(self, seat: int, to: int | None = None) -> None:
        """Show a hand to one seat, or to all."""
        viewers = self._viewers() if to is None else [seat, to]
        for viewer in viewers:
            self._seen[viewer, seat] = self.hands[seat][:]
        self._tell(seat, f"shows {_listed(self.hands[seat])}", "shows a hand in secret", viewers)

    def swap(self, seat: int, other: int) -> None:
        """Exchange two whole hands."""
        for viewer in self._viewers():
            known = self._known(viewer, other), self._known(viewer, seat)
            self._seen[viewer, seat], self._seen[viewer, other] = known
        self.hands[seat], self.hands[other] = self.hands[other], self.hands[seat]
        for one in (seat, other):
            self._tell(one, f"gets {_listed(self.hands[one])}", "gets another hand", (seat, other))

    def tell(self, seat: int | None, text: str) -> None:
        """Tell everybody what follows from a move. With a seat, the text follows its name."""
        self._tell(seat, text, text, ())

    def to_move(self) -> i64:
        return CHANCE if self._due else self.turn

    def legal_actions(self) -> list[int]:
        if self._due:
            return [self._actions.of_card[card] for card in self._deck]
        moves, numbers = [] if self.turn == OVER else list(self.moves()), self._actions.of_move
        for move in moves:
            if move not in numbers:
                raise ValueError(f"every_move leaves out {move!r}")
        return [numbers[move] for move in dict.fromkeys(moves)]

    def apply(self, action: i64) -> None:
        text = self._actions.texts[action]
        if not self._due:
            self.play(text)
            return
        self._deck.remove(text)
        if (seat := self._due.pop(0)) == DISCARDS:
            self.discards.append(text)
            self.tell(None, f"{text} is turned up")
        else:
            self.hands[seat] = sorted([*self.hands[seat], text])
            self._tell(seat, f"draws {text}", "draws a card", (seat,))

    def clone(self) -> "CardState":
        twin = type(self)(len(self.hands))
        twin.turn, twin.hands, twin.discards = self.turn, copied(self.hands), self.discards[:]
        twin._deck, twin._due, twin._seen = self._deck[:], self._due[:], self._seen.copy()
        for name in self.public:
            setattr(twin, name, copied(getattr(self, name)))
        return twin

    def redeal(self, seat: i64, rng: Rng) -> None:
        known = [self._known(seat, owner) for owner in range(len(self.hands))]
        deck = self._unseen(seat)
        for owner, hand in enumerate(self.hands):
            dealt = [deck.pop(rng.below(len(deck))) for _ in range(len(hand) - len(known[owner]))]
            self.hands[owner] = sorted(known[owner] + dealt)
        # What the others have seen is hidden from this seat too.
        self._deck, self._seen = deck, {(seat, owner): cards for owner, cards in enumerate(known)}

    def _viewers(self) -> list[int]:
        return list(range(SPECTATOR, len(self.hands)))

    def _known(self, viewer: int, seat: int) -> list[str]:
        is_open = viewer == seat or self.to_move() == OVER
        return self.hands[seat][:] if is_open else self._seen.get((viewer, seat), [])

    def _unseen(self, viewer: int) -> list[str]:
        cards = self._deck[:]
        for seat, hand in enumerate(self.hands):
            cards += without(hand, self._known(viewer, seat))
        return sorted(cards)

    def _tell(self, seat: int | None, text: str, to_others: str, viewers: Sequence[int]) -> None:
        if self._told is not None:
            self._told.append((seat, text, to_others, viewers))


def without(cards: list[str], taken: Iterable[str]) -> list[str]:
    """One copy goes for each that is taken, if there is one."""
    left = cards[:]
    for card in taken:
        if card in left:
            left.remove(card)
    return left


def copied(value: Any) -> Any:
    """A JSON-like value, far faster than by deepcopy."""
    if isinstance(value, list):
        return [copied(item) for item in value]
    return {key: copied(value[key]) for key in value} if isinstance(value, dict) else value


def _listed(cards: Sequence[str]) -> str:
    return ", ".join(cards) or "no cards"
