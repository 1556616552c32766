"""Sets up a position of Cinque Terre in the rulebook's words."""

from tests.support.positions import Position
from turnfold.v1 import cinque_terre_pb2 as pb
from turnfold_engine.games.cinque_terre.game import CinqueTerre

RED, BLUE, GREEN = 0, 1, 2
CINQUE_TERRE = CinqueTerre()

FIELDS = {
    "north": ("garlic", "lemons", "olives"),
    "middle": ("grapes", "mushrooms"),
    "south": ("oranges", "tomatoes", "zucchini"),
}


def new_game(players, public_orders=5):
    state = CINQUE_TERRE.start(players, {"public_orders": str(public_orders)})
    return Position(CINQUE_TERRE, state)


def player(space="north", *, hand="", cart="", rows=None, **fields):
    return pb.CinqueTerrePlayer(
        space=space,
        hand=hand.split(),
        cart=cart.split(),
        rows=[pb.CinqueTerreRow(village=v, cubes=row.split()) for v, row in (rows or {}).items()],
        **{"hand_size": len(hand.split())} | fields,
    )


def cinque_terre(*players, supply=None, **position):
    """The players by seat. If only one is given, an idle second joins."""
    defaults = {
        "phase": pb.CINQUE_TERRE_PHASE_ACT,
        "round": 1,
        "actions_left": 3,
        "players": [*players, player()] if len(players) == 1 else players,
        "fields": [
            pb.CinqueTerreField(name=name, supply={k: (supply or {}).get(k, 13) for k in kinds})
            for name, kinds in FIELDS.items()
        ],
        "villages": [
            pb.CinqueTerreVillage(name="vernazza", dice={"olives": 5, "garlic": 2, "oranges": 6})
        ],
        "face_up_cards": ["lemons", "oranges", "tomatoes", "zucchini"],
        "face_up_orders": [1, 17, 42, 60, 80],
    }
    view = pb.CinqueTerreView(**defaults | position)
    return Position(CINQUE_TERRE, CINQUE_TERRE.from_observation(view))


def told(position, move, seat=None):
    return [effect.text for effect in position.effects(move, seat)]
