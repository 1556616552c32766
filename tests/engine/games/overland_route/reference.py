"""The Overland Route, written straight from the rules, slowly. It shares nothing with the engine.

Where the engine follows lines from a terminus, this floods a graph of track ends.
"""

from copy import copy

CHANCE, OVER = -1, -2

DIAMOND = """
         d1
      c1    e1
   b1    d2    f1
a1    c2    e2    g1
   b2    d3    f2
      c3    e3
         d4
"""
AT = {
    (line.index(place) // 3, y): place
    for y, line in enumerate(DIAMOND.splitlines())
    for place in line.split()
}
PLACES = sorted(set(AT.values()) - {"a1", "g1"})
STEP = {"nw": (-1, -1), "ne": (1, -1), "sw": (-1, 1), "se": (1, 1)}
OPPOSITE = {"nw": "se", "ne": "sw", "sw": "ne", "se": "nw"}
MEETS = {
    (place, end): (AT[x + dx, y + dy], OPPOSITE[end])
    for (x, y), place in AT.items()
    for end, (dx, dy) in STEP.items()
    if (x + dx, y + dy) in AT
}

SHAPES = {"=": ("nw ne", "sw se"), "x": ("nw se", "sw ne"), "u": ("nw sw", "ne se")}
DECK = """
s1 urr =rb   s2 ubb =br   s3 urr xrb   s4 ubb xbr
t1 =rr =rb   t2 =bb =br   t3 =rb xrb   t4 =br xbr   t5 =rb xrr   t6 =br xbb
t7 =rr xrb   t8 =bb xbr   t9 =rr xbb   t10 =bb xrr
red-mid-point =rr =rb   black-mid-point =bb =br
""".split()  # noqa: SIM905
CARDS = {DECK[n]: {"front": DECK[n + 1], "back": DECK[n + 2]} for n in range(0, len(DECK), 3)}
MID_POINTS = {"d1": "red-mid-point", "d4": "black-mid-point"}
WAYS = ["front", "front rotated", "back", "back rotated"]


def segments(card, side, rotated):
    """Each segment's pair of ends, and its colour."""
    shape, *colours = CARDS[card][side]
    for ends, colour in zip(SHAPES[shape], colours, strict=True):
        yield [OPPOSITE[end] if rotated else end for end in ends.split()], colour


class Reference:
    def __init__(self):
        self.position = {}
        self.moves = []

    def after(self, text):
        other = copy(self)
        other.position, other.moves = dict(self.position), list(self.moves)
        other.play(text)
        return other

    @property
    def to_move(self):
        if len(self.position) < len(PLACES):
            return CHANCE
        return OVER if self.on_routes() or len(self.moves) == 60 else len(self.moves) % 2

    @property
    def reason(self):
        return "route-completed" if self.on_routes() else "railway-failed"

    def unused(self):
        laid = [card for card, _, _ in self.position.values()]
        return [card for card in CARDS if card not in laid]

    def options(self):
        if self.to_move == CHANCE:
            return self.draws(PLACES[len(self.position)])
        if self.to_move == OVER:
            return []
        found = []
        for place in PLACES:
            if self.moves and self.moves[-1].split()[1] == place:
                continue
            found += [f"rotate {place}", f"flip {place} horizontal", f"flip {place} vertical"]
            if place not in MID_POINTS:
                found += [f"replace {place} {card} {way}" for card in self.unused() for way in WAYS]
        return found

    def draws(self, place):
        if place in MID_POINTS:
            return [f"{place} {MID_POINTS[place]} {way}" for way in WAYS]
        if place in ("b1", "b2", "f1", "f2"):
            return [f"{place} {card} front" for card in self.unused() if card[0] == "s"]
        return [f"{place} {card} {way}" for card in self.unused() if card[0] == "t" for way in WAYS]

    def play(self, text):
        words = text.split()
        if words[0] in PLACES:
            self.position[words[0]] = (words[1], words[2], "rotated" in words)
            return
        self.moves.append(text)
        verb, place = words[:2]
        card, side, rotated = self.position[place]
        if verb == "replace":
            card, side, rotated = words[2], words[3], "rotated" in words
        if verb == "flip":
            side = "back" if side == "front" else "front"
        if verb == "rotate" or "vertical" in words:
            rotated = not rotated
        self.position[place] = (card, side, rotated)

    def joined_to(self, terminus):
        """Each segment that track joins to a terminus, as its place, ends and colour."""
        frontier = [met for (place, _), met in MEETS.items() if place == terminus]
        found = set()
        while frontier:
            place, end = frontier.pop()
            for ends, colour in segments(*self.position[place]) if place in self.position else ():
                if end in ends and (segment := (place, frozenset(ends), colour)) not in found:
                    found.add(segment)
                    frontier += [MEETS[place, e] for e in ends if (place, e) in MEETS]
        return found

    def on_routes(self):
        return self.joined_to("a1") & self.joined_to("g1")

    def scores(self):
        route = self.on_routes()
        return [
            sum(colour == own for _, _, colour in route)
            + (2 if any(place == mid_point for place, _, _ in route) else 0)
            for own, mid_point in (("r", "d1"), ("b", "d4"))
        ]

    def winners(self):
        if not self.on_routes():
            return []
        red, black = self.scores()
        if red == black:
            return [(len(self.moves) - 1) % 2]
        return [0 if red > black else 1]
