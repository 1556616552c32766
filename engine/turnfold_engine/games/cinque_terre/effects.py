"""Says what an action in Cinque Terre brought about, by applying it to a copy and looking."""

from collections.abc import Iterator

from turnfold.v1 import cinque_terre_pb2 as pb
from turnfold_engine import Effect
from turnfold_engine.games.cinque_terre import actions, scoring
from turnfold_engine.games.cinque_terre.board import cards_owed
from turnfold_engine.games.cinque_terre.components import (
    FIRST_STARTING_ORDER,
    PRODUCE,
    Components,
    part_of,
    village_at,
)
from turnfold_engine.games.cinque_terre.state import (
    ENDINGS,
    FACE_UP_CARD,
    FACE_UP_ORDER,
    FINISHED,
    CinqueTerreState,
)

Detail = pb.CinqueTerreEffect

ENDING_TEXTS = {
    "fifth-card": "A player holds five cards",
    "produce-gone": "Two kinds of produce are gone from the fields",
    "round-limit": "The 60th round is over",
}


def effects(before: CinqueTerreState, action: int, viewer: int | None) -> Iterator[Effect]:
    after = before.clone()
    after.apply(action)
    seat = before.turn
    if action >= actions.PLANTED:
        yield _drawn(before, action, viewer)
    else:
        yield from _played(before, after, action, viewer)
    if (cards := sum(before.discards)) and not sum(after.discards):
        text = "The discard pile is shuffled to make a new deck"
        yield Effect(text, detail=Detail(reshuffled=cards))
    already_won = list(scoring.cards_won(before, seat))
    for item in scoring.cards_won(after, seat):
        if item not in already_won:
            yield _scored(seat, item)
    if after.ending != before.ending:
        ending = ENDINGS[after.ending]
        text = f"{ENDING_TEXTS[ending]}: everybody takes one more turn"
        yield Effect(text, detail=Detail(ending=ending))
    if after.phase == FINISHED:
        for owner, player in enumerate(after.players):
            yield from (_scored(owner, item) for item in scoring.secret_orders(player))


def _drawn(state: CinqueTerreState, outcome: int, viewer: int | None) -> Effect:
    if outcome < actions.ROLLED:
        field, kind = actions.field_and_produce(outcome)
        name = state.components.field_names[field]
        planted = pb.CinqueTerrePlanted(field=name, produce=PRODUCE[kind])
        text = f"{planted.field.title()} grows {planted.produce}"
        return Effect(text, detail=Detail(planted=planted))
    if outcome < actions.CARD_DRAWN:
        part, pips = actions.part_and_pips(outcome)
        village, produce = state.components.part_names(part)
        rolled = pb.CinqueTerreRolled(village=village, produce=produce, pips=pips)
        return Effect(f"{village.title()} pays {pips} for {produce}", detail=Detail(rolled=rolled))
    if outcome < actions.ORDER_DRAWN:
        return _card_drawn(state, PRODUCE[outcome - actions.CARD_DRAWN], viewer)
    return _order_drawn(state, outcome - actions.ORDER_DRAWN, viewer)


def _card_drawn(state: CinqueTerreState, card: str, viewer: int | None) -> Effect:
    if state.drawing == FACE_UP_CARD:
        return Effect(f"Face-up card: {card}", detail=Detail(card_turned_up=card))
    taken = pb.CinqueTerreCardTaken(produce=card if viewer == state.turn else "", from_deck=True)
    return Effect(f"draws {taken.produce or 'a card'}", state.turn, detail=Detail(card_taken=taken))


def _order_drawn(state: CinqueTerreState, order: int, viewer: int | None) -> Effect:
    described = _order_text(state.components, order)
    if state.drawing == FACE_UP_ORDER:
        return Effect(f"Face-up {described}", detail=Detail(order_turned_up=order))
    secret = pb.CinqueTerreSecretOrder(starting=order >= FIRST_STARTING_ORDER)
    text = "a starting order" if secret.starting else "an order"
    if viewer == state.turn:
        secret.order, text = order, described
    return Effect(f"draws {text}", state.turn, detail=Detail(order_drawn=secret))


def _played(
    before: CinqueTerreState, after: CinqueTerreState, action: int, viewer: int | None
) -> Iterator[Effect]:
    seat, order, components = before.turn, before.drawn_order, before.components
    space = after.players[seat].space
    if space != before.players[seat].space:
        verb = "starts at" if action < actions.TAKE else "moves to"
        text = f"{verb} {components.place_text(space)}"
        yield Effect(text, seat, detail=Detail(arrived=components.road[space]))
    elif action < actions.TAKE_DECK:
        taken = pb.CinqueTerreCardTaken(produce=PRODUCE[action - actions.TAKE])
        yield Effect(f"takes the {taken.produce} card", seat, detail=Detail(card_taken=taken))
    elif actions.HARVEST <= action < actions.SELL:
        yield _harvested(seat, *actions.produce_and_card(action))
    elif actions.SELL <= action < actions.END:
        part = part_of(village_at(space), action - actions.SELL)
        village, produce = components.part_names(part)
        price, sold = before.board.price(part), pb.CinqueTerrePart(village=village, produce=produce)
        yield Effect(
            f"earns {price} for {components.part_text(part)}", seat, price, Detail(sold=sold)
        )
    elif action == actions.KEEP:
        kept = pb.CinqueTerreSecretOrder(order=order if viewer == seat else 0)
        text = f"keeps order {order} private" if kept.order else "keeps a private order"
        yield Effect(text, seat, detail=Detail(order_kept=kept))
    elif action == actions.SHOW:
        text = f"shows {_order_text(components, order)}"
        yield Effect(text, seat, detail=Detail(order_turned_up=order))


def _harvested(seat: int, produce: int, card: int) -> Effect:
    cards = [PRODUCE[card]] * cards_owed(produce, card)
    harvested = pb.CinqueTerreHarvested(produce=PRODUCE[produce], cards=cards)
    payment = "its card" if card == produce else f"two {PRODUCE[card]} cards"
    text = f"loads a cube of {PRODUCE[produce]} for {payment}"
    return Effect(text, seat, detail=Detail(harvested=harvested))


def _scored(seat: int, item: pb.CinqueTerreScoreItem) -> Effect:
    order = f"{item.source.replace('-', ' ')} {item.order}"
    if item.source == "vendor":
        text = f"earns {item.lire} as the Most Popular Vendor of {item.village.title()}"
    elif item.missing_parts:
        parts = "a part" if item.missing_parts == 1 else f"{item.missing_parts} parts"
        text = f"loses {-item.lire} for {order} ({parts} missing)"
    else:
        text = f"earns {item.lire} for {order}"
    return Effect(text, seat, item.lire, Detail(scored=item))


def _order_text(components: Components, order: int) -> str:
    kind = "starting order" if order >= FIRST_STARTING_ORDER else "order"
    parts = ", ".join(map(components.part_text, components.order_parts[order]))
    return f"{kind} {order} ({components.order_lire[order]} for {parts})"
