"""Cinque Terre written slowly and obviously, from the rules. It shares nothing with the engine.

The game is one generator, which reads from top to bottom like the rules. It yields who decides
and the options, and is sent the one chosen.
"""

CHANCE, OVER = -1, -2

PRODUCE = ["garlic", "grapes", "lemons", "mushrooms", "olives", "oranges", "tomatoes", "zucchini"]
FIELDS = ["north", "middle", "south"]
VILLAGES = ["monterosso", "vernazza", "corniglia", "manarola", "riomaggiore"]
ROAD = [*FIELDS, "riomaggiore", "manarola", "corniglia", "vernazza", "monterosso"]
VENDORS = {"monterosso": 8, "vernazza": 10, "corniglia": 12, "manarola": 10, "riomaggiore": 8}


def part(v, p):
    return VILLAGES[v % 5], PRODUCE[p % 8]


ORDERS = {}
for p in range(8):
    for v in range(5):
        ORDERS[1 + 8 * v + p] = 7, {part(v, p), part(v + 1, p + 3)}
        ORDERS[41 + 8 * v + p] = 12, {part(v, p), part(v + 2, p + 1), part(v + 3, p + 5)}
    ORDERS[81 + 2 * p] = 25, {part(v, p + v) for v in range(5)}
    ORDERS[82 + 2 * p] = 25, {part(v, p + 3 * v) for v in range(5)}


class Farmer:
    def __init__(self):
        self.place = self.starting_order = None
        self.lire = self.cards_won = 0
        self.hand, self.seen, self.cart, self.private_orders = [], [], [], []
        self.rows = {village: [] for village in VILLAGES}

    def missing(self, order):
        return [(v, p) for v, p in sorted(ORDERS[order][1]) if p not in self.rows[v]]

    def final_score(self):
        score = self.lire
        for order in self.private_orders:
            score += -ORDERS[order][0] if self.missing(order) else ORDERS[order][0]
        missing = self.missing(self.starting_order)
        return score + (-3 * len(missing) if missing else 25)


class Reference:
    def __init__(self, players, public_orders=5):
        self.farmers = [Farmer() for _ in range(players)]
        self.supply = dict.fromkeys(PRODUCE, {2: 13, 3: 14, 4: 15, 5: 16}[players])
        self.grows, self.dice = {}, {}
        self.deck, self.discards, self.face_up = PRODUCE * 10, [], []
        self.order_deck, self.starting_deck = list(range(1, 81)), list(range(81, 97))
        self.orders = []
        self.vendors = dict(VENDORS)
        self.reason = None
        self._game = self._whole_game(public_orders)
        self.to_move, self._options = next(self._game)

    def options(self):
        return list(self._options)

    def play(self, text):
        assert text in self._options
        self.to_move, self._options = self._game.send(text)

    def scores(self):
        return [f.final_score() if self.to_move == OVER else f.lire for f in self.farmers]

    def winners(self):
        ranks = [(farmer.final_score(), farmer.cards_won) for farmer in self.farmers]
        return [seat for seat, rank in enumerate(ranks) if rank == max(ranks)]

    def _whole_game(self, public_orders):
        yield from self._set_up(public_orders)
        players, turns = len(self.farmers), 0
        while self.reason is None:
            seat = turns % players
            yield from self._turn(seat)
            turns += 1
            if self.farmers[seat].cards_won >= 5:
                self.reason = "fifth-card"
            elif list(self.supply.values()).count(0) >= 2:
                self.reason = "produce-gone"
            elif turns == 60 * players:
                self.reason = "round-limit"
        for later in range(players):
            yield from self._turn((turns + later) % players)
        yield OVER, []

    def _set_up(self, public_orders):
        for field in ["north"] * 3 + ["middle"] * 2 + ["south"] * 3:
            drawn = yield CHANCE, [f"field {field} {p}" for p in PRODUCE if p not in self.grows]
            self.grows[drawn.split()[2]] = field
        for villages in (
            ["monterosso"] * 4 + ["riomaggiore"] * 4,
            ["vernazza"] * 3 + ["corniglia"] * 2 + ["manarola"] * 3,
        ):
            bag = list(PRODUCE)
            for village in villages:
                drawn = yield CHANCE, [f"die {village} {p} {n}" for p in bag for n in range(1, 7)]
                _, _, produce, pips = drawn.split()
                bag.remove(produce)
                self.dice[village, produce] = int(pips)
        for farmer in self.farmers:
            for _ in range(4):
                farmer.hand.append((yield from self._draw_card()))
            farmer.starting_order = yield from self._draw_order(self.starting_deck)
        yield from self._fill_gaps()
        for _ in range(public_orders):
            self.orders.append((yield from self._draw_order(self.order_deck)))
        for seat, farmer in enumerate(self.farmers):
            farmer.place = (yield seat, [f"start {field}" for field in FIELDS]).split()[1]

    def _draw_card(self):
        if not self.deck:
            self.deck, self.discards = self.discards, []
        card = (yield CHANCE, [f"card {card}" for card in self.deck]).split()[1]
        self.deck.remove(card)
        return card

    def _draw_order(self, deck):
        order = int((yield CHANCE, [f"order {order}" for order in deck]).split()[1])
        deck.remove(order)
        return order

    def _fill_gaps(self):
        while len(self.face_up) < 4 and (self.deck or self.discards):
            self.face_up.append((yield from self._draw_card()))

    def _turn(self, seat):
        farmer, actions = self.farmers[seat], []
        while len(actions) < 3 or actions[-1] in ("harvest", "sell"):
            moves = self._possible(farmer)
            if len(actions) == 3:
                moves = [move for move in moves if move.startswith(actions[-1])]
            verb, *words = (yield seat, [*moves, "end"]).split()
            if verb == "end":
                break
            if verb in ("take", "move") or actions[-1:] != [verb]:
                actions.append(verb)
            yield from self._act(farmer, verb, words)
        yield from self._close(seat, farmer)

    def _possible(self, farmer):
        moves = [f"take {card}" for card in PRODUCE if card in self.face_up]
        moves += ["take deck"] if self.deck or self.discards else []
        moves += ["move 1", "move 2", "move 3", "move 4"]
        for produce in PRODUCE:
            if (
                self.grows[produce] == farmer.place
                and self.supply[produce]
                and len(farmer.cart) < 4
            ):
                moves += [f"harvest {produce}"] if produce in farmer.hand else []
                pairs = [c for c in PRODUCE if c != produce and farmer.hand.count(c) >= 2]
                moves += [f"harvest {produce} with {card}" for card in pairs]
        if farmer.place in VILLAGES and len(farmer.rows[farmer.place]) < 8:
            moves += [f"sell {produce}" for produce in PRODUCE if produce in farmer.cart]
        return moves

    def _act(self, farmer, verb, words):
        what = words[0]
        if verb == "take":
            if what == "deck":
                farmer.hand.append((yield from self._draw_card()))
            else:
                self.face_up.remove(what)
                farmer.hand.append(what)
                farmer.seen.append(what)
            yield from self._fill_gaps()
        elif verb == "move":
            farmer.place = ROAD[(ROAD.index(farmer.place) + int(what)) % 8]
        elif verb == "harvest":
            for card in [words[2]] * 2 if "with" in words else [what]:
                farmer.hand.remove(card)
                self.discards.append(card)
                if card in farmer.seen:
                    farmer.seen.remove(card)
            self.supply[what] -= 1
            farmer.cart.append(what)
        else:
            farmer.cart.remove(what)
            farmer.rows[farmer.place].append(what)
            farmer.lire += self.dice.get((farmer.place, what), 1)

    def _close(self, seat, farmer):
        for village, row in farmer.rows.items():
            if len(row) == 8 and village in self.vendors:
                farmer.lire += self.vendors.pop(village)
                farmer.cards_won += 1
        met = [order for order in self.orders if not farmer.missing(order)]
        if not met:
            return
        taken = met[0]
        if len(met) > 1:
            taken = int((yield seat, [f"claim {order}" for order in met]).split()[1])
        self.orders.remove(taken)
        farmer.lire += ORDERS[taken][0]
        farmer.cards_won += 1
        drawn = yield from self._draw_order(self.order_deck)
        if (yield seat, ["keep", "show"]) == "keep":
            farmer.private_orders.append(drawn)
            drawn = yield from self._draw_order(self.order_deck)
        self.orders.append(drawn)
