"""Says what an action in The Overland Route brought about, by applying it to a copy and looking."""

from collections.abc import Iterator

from turnfold.v1 import overland_route_pb2 as pb
from turnfold_engine import CHANCE, OVER, Effect
from turnfold_engine.games.overland_route.actions import place_of
from turnfold_engine.games.overland_route.components import (
    BLACK_MID_POINT,
    COLOURS,
    MID_POINT_BONUS,
    MOVE_LIMIT,
    PLACE_NAMES,
    RED_MID_POINT,
)
from turnfold_engine.games.overland_route.notation import cards_aside, lay_text
from turnfold_engine.games.overland_route.observation import laid_card, lines
from turnfold_engine.games.overland_route.state import OverlandRouteState

MID_POINTS = (PLACE_NAMES[RED_MID_POINT], PLACE_NAMES[BLACK_MID_POINT])


def effects(before: OverlandRouteState, action: int) -> Iterator[Effect]:
    after = before.clone()
    after.apply(action)
    if before.to_move() == CHANCE:
        yield from _dealt(after, place_of(action))
        return
    yield from _changed(before, after, place_of(action))
    if after.to_move() == OVER:
        yield from _ended(after, before.to_move())


def _dealt(after: OverlandRouteState, place: int) -> Iterator[Effect]:
    text = f"Dealt {lay_text(after.lays[place])} to {PLACE_NAMES[place]}"
    yield Effect(text, detail=pb.OverlandRouteEffect(dealt=laid_card(after, place)))
    if after.to_move() != CHANCE:
        for card in cards_aside(after):
            yield Effect(f"Left {card} aside", detail=pb.OverlandRouteEffect(set_aside=card))


def _changed(before: OverlandRouteState, after: OverlandRouteState, place: int) -> Iterator[Effect]:
    seat, name = before.to_move(), PLACE_NAMES[place]
    old, new = before.faces.codes[before.lays[place]], before.faces.codes[after.lays[place]]
    text = f"keeps {name} as {old}" if old == new else f"changes {name} from {old} to {new}"
    changed = pb.OverlandRouteChanged(
        before=laid_card(before, place), after=laid_card(after, place)
    )
    yield Effect(text, seat, detail=pb.OverlandRouteEffect(changed=changed))
    if (card := changed.before.card) != changed.after.card:
        yield Effect(f"sets {card} aside", seat, detail=pb.OverlandRouteEffect(set_aside=card))


def _ended(after: OverlandRouteState, mover: int) -> Iterator[Effect]:
    routes = [line for line in lines(after) if line.is_route]
    if not routes:
        text = f"The railway has failed: {MOVE_LIMIT} moves completed no route"
        yield Effect(text, detail=pb.OverlandRouteEffect(failed_after=MOVE_LIMIT))
        return
    for route in routes:
        text = f"Completed the route {'-'.join(step.place for step in route.steps)}"
        yield Effect(text, detail=pb.OverlandRouteEffect(completed=route))
    steps = [step for route in routes for step in route.steps]
    for seat, colour in enumerate(COLOURS):
        if own := [step.place for step in steps if step.segment.seat == seat]:
            reason = f"{colour} track ({', '.join(own)})"
            yield _scored(seat, len(own), reason, "segments", own)
        if any(step.place == MID_POINTS[seat] for step in steps):
            reason = f"{colour}'s mid-point ({MID_POINTS[seat]})"
            yield _scored(seat, MID_POINT_BONUS, reason, "mid-point", [MID_POINTS[seat]])
    red, black = after.scores()
    if red == black:
        text = "wins the tie, for making the last move"
        yield Effect(text, mover, detail=pb.OverlandRouteEffect(won_tie_at=red))


def _scored(seat: int, points: int, reason: str, source: str, places: list[str]) -> Effect:
    detail = pb.OverlandRouteEffect(scored=pb.OverlandRouteScored(source=source, places=places))
    return Effect(f"scores {points} for {reason}", seat, points, detail)
