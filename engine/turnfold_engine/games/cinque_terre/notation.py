"""Cinque Terre's moves and draws as text, and the rule that each illegal move breaks."""

from functools import cache

from turnfold_engine import CHANCE, OVER, IllegalMove, Verb
from turnfold_engine.games.cinque_terre import actions
from turnfold_engine.games.cinque_terre.board import cards_owed
from turnfold_engine.games.cinque_terre.components import (
    CART_SIZE,
    FIELDS,
    LONGEST_MOVE,
    PRODUCE,
    ROW_SIZE,
    SPACES,
    Components,
)
from turnfold_engine.games.cinque_terre.state import (
    ACTING,
    CLAIMING,
    HARVESTING,
    KEEPING,
    SELLING,
    STARTING,
    CinqueTerreState,
)

GRAMMAR = (
    Verb("start", ("field",), "Put your cart on a field, such as north."),
    Verb("take", ("card",), "Take a face-up produce card, or say deck for the top card."),
    Verb("move", ("distance",), "Move 1 to 4 spaces clockwise. A place will do: move vernazza."),
    Verb("harvest", ("produce",), "Load a cube for its card. Add 'with grapes' to pay two grapes."),
    Verb("sell", ("produce",), "Sell a cube in this village."),
    Verb("end", (), "Close your turn."),
    Verb("claim", ("order",), "Choose among the face-up orders that you meet."),
    Verb("keep", (), "Keep the order that you drew, as a private order."),
    Verb("show", (), "Lay the order that you drew face up."),
)
WORDS_BY_VERB = {verb.name: verb.words for verb in GRAMMAR}

PLAIN_MOVES = {"end": actions.END, "keep": actions.KEEP, "show": actions.SHOW}
RUN_VERBS = {HARVESTING: "harvest", SELLING: "sell"}
DISTANCES = [str(distance) for distance in range(1, LONGEST_MOVE + 1)]

# For each phase: the verbs that it takes, and what it waits for.
EXPECTED = {
    STARTING: (("start",), "put your cart on a field first, with start FIELD"),
    ACTING: (("take", "move", "harvest", "sell", "end"), "take, move, harvest, sell or end"),
    CLAIMING: (("claim",), "choose one of the orders that you meet, with claim ORDER"),
    KEEPING: (("keep", "show"), "keep the order that you drew, or show it"),
}


def action_text(components: Components, action: int) -> str:
    if action >= actions.PLANTED:
        return _draw_text(components, action)
    if action < actions.TAKE:
        return f"start {components.field_names[action - actions.START]}"
    return _move_text(action)


@cache
def _move_text(action: int) -> str:
    if action < actions.MOVE:
        return (
            "take deck" if action == actions.TAKE_DECK else f"take {PRODUCE[action - actions.TAKE]}"
        )
    if action < actions.HARVEST:
        return f"move {actions.distance_moved(action)}"
    if action < actions.SELL:
        produce, card = actions.produce_and_card(action)
        return f"harvest {PRODUCE[produce]}" + ("" if card == produce else f" with {PRODUCE[card]}")
    if action < actions.END:
        return f"sell {PRODUCE[action - actions.SELL]}"
    if action < actions.CLAIM:
        return next(text for text, plain in PLAIN_MOVES.items() if plain == action)
    return f"claim {action - actions.CLAIM}"


def _draw_text(components: Components, action: int) -> str:
    if action < actions.ROLLED:
        field, produce = actions.field_and_produce(action)
        return f"field {components.field_names[field]} {PRODUCE[produce]}"
    if action < actions.CARD_DRAWN:
        part, pips = actions.part_and_pips(action)
        return f"die {' '.join(components.part_names(part))} {pips}"
    if action < actions.ORDER_DRAWN:
        return f"card {PRODUCE[action - actions.CARD_DRAWN]}"
    return f"order {action - actions.ORDER_DRAWN}"


def parse_move(state: CinqueTerreState, text: str) -> int:
    if state.to_move() in (CHANCE, OVER):
        raise IllegalMove("no move is due")
    verb, *words = text.split(" ")
    verbs, task = EXPECTED[state.phase]
    if verb not in verbs:
        fault = f"{verb} is not possible now" if verb in WORDS_BY_VERB else f"{verb!r} is no move"
        raise IllegalMove(f"{fault}: {task}")
    if state.phase == ACTING and verb != "end":
        _check_action_left(state, verb)
    if verb == "harvest":
        return _harvest(state, words)
    if len(words) != len(WORDS_BY_VERB[verb]):
        raise IllegalMove(f"write it as: {' '.join([verb, *map(str.upper, WORDS_BY_VERB[verb])])}")
    if verb in PLAIN_MOVES:
        return PLAIN_MOVES[verb]
    parsers = {"start": _start, "take": _take, "move": _move, "sell": _sell, "claim": _claim}
    return parsers[verb](state, words[0])


def _check_action_left(state: CinqueTerreState, verb: str) -> None:
    if state.actions_left == 0 and verb != RUN_VERBS[state.run]:
        raise IllegalMove(f"a turn has three actions, and your third was to {RUN_VERBS[state.run]}")


def _start(state: CinqueTerreState, field: str) -> int:
    names = state.components.field_names
    if field not in names:
        choices = f"{', '.join(names[:-1])} or {names[-1]}"
        raise IllegalMove(f"a cart starts on a field: {choices}, not {field!r}")
    return actions.START + names.index(field)


def _take(state: CinqueTerreState, name: str) -> int:
    if name == "deck":
        if not state.can_draw_card():
            raise IllegalMove("the deck and the discard pile are both empty")
        return actions.TAKE_DECK
    card = _produce(name)
    if state.face_up_cards[card] == 0:
        raise IllegalMove(f"no {name} card is face up")
    return actions.TAKE + card


def _move(state: CinqueTerreState, word: str) -> int:
    rule = f"a cart moves 1 to {LONGEST_MOVE} spaces clockwise"
    if word in DISTANCES:
        return actions.move(int(word))
    if word not in state.components.road:
        raise IllegalMove(f"{rule}, and {word!r} is neither such a distance nor a place")
    space = state.components.road.index(word)
    place = state.components.place_text(space)
    distance = (space - state.players[state.turn].space) % SPACES
    if distance == 0:
        raise IllegalMove(f"your cart is already at {place}, and {rule}")
    if distance > LONGEST_MOVE:
        raise IllegalMove(f"{place} is {distance} spaces ahead, and {rule}")
    return actions.move(distance)


def _harvest(state: CinqueTerreState, words: list[str]) -> int:
    player, road = state.players[state.turn], state.components.road
    if player.space >= FIELDS:
        raise IllegalMove(
            f"you harvest at a field, and your cart is in {road[player.space].title()}"
        )
    if player.load() == CART_SIZE:
        raise IllegalMove(f"your cart is full: it holds {CART_SIZE} cubes")
    names_a_pair = len(words) == 3 and words[1] == "with"
    if len(words) != 1 and not names_a_pair:
        raise IllegalMove("write it as: harvest PRODUCE, or harvest PRODUCE with PRODUCE")
    produce, card = _produce(words[0]), _produce(words[-1])
    if (field := state.board.field_of[produce]) != player.space:
        raise IllegalMove(f"the field for {words[0]} is {road[field]}, not {road[player.space]}")
    if state.board.supply[produce] == 0:
        raise IllegalMove(f"the supply of {words[0]} is gone")
    if names_a_pair and card == produce:
        raise IllegalMove(f"a pair must be of another kind; one card pays for harvest {words[0]}")
    if (held := player.hand[card]) < cards_owed(produce, card):
        raise IllegalMove(
            f"you hold {'only one' if held else 'no'} {words[-1]} card,"
            " and a cube costs its own card or two of another kind"
        )
    return actions.harvest(produce, card)


def _sell(state: CinqueTerreState, name: str) -> int:
    player, produce = state.players[state.turn], _produce(name)
    place = state.components.place_text(player.space)
    if player.space < FIELDS:
        raise IllegalMove(f"you sell in a village, and your cart is at {place}")
    if not state.may_sell():
        raise IllegalMove(f"your row for {place} is full: it holds {ROW_SIZE} cubes")
    if player.cart[produce] == 0:
        raise IllegalMove(f"your cart holds no {name}")
    return actions.SELL + produce


def _claim(state: CinqueTerreState, number: str) -> int:
    face_up = [str(order) for order in state.face_up_orders]
    if number not in face_up:
        raise IllegalMove(f"the face-up orders are {', '.join(face_up)}, not {number!r}")
    for part in state.components.order_parts[int(number)]:
        if state.players[state.turn].sold[part] == 0:
            missing = state.components.part_text(part)
            raise IllegalMove(f"order {number} is not met: you have sold no {missing}")
    return actions.CLAIM + int(number)


def _produce(name: str) -> int:
    if name not in PRODUCE:
        raise IllegalMove(f"the kinds of produce are {', '.join(PRODUCE)}, not {name!r}")
    return PRODUCE.index(name)
