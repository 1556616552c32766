"""Deals the cards that a viewer cannot see, so that each lies where it might."""

from turnfold_engine.rules.cards.knowledge import SEEN, Knowledge
from turnfold_engine.rules.rng import Rng


def deal(known: Knowledge, sizes: dict[int, int], rng: Rng) -> dict[int, list[str]]:
    """Return the sorted cards of each zone. `sizes` has the number that each holds, by its bit."""
    hands: dict[int, list[str]] = {zone: [] for zone in sizes}
    room, pools, once, twice = dict(sizes), list[int](), 0, 0
    for mask, cards in known.items():
        if (zones := mask & ~SEEN) in room:
            hands[zones] += cards
            room[zones] -= len(cards)
        else:
            pools.append(mask)
            once, twice = once | mask, twice | once & mask
    if twice:
        _deal_overlapping(known, pools, room, hands, rng)
    else:
        for mask in sorted(pools):
            _deal_pool(known[mask][:], [zone for zone in room if zone & mask], room, hands, rng)
    for cards in hands.values():
        cards.sort()
    return hands


def _deal_pool(
    cards: list[str], zones: list[int], room: dict[int, int], hands: dict[int, list[str]], rng: Rng
) -> None:
    """Deal cards that have their zones to themselves. The largest zone takes what is left."""
    zones.sort(key=room.__getitem__)
    for zone in zones[:-1]:
        hands[zone] += [cards.pop(rng.below(len(cards))) for _ in range(room[zone])]
    hands[zones[-1]] += cards


def _deal_overlapping(
    known: Knowledge, pools: list[int], room: dict[int, int], hands: dict[int, list[str]], rng: Rng
) -> None:
    dealt: dict[int, list[tuple[str, int]]] = {zone: [] for zone in room}
    # The cards with the fewest places go first, so that a deal seldom gets stuck.
    for _, mask in sorted([(mask.bit_count(), mask) for mask in pools]):
        zones = [zone for zone in room if zone & mask]
        places = [zone for zone in zones for _ in range(room[zone])]
        for card in known[mask]:
            if places:
                zone = places.pop(rng.below(len(places)))
                room[zone] -= 1
                dealt[zone].append((card, mask))
            elif not _squeeze_in(card, mask, dealt, room, set()):
                raise ValueError(f"no zone has room for {card!r}, so the observation is unsound")
    for zone, placed in dealt.items():
        hands[zone] += [card for card, _ in placed]


def _squeeze_in(
    card: str,
    mask: int,
    dealt: dict[int, list[tuple[str, int]]],
    room: dict[int, int],
    tried: set[int],
) -> bool:
    """Make room by moving other cards on, along an augmenting path as in bipartite matching."""
    for zone, cards in dealt.items():
        if not zone & mask or zone in tried:
            continue
        tried.add(zone)
        if room[zone]:
            room[zone] -= 1
            cards.append((card, mask))
            return True
        for place, (other, others_mask) in enumerate(cards):
            if _squeeze_in(other, others_mask, dealt, room, tried):
                cards[place] = card, mask
                return True
    return False
