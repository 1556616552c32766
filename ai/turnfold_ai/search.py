"""Information-set Monte Carlo tree search, for one observer.

Each simulation deals afresh all that the seat cannot see. A node is a sequence of moves, whatever
was dealt or drawn, so a move is judged by the visits in which it was legal.
"""

import math
from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from turnfold_ai.knowledge import Knowledge
from turnfold_ai.playout import make_draws, win_shares
from turnfold_engine.rng import Rng
from turnfold_engine.state import OVER, State

UCB_EXPLORATION: Final = 0.7
PRIOR_EXPLORATION: Final = 1.0
MAX_NODES: Final = 200_000
# Who moves next can depend on a draw, so a child's key holds the seat beside the action.
SEAT_SHIFT: Final = 32


@final
class Node:
    def __init__(self, seat: i64, action: i64) -> None:
        self.seat = seat
        self.action = action
        self.visits = 0.0
        self.available = 1.0
        self.wins = 0.0
        self.children: dict[int, Node] = {}


@final
class Search:
    def __init__(self, state: State, seats: i64, knowledge: Knowledge, rng: Rng) -> None:
        self.state = state
        self.seat = state.to_move()
        self.seats = seats
        self.knowledge = knowledge
        self.rng = rng
        self.root = Node(self.seat, 0)
        self.nodes: i64 = 1

    def run(self, simulations: i64) -> None:
        for _ in range(simulations):
            self._simulate()

    def best_action(self) -> i64:
        best = self.root
        for child in self.root.children.values():
            if best is self.root or (child.visits, child.wins) > (best.visits, best.wins):
                best = child
        return best.action

    def _simulate(self) -> None:
        state = self.state.clone()
        state.redeal(self.seat, self.rng)
        node = self.root
        path: list[Node] = []
        while state.to_move() != OVER and (node is self.root or self._may_grow(node)):
            node = self._select(node, state)
            path.append(node)
            state.apply(node.action)
            make_draws(state, self.rng)
        if state.to_move() == OVER:
            shares = win_shares(state, self.seats)
        else:
            shares = self.knowledge.estimate(state, self.seats, self.rng)
        for visited in path:
            visited.visits += 1.0
            visited.wins += shares[visited.seat]

    def _may_grow(self, node: Node) -> bool:
        return node.visits > 0.0 and (self.nodes < MAX_NODES or len(node.children) > 0)

    def _select(self, node: Node, state: State) -> Node:
        seat = state.to_move()
        actions = state.legal_actions()
        priors = self.knowledge.priors(state, actions)
        if len(priors) > 0:
            action = self._most_urgent_by_prior(node, seat, actions, priors)
        else:
            action = self._most_urgent(node, seat, actions)
        key = seat << SEAT_SHIFT | action
        child = node.children.get(key)
        if child is None:
            child = node.children[key] = Node(seat, action)
            self.nodes += 1
        return child

    def _most_urgent(self, node: Node, seat: i64, actions: list[int]) -> i64:
        """UCB1, after each action has been tried once."""
        best: i64 = 0
        best_urgency = -1.0
        untried: i64 = 0
        for action in actions:
            child = node.children.get(seat << SEAT_SHIFT | action)
            if child is None:
                untried += 1
                if self.rng.below(untried) == 0:
                    best = action
                continue
            child.available += 1.0
            bonus = UCB_EXPLORATION * math.sqrt(math.log(child.available) / child.visits)
            urgency = child.wins / child.visits + bonus
            if untried == 0 and urgency > best_urgency:
                best, best_urgency = action, urgency
        return best

    def _most_urgent_by_prior(
        self, node: Node, seat: i64, actions: list[int], priors: vec[float]
    ) -> i64:
        """PUCT. An untried action counts as being as good as the tried ones are on average."""
        total_prior = 0.0
        visits = 0.0
        wins = 0.0
        children = [node.children.get(seat << SEAT_SHIFT | action) for action in actions]
        for index, child in enumerate(children):
            total_prior += priors[index]
            if child is not None:
                visits += child.visits
                wins += child.wins
        average = wins / visits if visits > 0.0 else 0.0
        scale = PRIOR_EXPLORATION * math.sqrt(visits + 1.0) / total_prior
        best: i64 = 0
        best_urgency = -1.0
        for index, child in enumerate(children):
            if child is None:
                urgency = average + scale * priors[index]
            else:
                urgency = child.wins / child.visits + scale * priors[index] / (1.0 + child.visits)
            if urgency > best_urgency:
                best, best_urgency = actions[index], urgency
        return best
