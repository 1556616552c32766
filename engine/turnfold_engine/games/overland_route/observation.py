"""A game of The Overland Route as all see it, and the way back to a position."""

from turnfold.v1 import overland_route_pb2 as pb
from turnfold_engine.games.overland_route import board
from turnfold_engine.games.overland_route.components import (
    CARD_NAMES,
    COUNCIL_BLUFFS,
    END_NAMES,
    ENDS,
    FIRST_PLACE,
    MEETS,
    OUTSIDE,
    PLACE_NAMES,
    WAY_NAMES,
    WAYS,
    Faces,
)
from turnfold_engine.games.overland_route.notation import cards_aside
from turnfold_engine.games.overland_route.state import NO_PLACE, OverlandRouteState


def observe(state: OverlandRouteState) -> pb.OverlandRouteView:
    return pb.OverlandRouteView(
        diamond=[laid_card(state, place) for place in range(FIRST_PLACE, COUNCIL_BLUFFS)],
        aside=cards_aside(state),
        banned="" if state.banned == NO_PLACE else PLACE_NAMES[state.banned],
        moves_played=state.moves_played,
        lines=lines(state),
    )


def laid_card(state: OverlandRouteState, place: int) -> pb.OverlandRouteLaidCard:
    card, way = divmod(state.lays[place], WAYS)
    return pb.OverlandRouteLaidCard(
        place=PLACE_NAMES[place], card=CARD_NAMES[card], way=WAY_NAMES[way]
    )


def segment(faces: Faces, lay: int, end: int) -> pb.OverlandRouteSegment:
    return pb.OverlandRouteSegment(
        from_end=END_NAMES[end],
        to_end=END_NAMES[end ^ faces.shape[lay]],
        seat=faces.segment_seat[lay * ENDS + end],
    )


def lines(state: OverlandRouteState) -> list[pb.OverlandRouteLine]:
    found, arrivals = [], set()
    for exit_port in (board.WEST_UPPER, board.WEST_LOWER, board.EAST_UPPER, board.EAST_LOWER):
        if exit_port in arrivals:
            continue
        line = pb.OverlandRouteLine(origin=PLACE_NAMES[exit_port // ENDS])
        port = MEETS[exit_port]
        while board.has_track(port):
            place, end = divmod(port, ENDS)
            passed = segment(state.faces, state.lays[place], end)
            line.steps.add(place=PLACE_NAMES[place], segment=passed)
            port = state.port_after(port)
        if port != OUTSIDE:
            line.destination = PLACE_NAMES[port // ENDS]
            line.is_route = line.destination != line.origin
        arrivals.add(port)
        found.append(line)
    return found


def from_observation(faces: Faces, view: pb.OverlandRouteView) -> OverlandRouteState:
    state = OverlandRouteState(faces)
    for laid in view.diamond:
        lay = CARD_NAMES.index(laid.card) * WAYS + WAY_NAMES.index(laid.way)
        state.lay_card(PLACE_NAMES.index(laid.place), lay)
    state.dealing = COUNCIL_BLUFFS
    state.banned = PLACE_NAMES.index(view.banned) if view.banned else NO_PLACE
    state.moves_played = view.moves_played
    state.trace_routes()
    return state
