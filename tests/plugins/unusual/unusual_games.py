"""Games that are no plain contest, for the AI's tests."""

from turnfold_ai import Evaluator
from turnfold_engine import CHANCE, OVER, Game, State, WithMoveList, WithReturns


class Picks(State):
    """The seats take turns to pick a number, until there are enough."""

    choices = 4
    length = 12
    seats = 1

    def __init__(self, picks=()):
        self.picks = list(picks)

    def to_move(self):
        return len(self.picks) % self.seats if len(self.picks) < self.length else OVER

    def legal_actions(self):
        return [] if self.to_move() == OVER else list(range(self.choices))

    def apply(self, action):
        self.picks.append(action)

    def clone(self):
        return type(self)(self.picks)


class PickingGame(Game):
    kind = Picks

    def __init__(self):
        self.title = self.name
        self.min_players = self.max_players = self.kind.seats

    def start(self, players, options):
        return self.kind()

    def action_text(self, state, action):
        return f"pick {action}"

    def observe(self, state, viewer):
        return {"picks": state.picks[:]}

    def from_observation(self, observation):
        return self.kind(observation["picks"])


class Ladder(Picks):
    """A game for one, which random play all but never wins: each step has one right pick."""

    def scores(self):
        return [sum(pick == step % self.choices for step, pick in enumerate(self.picks))]

    def winners(self):
        return [0] if self.scores()[0] >= self.length - 1 else []


class Climb(PickingGame):
    name = "climb"
    kind = Ladder


class Pot(Picks):
    """Each scores its own picks, but all that counts is how few the two have taken."""

    length = 4
    seats = 2

    def scores(self):
        return [sum(self.picks[seat::2]) for seat in (0, 1)]


class Together(PickingGame, WithReturns, WithMoveList):
    name = "together"
    kind = Pot

    def returns(self, state):
        return (1 - sum(state.picks) / 12,) * 2

    def every_move(self, players, options):
        return [f"pick {number}" for number in range(4)]


class TogetherEvaluator(Evaluator):
    def features(self, state, seat):
        return [sum(state.picks) / 12, len(state.picks) / 4]


class Bids(Picks):
    """Rock, paper, scissors, made face down in turn, three times over."""

    choices = 3
    length = 6
    seats = 2

    def scores(self):
        rounds = list(zip(self.picks[::2], self.picks[1::2], strict=False))
        return [sum((one - other) % 3 == lead for one, other in rounds) for lead in (1, 2)]

    def redeal(self, seat, rng):
        if len(self.picks) % 2 and seat != 0:
            self.picks[-1] = rng.below(3)


class SealedBids(PickingGame):
    name = "sealed-bids"
    kind = Bids

    def observe(self, state, viewer):
        is_sealed = len(state.picks) % 2 and viewer != 0
        return {"picks": [*state.picks[:-1], 0] if is_sealed else state.picks[:]}

    def move_seen_by(self, state, action, viewer):
        return "pick" if state.to_move() == 0 != viewer else f"pick {action}"


class Corridor(Picks):
    """A die shows which door has the prize. Any search finds it, so no model can do better."""

    length = 2

    def to_move(self):
        return (CHANCE, 0)[len(self.picks)] if len(self.picks) < 2 else OVER

    def scores(self):
        return [int(len(self.picks) == 2 and self.picks[0] == self.picks[1])]

    def winners(self):
        return [0] * self.scores()[0]


class Doors(PickingGame):
    name = "doors"
    kind = Corridor
