"""The Overland Route's components, spelled out for a client that holds no rules."""

from turnfold.v1 import overland_route_pb2 as pb
from turnfold_engine.games.overland_route import components
from turnfold_engine.games.overland_route.components import (
    BACK,
    END_NAMES,
    ENDS,
    MEETS,
    PLACE_NAMES,
    ROTATED,
    WAY_NAMES,
    WAYS,
    Faces,
)
from turnfold_engine.games.overland_route.observation import segment
from turnfold_engine.games.overland_route.state import is_mid_point


def catalogue(faces: Faces) -> pb.OverlandRouteComponents:
    return pb.OverlandRouteComponents(
        places=map(_place, range(components.PLACES)),
        cards=[_card(faces, card) for card in range(components.CARDS)],
        ways=[
            pb.OverlandRouteWay(
                name=name,
                after_rotate=WAY_NAMES[way ^ ROTATED],
                after_horizontal_flip=WAY_NAMES[way ^ BACK],
                after_vertical_flip=WAY_NAMES[way ^ BACK ^ ROTATED],
            )
            for way, name in enumerate(WAY_NAMES)
        ],
        move_limit=components.MOVE_LIMIT,
        mid_point_bonus=components.MID_POINT_BONUS,
    )


def _place(place: int) -> pb.OverlandRoutePlace:
    column, row = components.POSITIONS[place]
    told = pb.OverlandRoutePlace(name=PLACE_NAMES[place], column=column, row=row, kind="track")
    if place in components.STATIONS:
        told.kind = "mid-point" if is_mid_point(place) else "terminus"
        told.title, told.seat = components.STATIONS[place]
    for end, name in enumerate(END_NAMES):
        if (port := MEETS[place * ENDS + end]) != components.OUTSIDE:
            told.neighbours[name] = PLACE_NAMES[port // ENDS]
    return told


def _card(faces: Faces, card: int) -> pb.OverlandRouteCard:
    kind = "mid-point"
    if components.STARTING_TRACKS >> card & 1:
        kind = "starting-track"
    elif components.OTHER_TRACKS >> card & 1:
        kind = "track"
    by_way = {name: _face(faces, card * WAYS + way) for way, name in enumerate(WAY_NAMES)}
    return pb.OverlandRouteCard(name=components.CARD_NAMES[card], kind=kind, faces=by_way)


def _face(faces: Faces, lay: int) -> pb.OverlandRouteFace:
    code = faces.codes[lay]
    segments = [segment(faces, lay, ends[0]) for ends in components.SHAPES[code[0]]]
    return pb.OverlandRouteFace(code=code, segments=segments)
