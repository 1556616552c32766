"""A CardState as one viewer sees it, and a position that fits such an observation."""

from collections.abc import Mapping
from typing import Any, Final

from turnfold_engine.rules.cards.knowledge import SEEN, Knowledge
from turnfold_engine.rules.cards.ledger import ASK, PICK, SPECTATOR
from turnfold_engine.rules.cards.state import DECK, CardState, copied
from turnfold_engine.rules.cards.zones import NO_ZONE, Zone
from turnfold_engine.rules.rng import Rng

HIDDEN: Final = "?"
# This field is for tables and for `from_observation`. Models do not read it.
TABLE: Final = "_table"
# This field is for models. It repeats what the others imply, in a form that is easy to learn.
COUNTS: Final = "_counts"


def observe(state: CardState, viewer: int, suits: Mapping[str, str]) -> dict[str, Any]:
    """`unseen` has the deck's cards and the hidden ones together, as a card counter would."""
    layout, zones, queue = state._layout, state._zones, state._ledger.queue
    known, blind = state._knowledge(viewer), layout.blind[viewer]
    seen: dict[str, Any] = {"turn": state.turn}
    for name in state.public:
        value = getattr(state, name)
        seen[name] = copied(value) if isinstance(value, (list, dict)) else value
    for name in layout.open_names:
        seen[name] = getattr(state, name).copy()
    loose, counts = dict(known), dict[str, Any]()
    for _, first, last in layout.attributes[1:]:
        name, _, _, bit, viewers, _ = zones[first].spot
        if last == NO_ZONE:
            seen[name] = _shown(zones[first], blind, loose) if bit else zones[first][:]
        elif not bit:
            seen[name] = list(map(list, zones[first:last]))
        elif viewers:
            seen[name] = [_shown(zone, blind, loose) for zone in zones[first:last]]
            if suits:
                counts[name] = _suits_in(zones[first:last], blind, known, suits)
        else:
            seen[name] = list(map(len, zones[first:last]))
            counts[name] = [_might_hold(zone, known) for zone in zones[first:last]]
    unseen: list[str] = []
    for cards in loose.values():
        unseen += cards
    unseen.sort()
    seen["unseen"] = unseen
    seen[TABLE] = {
        "viewer": viewer,
        "draw_pile": len(state._deck),
        # By mask, the unseen cards that lie in those zones. A text is faster to send than a list.
        "places": {str(mask): "\n".join(cards) for mask, cards in loose.items()},
    }
    prompt = "" if queue or state.turn < 0 else state.turn_prompt()
    if layout.teams:
        seen[TABLE]["teams"] = layout.teams
    if state._out:
        seen[TABLE]["out"] = list(state._out)
    if queue:
        seen[TABLE]["queue"] = list(map(list, queue))
    if prompt:
        seen[TABLE]["prompt"] = prompt
    if queue and (step := queue[0])[0] in (ASK, PICK):
        seen[TABLE]["prompt"] = step[2]
        counts["question"] = step[3]
        if step[0] == PICK:
            source, left = zones[step[4]].spot.name, max(step[6] - step[8], 0)
            picks = {"verb": step[3], "zone": source, "least": left, "most": step[7] - step[8]}
            seen[TABLE]["picks"] = picks
    if counts:
        seen[COUNTS] = counts
    return seen


def _shown(zone: Zone, blind: int, loose: Knowledge) -> list[str]:
    """Return a zone's field, and take the cards that it names out of `loose`."""
    spot = zone.spot
    if not spot.bit & blind:
        return zone[:]
    cards = loose.pop(spot.bit | SEEN, [])
    return cards + [HIDDEN] * (len(zone) - len(cards))


def _might_hold(zone: Zone, known: Knowledge) -> list[str]:
    bit, cards = zone.spot.bit, list[str]()
    for mask in known:
        if mask & bit:
            cards += known[mask]
    cards.sort()
    return cards


def _suits_in(
    group: list[Zone], blind: int, known: Knowledge, suits: Mapping[str, str]
) -> list[list[str]]:
    """Return the suit of each card in sight, or else each suit that a zone is known to lack."""
    places = dict.fromkeys(suits.values(), 0)
    for mask, cards in known.items():
        for suit in set(map(suits.get, cards)):
            if suit:
                places[suit] |= mask
    return [
        [f"no {suit}" for suit, mask in places.items() if not mask & zone.spot.bit]
        if zone.spot.bit & blind
        else sorted(filter(None, map(suits.get, zone)))
        for zone in group
    ]


def uncover(state: CardState, seen: dict[str, Any]) -> None:
    """Put the true cards of every zone into an observation, for the game's designer."""
    for zone in state._zones:
        if (spot := zone.spot).name == DECK:
            seen[TABLE]["draw_pile"] = zone[:]
        elif spot.owner is None:
            seen[spot.name] = zone[:]
        else:
            seen[spot.name][spot.owner] = zone[:]


def restore(state: CardState, seen: Mapping[str, Any]) -> None:
    """Turn a new state into one that gives this observation."""
    table, layout, zones = seen.get(TABLE, {}), state._layout, state._zones
    viewer, unseen = table.get("viewer", SPECTATOR), list(seen["unseen"])
    for name in ("turn", *state.public):
        setattr(state, name, copied(seen[name]))
    for name in layout.open_names:
        # A Struct keeps no order, and the order of the moves may hang on it.
        setattr(state, name, {key: seen[name][key] for key in getattr(state, name)})
    blind, known, unnamed = layout.blind[viewer], Knowledge(), 0
    for zone in zones:
        if (spot := zone.spot).name == DECK:
            continue
        field = seen[spot.name] if spot.owner is None else seen[spot.name][spot.owner]
        zone[:] = [HIDDEN] * field if isinstance(field, int) else field
        unnamed += zone.count(HIDDEN)
        if HIDDEN in zone and not spot.bit & blind:
            raise ValueError(f"seat {viewer} sees {spot.name}, so no card there can be {HIDDEN!r}")
        if spot.bit & blind and (named := sorted(card for card in zone if card != HIDDEN)):
            known[spot.bit | SEEN] = named
    state._deck[:] = [HIDDEN] * (len(unseen) - unnamed)
    places = {int(mask): cards.split("\n") for mask, cards in table.get("places", {}).items()}
    # An observation that was written by hand, as for a test, says only which cards are unseen.
    if sorted(card for cards in places.values() for card in cards) != sorted(unseen):
        places = {blind: sorted(unseen)} if unseen else {}
    queue = [tuple(copied(step)) for step in table.get("queue", ())]
    state._ledger.queue[:] = queue if queue and queue[0][0] in (ASK, PICK) else []
    state._out = tuple(table.get("out", ()))
    state._deal_to_fit(viewer, known | places, Rng(0))
