"""Oregon again, the slow and obvious way, from the rules' text. It shares nothing with the engine.

The whole game is one generator, which yields who must choose and from what.
"""

from itertools import product

CHANCE, OVER = -1, -2
SYMBOLS = ["wagon", "bison", "settler", "eagle", "campfire"]
KINDS = ["post-office", "harbor", "church", "warehouse", "station", "coal-mine", "gold-mine"]
PICTURE = """
    . . .  . ^ ^  . . =  . . .  ^ ^ .
    . ~ ~  . ^ .  . . =  . . .  . ^ ^
    . ~ ~  ~ . .  . . =  . . ^  . . .
    . . .  ~ . .  . = =  . ^ ^  . . .
    = = =  . . .  = = .  . . .  . . .
    . . =  = = =  = . .  ^ . .  ~ ~ .
    ^ . .  . . .  = = .  . . ~  ~ ~ .
    ^ ^ .  . ^ .  . = =  = . .  ~ . .
    . ^ .  . ^ ^  . . .  = = =  . . .
    . . .  . . ^  . ^ .  . . =  = = =
"""
TERRAIN = {
    f"{letter}{row}": mark
    for row, line in enumerate(PICTURE.strip().splitlines(), 1)
    for letter, mark in zip("abcdefghijklmno", line.split(), strict=True)
}


def near(space, steps):
    names = (f"{chr(ord(space[0]) + dx)}{int(space[1:]) + dy}" for dx, dy in steps)
    return [name for name in names if name in TERRAIN]


def next_to(space):
    return near(space, [step for step in product([-1, 0, 1], repeat=2) if step != (0, 0)])


def by_edge(space):
    return near(space, [(0, 1), (0, -1), (1, 0), (-1, 0)])


def symbols(space):
    return SYMBOLS[(ord(space[0]) - ord("a")) // 3], SYMBOLS[(int(space[1:]) - 1) // 2]


def suits(kind, space):
    if kind == "harbor" and not any(TERRAIN[other] == "~" for other in next_to(space)):
        return False
    return TERRAIN[space] == {"station": "=", "coal-mine": "^", "gold-mine": "^"}.get(kind, ".")


class Reference:
    def __init__(self, players, already_built=None):
        self.seats = range(players)
        self.decks = {
            "landscape": SYMBOLS * 10,
            "building": KINDS * 3,
            "start": [f"start {kind}" for kind in KINDS],
            "coal-mine": ["coal 1", "coal 2", "coal 3"] * 7,
            "gold-mine": ["gold 3", "gold 4", "gold 5"] * 7,
        }
        self.discards = {"landscape": [], "building": []}
        self.stacks = dict.fromkeys(KINDS, 4)
        self.buildings, self.farmers = dict(already_built or {}), {}
        self.hands = [[] for _ in self.seats]
        self.tiles = [[] for _ in self.seats]
        self.points = [0] * players
        self.joker, self.extra = [True] * players, [True] * players
        self.reason = None
        self._game = self._whole_game()
        self.to_move, self._options = next(self._game)

    def options(self):
        return list(self._options)

    def play(self, text):
        self.to_move, self._options = self._game.send(text)

    def scores(self):
        shown = self.tiles if self.to_move == OVER else [[]] * len(self.seats)
        return [self.points[s] + sum(int(tile[-1]) for tile in shown[s]) for s in self.seats]

    def winners(self):
        ranks = [(self.scores()[seat], self._placed(seat)) for seat in self.seats]
        return [seat for seat in self.seats if ranks[seat] == max(ranks)]

    def _whole_game(self):
        start_tiles = []
        for seat in self.seats:
            for deck in ["landscape"] * 3 + ["building"]:
                self.hands[seat].append((yield from self._draw(deck)))
            start_tiles.append((yield from self._draw("start")).split()[1])
        for seat, kind in enumerate(start_tiles):
            move = yield seat, [f"start {kind} {s}" for s in self._empty() if suits(kind, s)]
            self.buildings[move.split()[2]] = kind
        rounds_of_passes = 0
        while not self.reason:
            passed = []
            for seat in self.seats:
                passed.append((yield from self._turn(seat)))
            rounds_of_passes = rounds_of_passes + 1 if all(passed) else 0
            if rounds_of_passes == 3:
                self.reason = "passes"
        yield OVER, []

    def _turn(self, seat):
        move = yield seat, self._placements(seat) or ["pass"]
        if move == "pass":
            self._pay(seat, list(self.hands[seat]))
        else:
            yield from self._place(seat, move)
            if self.extra[seat]:
                answer = yield seat, ["extra", "end"] if self._placements(seat) else ["end"]
                if answer == "extra":
                    self.extra[seat] = False
                    yield from self._place(seat, (yield seat, self._placements(seat)))
        yield from self._refill(seat)
        return move == "pass"

    def _empty(self):
        return [s for s in TERRAIN if s not in self.buildings and s not in self.farmers]

    def _placed(self, seat):
        return list(self.farmers.values()).count(seat)

    def _placements(self, seat):
        purse = self.hands[seat] + ["joker"] * self.joker[seat]
        moves = []
        for space in self._empty():
            column, row = symbols(space)
            ways = [[column, row], [column, "joker"]] + [["joker", row]] * (column != row)
            for cards in ways if TERRAIN[space] != "~" and self._placed(seat) < 14 else []:
                if all(purse.count(card) >= cards.count(card) for card in cards):
                    moves.append(f"farmer {space} {' '.join(cards)}")
            for kind, card in product(KINDS, sorted({column, row, "joker"})):
                if kind in purse and card in purse and self.stacks[kind] and suits(kind, space):
                    moves.append(f"build {kind} {space} {card}")
        return moves

    def _pay(self, seat, cards):
        for card in cards:
            if card == "joker":
                self.joker[seat] = False
            else:
                self.hands[seat].remove(card)
                self.discards["landscape" if card in SYMBOLS else "building"].append(card)

    def _place(self, seat, move):
        verb, first, second, third = move.split()
        if verb == "farmer":
            self._pay(seat, [second, third])
            touched = [len(self._group(s)) for s in by_edge(first) if self.farmers.get(s) == seat]
            self.farmers[first] = seat
            if len(self._group(first)) >= 3 and all(size < 3 for size in touched):
                self.points[seat] += 5
            pairs = [(first, space) for space in next_to(first) if space in self.buildings]
        else:
            self._pay(seat, [first, third])
            self.buildings[second] = first
            self.stacks[first] -= 1
            pairs = [(space, second) for space in next_to(second) if space in self.farmers]
        if self._placed(seat) == 14:
            self.reason = self.reason or "last-farmer"
        if list(self.stacks.values()).count(0) >= len(self.seats):
            self.reason = self.reason or "empty-stacks"

        def seat_by_seat_and_coal_first(pair):
            return (self.farmers[pair[0]] - seat) % len(self.seats), self.buildings[pair[1]]

        for farmer, building in sorted(pairs, key=seat_by_seat_and_coal_first):
            yield from self._earn(self.farmers[farmer], building)

    def _earn(self, owner, space):
        kind = self.buildings[space]
        if kind.endswith("mine"):
            if self.decks[kind]:
                self.tiles[owner].append((yield from self._draw(kind)))
        elif kind == "church":
            self.points[owner] += sum(other in self.farmers for other in next_to(space))
        else:
            self.points[owner] += {"post-office": 3, "harbor": 4}.get(kind, 1)
            self.joker[owner] |= kind == "warehouse"
            self.extra[owner] |= kind == "station"

    def _group(self, space):
        group = [space]
        for member in group:
            same = [s for s in by_edge(member) if self.farmers.get(s) == self.farmers[space]]
            group += [other for other in same if other not in group]
        return group

    def _refill(self, seat):
        hand = self.hands[seat]
        hand[:] = [card for card in hand if self.stacks.get(card) != 0]
        while len(hand) < 4:
            if not set(hand) & set(SYMBOLS):
                deck = "landscape"
            elif not set(hand) & set(KINDS):
                deck = "building"
            else:
                decks = [d for d in self.discards if self.decks[d] or self.discards[d]]
                deck = (yield seat, [f"draw {deck}" for deck in decks]).split()[1]
            while True:
                if not (self.decks[deck] or self.discards[deck]):
                    deck = "landscape"
                if not self.decks[deck]:
                    self.decks[deck], self.discards[deck] = self.discards[deck], []
                card = yield from self._draw(deck)
                if self.stacks.get(card) != 0:
                    break
            hand.append(card)

    def _draw(self, deck):
        card = yield CHANCE, self.decks[deck]
        self.decks[deck].remove(card)
        return card
