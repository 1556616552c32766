"""Guilds, a deck-builder for two. `rule_of_thumb` is an agent."""

from typing import TYPE_CHECKING, NamedTuple

from turnfold_engine import OVER, CardGame, CardState

if TYPE_CHECKING:
    from turnfold_ai import Decision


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
FIRST_DECK = ["hut"] * 3 + ["penny"] * 7
HAND_SIZE = 5
MOST_TURNS = 120
ENDINGS = ("play money", "end turn")


class Town(CardState):
    every_move = (*(f"{verb} {name}" for verb in ("play", "buy") for name in CARDS), *ENDINGS)
    public = ("points", "turns", "phase", "actions", "buys", "coins")

    def __init__(self, players: int) -> None:
        super().__init__(players)
        self.supply = self.add_market("supply", {name: card.pile for name, card in CARDS.items()})
        self.decks = self.add_seat_zones("decks", "nobody", FIRST_DECK)
        self.spent = self.add_seat_zones("spent", "all")
        self.in_play = self.add_zone("in_play", "all", ordered=True)
        self.points = [sum(CARDS[name].points for name in FIRST_DECK)] * players
        self.turns, self.phase = 0, "action"
        self.actions, self.buys, self.coins = 1, 1, 0
        for seat in range(players):
            self.draw(seat, HAND_SIZE)

    def draw(self, seat: int, count: int = 1) -> None:
        self.decks[seat].deal(self.hands[seat], count, refill=self.spent[seat])

    def moves(self) -> list[str]:
        if self.phase == "action":
            names = self.held("action") if self.actions else []
            return [*(f"play {name}" for name in names), "play money"]
        on_sale = [name for name, card in CARDS.items() if card.cost <= self.coins]
        return [*(f"buy {name}" for name in on_sale if self.supply[name]), "end turn"]

    def held(self, kind: str) -> list[str]:
        return [name for name in self.hands[self.turn] if CARDS[name].kind == kind]

    def play(self, move: str) -> None:
        verb, name = move.split()
        if verb == "buy":
            self.buy(name)
        elif name == "money":
            self.phase, money = "buy", self.held("money")
            self.hands[self.turn].give(money, self.in_play, "plays")
            self.coins += sum([CARDS[name].coins for name in money])
        elif verb == "play":
            self.act(name, CARDS[name])
        if verb == "end" or not self.buys:
            self.clean_up()

    def act(self, name: str, card: Card) -> None:
        self.hands[self.turn].give(name, self.in_play)
        self.actions += card.actions - 1
        self.buys += card.buys
        self.coins += card.coins
        self.draw(self.turn, card.cards)

    def buy(self, name: str) -> None:
        self.spent[self.turn].gain(name, self.supply)
        self.buys -= 1
        self.coins -= CARDS[name].cost
        if points := CARDS[name].points:
            self.points[self.turn] += points
            self.tell_points(self.turn, "gains land", points)

    def clean_up(self) -> None:
        seat = self.turn
        self.in_play.give(self.in_play, self.spent[seat])
        self.hands[seat].give(self.hands[seat], self.spent[seat], "discards")
        self.actions, self.buys, self.coins = 1, 1, 0
        self.turns += 1
        if self.supply["manor"] and self.turns < MOST_TURNS:
            self.turn, self.phase = 1 - seat, "action"
            self.draw(seat, HAND_SIZE)
        else:
            self.turn = OVER

    def scores(self) -> list[int]:
        return self.points[:]

    def end_reason(self) -> str:
        return "turn-limit" if self.supply["manor"] else "completed"


class Guilds(CardGame):
    name = "guilds"
    title = "Guilds"
    min_players = 2
    max_players = 2
    rules = (
        "Play an action card, play your money, and buy a card. Then discard everything and draw "
        "five, shuffling your discards when your deck runs out. The most points win, once the "
        "manors are gone or each seat has had 60 turns."
    )
    state_type = Town


def rule_of_thumb(decision: "Decision") -> str:
    """Buy the best money or points. The lesser lands are worth it only as the manors run out."""
    manors = decision.observation["supply"]["manor"]
    if manors > 4:
        wanted = ["manor", "crown", "shilling"]
    elif manors > 2:
        wanted = ["manor", "crown", "farm", "shilling"]
    else:
        wanted = ["manor", "farm", "hut", "shilling"]
    moves = [*(f"buy {name}" for name in wanted), *ENDINGS]
    return next(move for move in moves if move in decision.legal_moves)
