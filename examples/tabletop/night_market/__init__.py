"""Night Market: a deck-builder with a market, a reaction, and cards that come from a file."""

from importlib.resources import files
from typing import Annotated, Literal, NotRequired, TypedDict

from msgspec import Meta

from turnfold_engine import OVER, BadComponents, CardGame, CardState, Face, WithComponents

RULES = """\
Build the most famous stall of the night. The game ends after the round in which the last pavilion
is bought, or after 14 rounds. The most fame wins.

1. Play any cards from your hand. Cash in to play at once all those that only give coins.
2. Buy as many cards as your coins allow. They go to your used pile.
3. End your turn: discard everything, and draw five. An empty deck is made anew from the used pile.
"""
HAND_SIZE, ROUNDS = 5, 14
Amount = Annotated[int, Meta(ge=0, le=30, description="a whole number from 0 to 30")]


class Card(Face):
    stack: Amount
    start: NotRequired[Amount]
    coins: NotRequired[Amount]
    draws: NotRequired[Amount]
    fame: NotRequired[Amount]
    power: NotRequired[Literal["sift", "burn", "heckle", "guard"]]


class Box(TypedDict):
    cards: dict[str, Card]


class Stalls(CardState):
    public = ("round", "coins", "fame")

    def __init__(self, players: int, box: dict[str, Card]) -> None:
        verbs = "play", "buy", "discard", "burn", "show"
        others = "cash in", "end turn", "done", "give way"
        super().__init__(players, [*(f"{verb} {name}" for verb in verbs for name in box), *others])
        self.box = box
        first_deck = [name for name, card in box.items() for _ in range(card.get("start", 0))]
        stacks = {name: card["stack"] for name, card in box.items() if card["stack"]}
        self.market = self.add_market("market", stacks)
        self.in_play = self.add_zone("in_play", "all", ordered=True)
        self.ashes = self.add_zone("ashes", "all")
        self.deck = self.add_seat_zones("deck", "nobody", first_deck)
        self.used = self.add_seat_zones("used", "all")
        self.round, self.coins, self.fame = 1, 0, [0] * players
        for seat in range(players):
            self.draw(seat, HAND_SIZE)

    def draw(self, seat: int, count: int = 1) -> None:
        self.deck[seat].deal(self.hands[seat], count, refill=self.used[seat])

    def is_useful(self, name: str) -> bool:
        return any(key in self.box[name] for key in ("coins", "draws", "power"))

    def cash(self) -> list[str]:
        def only_gives_coins(card: Card) -> bool:
            return "coins" in card and "draws" not in card and card.get("power") in (None, "guard")

        return [name for name in self.hands[self.turn] if only_gives_coins(self.box[name])]

    def moves(self) -> list[str]:
        cash = self.cash()
        plays = [name for name in self.hands[self.turn] if self.is_useful(name)]
        on_sale = [name for name, left in self.market.items() if left]
        return [
            *(["cash in"] if cash else []),
            *(f"play {name}" for name in plays if name not in cash),
            *(f"buy {name}" for name in on_sale if self.box[name].get("cost", 0) <= self.coins),
            "end turn",
        ]

    def turn_prompt(self) -> str:
        return "Play cards for coins, and then buy from the market."

    def play(self, move: str) -> None:
        seat, (verb, name) = self.turn, move.split()
        if verb == "cash":
            self.coins += sum(self.box[name]["coins"] for name in self.cash())
            self.hands[seat].give(self.cash(), self.in_play, "plays")
        elif verb == "play":
            self.hands[seat].give(name, self.in_play)
            self.use(seat, self.box[name])
        elif verb == "buy":
            self.used[seat].gain(name, self.market)
            self.coins -= self.box[name].get("cost", 0)
            if fame := self.box[name].get("fame", 0):
                self.fame[seat] += fame
                self.tell_points(seat, f"gains fame from the {name}", fame)
        else:
            self.end_the_turn(seat)

    def use(self, seat: int, card: Card) -> None:
        hand, power = self.hands[seat], card.get("power")
        self.coins += card.get("coins", 0)
        self.draw(seat, card.get("draws", 0))
        if power == "sift":
            prompt = "Discard any cards, and draw as many."
            self.ask_for_cards(seat, prompt, "discard", hand, self.used[seat], then=self.draw)
        elif power == "burn":
            self.ask_for_cards(seat, "Burn up to two cards.", "burn", hand, self.ashes, most=2)
        elif power == "heckle":
            for rival in [*range(seat + 1, len(self.hands)), *range(seat)]:
                # A rival with no guard is asked too, since a skip would give their hand away.
                if len(self.hands[rival]) >= HAND_SIZE:
                    self.ask_seat(rival, "A heckler is at your stall!", self.replies, self.reply)

    def replies(self, seat: int) -> list[str]:
        guards = [name for name in self.hands[seat] if self.box[name].get("power") == "guard"]
        return [*(f"show {name}" for name in guards), "give way"]

    def reply(self, seat: int, move: str) -> None:
        hand = self.hands[seat]
        if move == "give way":
            prompt = "Discard a card."
            self.ask_for_cards(seat, prompt, "discard", hand, self.used[seat], least=1, most=1)
        else:
            hand.give(move.removeprefix("show "), hand, face_up=True)
            self.draw(seat)

    def end_the_turn(self, seat: int) -> None:
        self.in_play.give(self.in_play, self.used[seat])
        self.hands[seat].give(self.hands[seat], self.used[seat], "discards")
        self.coins, self.turn = 0, (seat + 1) % len(self.hands)
        if self.turn == 0 and (self.round == ROUNDS or not self.market["pavilion"]):
            self.turn = OVER
        else:
            self.round += self.turn == 0
            self.draw(seat, HAND_SIZE)

    def scores(self) -> list[int]:
        return self.fame[:]


class NightMarket(CardGame, WithComponents):
    name = "night-market"
    title = "Night Market"
    min_players = 2
    max_players = 4
    rules = RULES
    state_type = Stalls
    component_file = files(__name__).joinpath("cards.toml").read_text(encoding="utf-8")
    component_type = Box
    safe_verbs = ("cash", "play", "buy", "discard", "burn")
    undrawn = ("fame", "ashes")

    def check_components(self) -> None:
        if not self.component_set["cards"].get("pavilion", {}).get("stack"):
            raise BadComponents("cards.pavilion: the game needs a stack of these, which ends it")

    def card_faces(self) -> dict[str, Card]:
        cards: dict[str, Card] = self.component_set["cards"]
        return dict(sorted(cards.items(), key=lambda item: item[1].get("cost", 0)))

    def new_state(self, players: int) -> Stalls:
        return Stalls(players, self.card_faces())
