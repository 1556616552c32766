"""How a person plays a given move on each board."""

import random

from turnfold.v1.cinque_terre_pb2 import CinqueTerreView
from turnfold_ai.searcher import evaluator_for
from turnfold_engine import Rng
from turnfold_engine.games.cinque_terre.game import CinqueTerre
from turnfold_engine.rules.registry import installed_games
from turnfold_engine.views.component_view import game_of
from turnfold_engine.views.packing import state_from_view

ROAD = CinqueTerre().tables.road


def a_fair_move(view):
    """Mostly sensible, so that a match is short and scores. Sometimes odd, to use every control."""
    chance = random.Random(view.seq)
    if chance.random() < 0.2:
        return chance.choice(view.legal_moves)
    game, rng = game_of(installed_games(), view), Rng(view.seq)
    state = state_from_view(game, view.state)
    state.redeal(view.my_seat, rng)
    return game.action_text(state, evaluator_for(game.name).greedy_action(state, rng))


def click_move(visitor, view, move):
    visitor.wait_for_event(view.seq)
    boards = {"oregon": oregon, "overland-route": overland_route, "cinque-terre": cinque_terre}
    boards[view.game](visitor, view, move)


def oregon(visitor, view, move):
    match move.split():
        case ["start", building, space]:
            visitor.press(f"Place the {building.replace('-', ' ')} on {space}")
        case ["farmer", space, *cards]:
            visitor.press("A farmer")
            _place(visitor, view, f"farmer {space} ", f"farmer on {space}", cards)
        case ["build", building, space, card]:
            name = building.replace("-", " ")
            visitor.press(f"The {name}")
            _place(visitor, view, f"build {building} {space} ", f"{name} on {space}", [card])
        case ["draw", deck]:
            visitor.press(f"Draw a {deck} card")
        case _:
            visitor.press({"extra": "Take the extra", "end": "End the", "pass": "Pass"}[move])


def _place(visitor, view, start_of_move, target, cards):
    if "joker" in cards and visitor.button("The joker").get_attribute("aria-pressed") == "false":
        visitor.press("The joker")
    visitor.press(f"Place the {target}")
    ways = [move for move in view.legal_moves if move.startswith(start_of_move)]
    if sum(("joker" in way) == ("joker" in cards) for way in ways) > 1:
        visitor.press(f"Pay with {' and '.join(cards)}")


def overland_route(visitor, view, move):
    visitor.press(f"Change {move.split()[1]}", f"{move}:")


def cinque_terre(visitor, view, move):
    table = CinqueTerreView()
    view.state.Unpack(table)
    match move.split():
        case ["start", field]:
            visitor.press(f"Start at {field.title()}")
        case ["move", distance]:
            here = ROAD.index(table.players[view.my_seat].space)
            visitor.press(f"Drive to {ROAD[(here + int(distance)) % len(ROAD)].title()}")
        case ["take", card]:
            visitor.press("The deck" if card == "deck" else f"The face-up {card}")
        case ["harvest", produce, "with", pair]:
            visitor.press(f"Harvest {produce}", f"Pay two {pair}")
        case ["harvest", produce]:
            visitor.press(f"Harvest {produce}")
            if any(other.startswith(f"{move} with") for other in view.legal_moves):
                visitor.press(f"Pay one {produce}")
        case ["sell", produce]:
            visitor.press(f"Sell {produce}")
        case ["claim", order]:
            visitor.press(f"Order {order}")
        case _:
            visitor.press({"end": "End the", "keep": "Keep it", "show": "Lay it"}[move])
