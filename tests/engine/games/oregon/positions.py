"""Sets up a position of Oregon in the rulebook's words."""

from tests.support.positions import Position
from turnfold.v1 import oregon_pb2 as pb
from turnfold_engine.games.oregon.components import BUILDINGS, SYMBOLS
from turnfold_engine.games.oregon.game import Oregon

RED, BLUE, GREEN = 0, 1, 2
OREGON = Oregon()


def oregon(hand="", *, players=2, turn=RED, farmers=(), stacks=None, mine=None, **position):
    """`hand` and the fields in `mine` are those of the seat in `turn`. Tokens start inactive."""
    cards = hand.split()
    seats = [pb.OregonPlayer(landscape_cards=3, building_cards=1) for _ in range(players)]
    landscapes = sum(card in SYMBOLS for card in cards)
    seats[turn] = pb.OregonPlayer(
        hand=cards, landscape_cards=landscapes, building_cards=len(cards) - landscapes
    )
    for seat, player in enumerate(seats):
        player.farmers.extend(farmers[seat].split() if seat < len(farmers) else [])
        player.farmers_left = 14 - len(player.farmers)
    for field, value in (mine or {}).items():
        setattr(seats[turn], field, value)
    view = pb.OregonView(
        phase=pb.OREGON_PHASE_PLACE,
        turn=turn,
        players=seats,
        stacks=dict.fromkeys(BUILDINGS, 4) | (stacks or {}),
        **position,
    )
    return Position(OREGON, OREGON.from_observation(view))


def finish_turn(position):
    """Decline everything and draw anything, until the next seat's turn or the end."""
    seat = position.state.turn
    while position.draw_anything().to_move == seat:
        position.play("end" if "end" in position.legal else "draw landscape")
    return position


def take_any_turn(position):
    return finish_turn(position.play(position.legal[0]))
