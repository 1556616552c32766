"""What one viewer knows of the cards that it cannot see.

Each zone that is hidden from anybody has a bit. Knowledge maps a mask of zones to the sorted cards
that lie in one of them, so a peek, a void and a counted deck are all the same kind of fact.
"""

from collections.abc import Iterable, Sequence
from typing import Final, TypeAlias

Knowledge: TypeAlias = dict[int, list[str]]
# A fact is a kind, two masks, some cards, and the viewers who saw those cards wherever they lay.
Fact: TypeAlias = tuple[int, int, int, Sequence[str], int]

# This bit marks cards that were seen to go there. The table shows those, but not deduced ones.
SEEN: Final = 1
ALL_VIEWERS: Final = -1

MOVED: Final = 0
EMPTIED: Final = 1
SHOWN: Final = 2
LACKED: Final = 3
SWAPPED: Final = 4
# The cards of a zone that has just been shown give way to others.
REPLACED: Final = 5


def learn(before: Knowledge, facts: Iterable[Fact], viewer_bit: int, blind: int) -> Knowledge:
    """Return the knowledge after these facts, for a viewer who cannot see the zones in `blind`."""
    known = dict(before)
    spread = None
    for kind, source, target, cards, viewers in facts:
        source, target = source & blind, target & blind
        if kind <= EMPTIED and source and target and not viewers & viewer_bit:
            # After the first card of a deal, the others teach nothing.
            if spread != (spread := (kind, source, target)):
                _spread(known, source, target, kind == EMPTIED)
            continue
        spread = None
        if kind <= EMPTIED:
            if source:
                _take(known, cards, source)
                if kind == EMPTIED:
                    _rule_out_all(known, source)
            if target:
                _add(known, target | SEEN, cards)
        elif kind == SWAPPED:
            if source and target:
                known = {_swapped(mask, source, target): known[mask] for mask in known}
        elif source and viewers & viewer_bit:
            if kind == LACKED:
                _rule_out(known, set(cards), source)
            elif kind == REPLACED:
                known.pop(source | SEEN, None)
                _add(known, source | SEEN, cards)
            else:
                _take(known, cards, source)
                _rule_out_all(known, source)
                _add(known, source | SEEN, cards)
    return known


def _add(known: Knowledge, mask: int, cards: Sequence[str]) -> None:
    if cards:
        known[mask] = sorted([*known.get(mask, ()), *cards])


def _remove(known: Knowledge, mask: int, card: str) -> None:
    """The lists are shared with earlier knowledge, and so are never changed."""
    if len(cards := known[mask][:]) == 1:
        del known[mask]
    else:
        cards.remove(card)
        known[mask] = cards


def _take(known: Knowledge, cards: Sequence[str], source: int) -> None:
    """Forget cards that were seen to leave a zone."""
    for card in cards:
        masks = []
        for mask in known:
            if mask & source and card in known[mask]:
                masks.append(mask)
        if not masks:
            raise ValueError(
                f"{card!r} came from a zone that could not hold it. Change a hidden zone only "
                "through its methods, and call lacks() only with cards that it does lack"
            )
        if len(masks) == 1:
            _remove(known, masks[0], card)
            continue
        _remove(known, narrowest := min(masks, key=_width), card)
        # It may have been another copy that left, and then this one is still where it might be.
        for mask in sorted(masks):
            if (wider := mask | (narrowest & ~SEEN)) != mask:
                for _ in range(known[mask].count(card)):
                    _remove(known, mask, card)
                    _add(known, wider, [card])


def _width(mask: int) -> tuple[int, int]:
    return 0 if mask & SEEN else mask.bit_count(), mask


def _spread(known: Knowledge, source: int, target: int, is_emptied: bool) -> None:
    """Allow for cards that went unseen from one zone to another."""
    lost = source if is_emptied else SEEN
    for mask in [mask for mask in known if mask & source and (mask & lost or not mask & target)]:
        _add(known, (mask | target) & ~lost, known.pop(mask))


def _rule_out_all(known: Knowledge, zone: int) -> None:
    for mask in [mask for mask in known if mask & zone]:
        _add(known, mask & ~zone, known.pop(mask))


def _rule_out(known: Knowledge, lacked: set[str], zone: int) -> None:
    for mask in [mask for mask in known if mask & zone]:
        if not lacked.isdisjoint(known[mask]):
            cards = known.pop(mask)
            _add(known, mask, [card for card in cards if card not in lacked])
            _add(known, mask & ~zone, [card for card in cards if card in lacked])


def _swapped(mask: int, one: int, other: int) -> int:
    return mask if bool(mask & one) == bool(mask & other) else mask ^ one ^ other
