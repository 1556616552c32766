"""Sets up a position of Oregon in the rulebook's words."""

from tests.support.positions import Position
from turnfold.v1 import oregon_pb2 as pb
from turnfold_engine.games.oregon.components import BUILDINGS, SYMBOLS
from turnfold_engine.games.oregon.game import Oregon

RED, BLUE, GREEN = 0, 1, 2
OREGON = Oregon()


def oregon(hand="", *, players=2, turn=RED, farmers=(), stacks=None, mine=None, **table):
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
        **table,
    )
    return Position(OREGON, OREGON.from_observation(view))


def finish_turn(table):
    """Decline everything and draw anything, until the next seat's turn or the end."""
    seat = table.state.turn
    while table.draw_anything().to_move == seat:
        table.play("end" if "end" in table.legal else "draw landscape")
    return table


def take_any_turn(table):
    return finish_turn(table.play(table.legal[0]))
