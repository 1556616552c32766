"""Guilds, a deck-builder for two."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from turnfold_engine import CHANCE, OVER, Effect, Game, Rng, State


class Card(NamedTuple):
    kind: str
    cost: int
    pile: int
    coins: int = 0
    points: int = 0
    cards: int = 0
    actions: int = 0
    buys: int = 0


CARDS = {
    "penny": Card("money", cost=0, pile=46, coins=1),
    "shilling": Card("money", cost=3, pile=40, coins=2),
    "crown": Card("money", cost=6, pile=30, coins=3),
    "hut": Card("land", cost=2, pile=8, points=1),
    "farm": Card("land", cost=5, pile=8, points=3),
    "manor": Card("land", cost=8, pile=8, points=6),
    "porter": Card("action", cost=3, pile=10, cards=1, actions=2),
    "mason": Card("action", cost=4, pile=10, cards=3),
    "scribe": Card("action", cost=5, pile=10, cards=2, actions=1),
    "brewer": Card("action", cost=5, pile=10, actions=2, buys=1, coins=2),
    "trader": Card("action", cost=5, pile=10, cards=1, actions=1, buys=1, coins=1),
}
NAMES = list(CARDS)
NUMBERS = {name: number for number, name in enumerate(NAMES)}
FIRST_DECK = ["hut"] * 3 + ["penny"] * 7
HAND_SIZE = 5
MOST_TURNS = 120
# A draw is a card's number. To play or to buy a card is PLAY or BUY plus its number.
PLAY, BUY, PLAY_MONEY, END_TURN = 20, 40, 60, 61


class Town(State):
    def __init__(self) -> None:
        self.supply = {name: card.pile for name, card in CARDS.items()}
        self.hands: list[list[str]] = [[], []]
        self.decks = [FIRST_DECK[:], FIRST_DECK[:]]
        self.discards: list[list[str]] = [[], []]
        self.in_play: list[str] = []
        self.points = [sum(CARDS[name].points for name in FIRST_DECK)] * 2
        self.to_draw = [HAND_SIZE, HAND_SIZE]
        self.turn = 0
        self.phase = "action"
        self.actions, self.buys, self.coins = 1, 1, 0

    def drawer(self) -> int:
        return 0 if self.to_draw[0] else 1

    def to_move(self) -> int:
        if self.phase == "over":
            return OVER
        return CHANCE if any(self.to_draw) else self.turn % 2

    def legal_actions(self) -> list[int]:
        if (seat := self.to_move()) < 0:
            return [] if seat == OVER else [NUMBERS[name] for name in self.decks[self.drawer()]]
        if self.phase == "action":
            names = {name for name in self.hands[seat] if CARDS[name].kind == "action"}
            plays = sorted(PLAY + NUMBERS[name] for name in names) if self.actions else []
            return [*plays, PLAY_MONEY]
        on_sale = [name for name in NAMES if self.supply[name] and CARDS[name].cost <= self.coins]
        return [*(BUY + NUMBERS[name] for name in on_sale), END_TURN]

    def money(self) -> list[str]:
        return sorted(name for name in self.hands[self.turn % 2] if CARDS[name].kind == "money")

    def ends_the_turn(self, action: int) -> bool:
        return action == END_TURN or (BUY <= action < PLAY_MONEY and self.buys == 1)

    def apply(self, action: int) -> None:
        is_last = self.ends_the_turn(action)
        if action < PLAY:
            seat = self.drawer()
            self.decks[seat].remove(NAMES[action])
            self.hands[seat].append(NAMES[action])
            self.draw(seat, self.to_draw[seat] - 1)
        elif action < BUY:
            self.actions -= 1
            self.play(NAMES[action - PLAY])
        elif action < PLAY_MONEY:
            self.buy(NAMES[action - BUY])
        elif action == PLAY_MONEY:
            self.phase = "buy"
            for name in self.money():
                self.play(name)
        if is_last:
            self.clean_up()

    def draw(self, seat: int, count: int) -> None:
        if count and not self.decks[seat]:
            self.decks[seat], self.discards[seat] = sorted(self.discards[seat]), []
        self.to_draw[seat] = count if self.decks[seat] else 0

    def play(self, name: str) -> None:
        seat, card = self.turn % 2, CARDS[name]
        self.hands[seat].remove(name)
        self.in_play.append(name)
        self.actions += card.actions
        self.buys += card.buys
        self.coins += card.coins
        self.draw(seat, card.cards)

    def buy(self, name: str) -> None:
        seat, card = self.turn % 2, CARDS[name]
        self.supply[name] -= 1
        self.discards[seat].append(name)
        self.points[seat] += card.points
        self.buys -= 1
        self.coins -= card.cost

    def clean_up(self) -> None:
        seat = self.turn % 2
        self.discards[seat] += self.in_play + self.hands[seat]
        self.hands[seat], self.in_play = [], []
        self.actions, self.buys, self.coins = 1, 1, 0
        self.turn += 1
        if self.supply["manor"] and self.turn < MOST_TURNS:
            self.phase = "action"
            self.draw(seat, HAND_SIZE)
        else:
            self.phase = "over"

    def scores(self) -> list[int]:
        return self.points[:]

    def end_reason(self) -> str:
        return "turn-limit" if self.supply["manor"] else "completed"

    def clone(self) -> "Town":
        twin = Town()
        twin.supply, twin.in_play = dict(self.supply), self.in_play[:]
        twin.hands = [hand[:] for hand in self.hands]
        twin.decks = [deck[:] for deck in self.decks]
        twin.discards = [pile[:] for pile in self.discards]
        twin.points, twin.to_draw = self.points[:], self.to_draw[:]
        twin.turn, twin.phase = self.turn, self.phase
        twin.actions, twin.buys, twin.coins = self.actions, self.buys, self.coins
        return twin

    def redeal(self, seat: int, rng: Rng) -> None:
        for other, hand in enumerate(self.hands):
            if other != seat:
                deck = self.decks[other] = sorted(self.decks[other] + hand)
                hand[:] = [deck.pop(rng.below(len(deck))) for _ in hand]


class Guilds(Game[Town, dict[str, Any]]):
    name = "guilds"
    title = "Guilds"
    min_players = 2
    max_players = 2
    rules = (
        "Play an action card, play your money, and buy a card. Then discard everything and draw "
        "five, shuffling your discards when your deck runs out. The most points win, once the "
        "manors are gone or each seat has had 60 turns."
    )

    def start(self, players: int, options: Mapping[str, str]) -> Town:
        return Town()

    def action_text(self, state: Town, action: int) -> str:
        if action >= PLAY_MONEY:
            return "play money" if action == PLAY_MONEY else "end turn"
        verb, number = divmod(action, PLAY)
        return f"{('draw', 'play', 'buy')[verb]} {NAMES[number]}"

    def effects(self, state: Town, action: int, viewer: int | None) -> list[Effect]:
        seat, told = state.turn % 2, []
        if action < PLAY and viewer == state.drawer():
            told.append(Effect(f"draws a {NAMES[action]}", viewer))
        if action == PLAY_MONEY:
            told.append(Effect(f"plays {', '.join(state.money()) or 'no money'}", seat))
        if BUY <= action < PLAY_MONEY and (points := CARDS[NAMES[action - BUY]].points):
            told.append(Effect("gains land", seat, points))
        if state.ends_the_turn(action) and state.hands[seat]:
            told.append(Effect(f"discards {', '.join(sorted(state.hands[seat]))}", seat))
        return told

    def observe(self, state: Town, viewer: int | None) -> dict[str, Any]:
        return {
            "viewer": viewer,
            "hand": [] if viewer is None else sorted(state.hands[viewer]),
            "hand_sizes": [len(hand) for hand in state.hands],
            # A rival's hand is listed with its deck, since the viewer cannot tell them apart.
            "decks": [
                sorted(deck if seat == viewer else deck + state.hands[seat])
                for seat, deck in enumerate(state.decks)
            ],
            "discards": [sorted(pile) for pile in state.discards],
            "in_play": state.in_play[:],
            "supply": dict(state.supply),
            "points": state.points[:],
            "turn": state.turn,
            "phase": state.phase,
            "actions": state.actions,
            "buys": state.buys,
            "coins": state.coins,
        }

    def from_observation(self, seen: dict[str, Any], /) -> Town:
        state = Town()
        state.supply, state.in_play = dict(seen["supply"]), seen["in_play"][:]
        state.decks = [deck[:] for deck in seen["decks"]]
        state.discards = [pile[:] for pile in seen["discards"]]
        state.points, state.to_draw = seen["points"][:], [0, 0]
        state.turn, state.phase = seen["turn"], seen["phase"]
        state.actions, state.buys, state.coins = seen["actions"], seen["buys"], seen["coins"]
        for seat, size in enumerate(seen["hand_sizes"]):
            if seat == seen["viewer"]:
                state.hands[seat] = seen["hand"][:]
            else:
                state.hands[seat] = [state.decks[seat].pop() for _ in range(size)]
        return state
