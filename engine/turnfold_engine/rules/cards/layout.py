"""Which zones a game has, and who sees each. It is fixed once the state's `__init__` returns."""

from string import ascii_lowercase
from typing import Any, Final

from turnfold_engine.rules.cards.knowledge import ALL_VIEWERS
from turnfold_engine.rules.cards.ledger import SPECTATOR, bit_of
from turnfold_engine.rules.cards.zones import NO_ZONE, SeenBy, Spot

# A mask of them must fit a number of an observation.
MOST_HIDDEN_ZONES: Final = 50
MOST_ROWS: Final = 26
TAKEN_NAMES: Final = ("turn", "unseen")


class Layout:
    """All the clones of a position share one."""

    def __init__(self, players: int) -> None:
        self.players = players
        self.teams: list[list[int]] = []
        self.spots: list[Spot] = []
        self.attributes: list[tuple[str, int, int]] = []
        """Each attribute's name, its first zone, and if each seat has one, where they end."""
        self.open_names: list[str] = []
        """These are the markets and the grids, which are plain dicts."""
        self.described: list[dict[str, Any]] = []
        """This is what a table needs to know of each attribute."""
        self.blind = dict.fromkeys(range(SPECTATOR, players), 0)
        """By viewer, the mask of the zones that it cannot see."""
        self.first_cards: dict[int, list[str]] = {}
        self._hidden = 0
        self._are_mixed = False

    def add(
        self, name: str, owner: int | None, seen_by: SeenBy, is_ordered: bool, cards: list[str]
    ) -> Spot:
        if seen_by not in ("all", "nobody") and (seen_by != "owner" or owner is None):
            choices = '"all" or "nobody"' if owner is None else '"all", "owner" or "nobody"'
            raise ValueError(f"{name} is seen by {choices}, not {seen_by!r}")
        if is_ordered and seen_by != "all":
            raise ValueError(f"{name} is hidden, and so has no order; make its top another zone")
        viewers = {"all": ALL_VIEWERS, "owner": bit_of(owner or 0), "nobody": 0}[seen_by]
        number, bit = len(self.spots), 0 if seen_by == "all" else self._next_bit(viewers)
        if bit and cards:
            self.first_cards[bit] = cards
            self._are_mixed = self._are_mixed or owner is None
        if not owner:
            self._describe(name, {"kind": "cards", "seen_by": seen_by, "ordered": is_ordered})
            self.described[-1]["by_seat"] = owner is not None
            last = NO_ZONE if owner is None else number + self.players
            # The discards are a property, whose setter would copy them once more.
            self.attributes.append(("_discards" if name == "discards" else name, number, last))
        self.spots.append(Spot(name, owner, number, bit, viewers, is_ordered))
        return self.spots[-1]

    def add_open(self, name: str, kind: str, order: list[str]) -> None:
        self._describe(name, {"kind": kind, "order": order})
        self.open_names.append(name)

    def add_grid(self, name: str, columns: int, rows: int) -> list[str]:
        if not (1 <= columns <= MOST_ROWS and 1 <= rows <= MOST_ROWS):
            raise ValueError(f"a grid has 1 to {MOST_ROWS} columns and rows")
        letters = ascii_lowercase[:columns]
        self.add_open(name, "grid", [])
        return [f"{letter}{row}" for row in range(1, rows + 1) for letter in letters]

    def family_of(self, mask: int) -> int:
        """Return the zones that these are likely to mix with. With no shared deck, a seat's own."""
        owners = {spot.owner for spot in self.spots if spot.bit & mask}
        return sum([spot.bit for spot in self.spots if self._are_mixed or spot.owner in owners])

    def _describe(self, name: str, fields: dict[str, Any]) -> None:
        if name in TAKEN_NAMES or any(one["name"] == name for one in self.described):
            raise ValueError(f"the name {name!r} is taken; give the zone another")
        self.described.append({"name": name, **fields})

    def _next_bit(self, viewers: int) -> int:
        if self._hidden == MOST_HIDDEN_ZONES:
            raise ValueError(f"a game has at most {MOST_HIDDEN_ZONES} hidden zones")
        self._hidden += 1
        for viewer in self.blind:
            if not viewers & bit_of(viewer):
                self.blind[viewer] |= 1 << self._hidden
        return 1 << self._hidden
