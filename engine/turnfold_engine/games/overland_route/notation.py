"""The Overland Route's moves and draws as text, and the rule that each illegal move breaks."""

from functools import cache

from turnfold_engine import IllegalMove, Verb
from turnfold_engine.games.overland_route import actions
from turnfold_engine.games.overland_route.components import (
    CARD_NAMES,
    COUNCIL_BLUFFS,
    FIRST_PLACE,
    PLACE_NAMES,
    SAN_FRANCISCO,
    STATIONS,
    WAY_NAMES,
    WAYS,
)
from turnfold_engine.games.overland_route.state import OverlandRouteState, is_mid_point

GRAMMAR = (
    Verb("rotate", ("place",), "Turn a card by 180 degrees."),
    Verb(
        "flip",
        ("place", "direction"),
        "Show a card's other face: horizontal, or vertical to rotate it too.",
    ),
    Verb(
        "replace",
        ("place", "card", "side", "rotation"),
        "Lay a card that is set aside, front or back up. Add rotated, or nothing for upright.",
    ),
)
FORMS = {
    "rotate": "rotate PLACE",
    "flip": "flip PLACE horizontal, or flip PLACE vertical",
    "replace": "replace PLACE CARD front, or back, with rotated after it if you wish",
}
FLIPS = {"horizontal": actions.FLIP_HORIZONTAL, "vertical": actions.FLIP_VERTICAL}


def lay_text(lay: int) -> str:
    return f"{CARD_NAMES[lay // WAYS]} {WAY_NAMES[lay % WAYS]}"


@cache
def action_text(action: int) -> str:
    place, change = PLACE_NAMES[actions.place_of(action)], actions.change_of(action)
    if change >= actions.DEAL:
        return f"{place} {lay_text(change - actions.DEAL)}"
    if change < actions.TURN:
        return f"replace {place} {lay_text(change)}"
    if change == actions.ROTATE:
        return f"rotate {place}"
    return next(f"flip {place} {direction}" for direction, flip in FLIPS.items() if flip == change)


def parse_move(state: OverlandRouteState, text: str) -> int:
    verb, *words = text.split(" ")
    if verb not in FORMS:
        fault = "there is no pass" if verb == "pass" else f"{verb!r} is no move"
        raise IllegalMove(f"{fault}: rotate, flip or replace a card")
    if words:
        place, rest = changeable_place(state, words[0]), words[1:]
        if verb == "rotate" and not rest:
            return actions.action_at(place, actions.ROTATE)
        if verb == "flip" and (direction := " ".join(rest)) in FLIPS:
            return actions.action_at(place, FLIPS[direction])
        if verb == "replace" and rest:
            card = replacement(state, place, rest[0])
            if (way := " ".join(rest[1:])) in WAY_NAMES:
                return actions.action_at(place, card * WAYS + WAY_NAMES.index(way))
    raise IllegalMove(f"write it as: {FORMS[verb]}")


def changeable_place(state: OverlandRouteState, name: str) -> int:
    if name not in PLACE_NAMES:
        places = ", ".join(PLACE_NAMES[FIRST_PLACE:COUNCIL_BLUFFS])
        raise IllegalMove(f"{name!r} is not a place; the cards that can change are on {places}")
    place = PLACE_NAMES.index(name)
    if place in (SAN_FRANCISCO, COUNCIL_BLUFFS):
        raise IllegalMove(f"{name} is {STATIONS[place][0]}, which never changes")
    if place == state.banned:
        raise IllegalMove(f"your opponent has just changed {name}, so you may not in this turn")
    return place


def replacement(state: OverlandRouteState, place: int, card_name: str) -> int:
    if is_mid_point(place):
        name = PLACE_NAMES[place]
        raise IllegalMove(f"{name} is a mid-point, which may be rotated or flipped, not replaced")
    aside = cards_aside(state)
    if card_name not in aside:
        choice = " or ".join(aside)
        raise IllegalMove(
            f"the new card must be one that is set aside, {choice}, not {card_name!r}"
        )
    return CARD_NAMES.index(card_name)


def cards_aside(state: OverlandRouteState) -> list[str]:
    return [name for card, name in enumerate(CARD_NAMES) if state.aside >> card & 1]
