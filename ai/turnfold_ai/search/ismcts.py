"""Single-observer ISMCTS (Cowling, Powley and Whitehouse, 2012), for hidden information.

Each simulation determinizes: it deals at random all that the seat cannot see. A node is a sequence
of moves, whatever was dealt or drawn, so a move is judged by the visits in which it was legal.
"""

import math
from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64, mypyc_attr

from turnfold_ai.search.evaluator import Evaluator
from turnfold_ai.search.playout import make_draws, win_shares
from turnfold_ai.search.tree import MAX_NODES, UCB_EXPLORATION, MoveStats, Search
from turnfold_engine.rules.rng import Rng
from turnfold_engine.rules.state import OVER, State

# Who moves next can depend on a draw, so a child's key holds the seat beside the action.
SEAT_BITS: Final = 8
FILTER_BITS: Final = 61


@final
@mypyc_attr(acyclic=True)
class Node:
    def __init__(self, seat: i64, action: i64) -> None:
        self.seat = seat
        self.action = action
        self.visits = 0.0
        self.wins = 0.0
        self.available = 1.0
        self.children: dict[int, Node] | None = None
        self.filter: i64 = 0
        """A bit for each child. Most legal moves have no child, and this spares their look-up."""

    def child(self, seat: i64, action: i64) -> "Node | None":
        if self.filter >> (action % FILTER_BITS) & 1 == 0 or self.children is None:
            return None
        return self.children.get(action << SEAT_BITS | seat)

    def add_child(self, seat: i64, action: i64) -> "Node":
        if self.children is None:
            self.children = {}
        child = self.children[action << SEAT_BITS | seat] = Node(seat, action)
        self.filter |= 1 << (action % FILTER_BITS)
        return child


@final
class Ismcts(Search):
    def __init__(self, state: State, evaluator: Evaluator, rng: Rng) -> None:
        super().__init__(state, evaluator, rng)
        self.root = Node(self.seat, 0)
        # The seat knows its own choices, so they are the same in every deal.
        self.root_actions = state.legal_actions()
        self.root_priors = evaluator.priors(state, self.root_actions)

    def move_stats(self) -> list[MoveStats]:
        children = (self.root.children or {}).values()
        tried = [MoveStats(c.action, c.visits, c.wins / c.visits) for c in children]
        return sorted(tried, key=lambda stats: (-stats.visits, -stats.chance_to_win))

    def simulate(self) -> None:
        state = self.state.clone()
        state.redeal(self.seat, self.rng)
        node = self._select(self.root, self.seat, self.root_actions, self.root_priors)
        path = [node]
        while True:
            state.apply(node.action)
            make_draws(state, self.rng)
            seat = state.to_move()
            is_leaf = node.visits == 0.0 or (self.nodes >= MAX_NODES and node.children is None)
            if seat == OVER or is_leaf:
                break
            actions = state.legal_actions()
            priors = self.evaluator.priors(state, actions) if len(actions) > 1 else vec[float]()
            node = self._select(node, seat, actions, priors)
            path.append(node)
        if seat == OVER:
            shares = win_shares(state, self.seats)
        else:
            shares = self.evaluator.estimate(state, self.seats, self.rng)
        for visited in path:
            visited.visits += 1.0
            visited.wins += shares[visited.seat]

    def _select(self, node: Node, seat: i64, actions: list[int], priors: vec[float]) -> Node:
        if len(priors) > 0:
            action = self._select_by_puct(node, seat, actions, priors)
        else:
            action = self._select_by_ucb1(node, seat, actions)
        child = node.child(seat, action)
        if child is None:
            self.nodes += 1
            return node.add_child(seat, action)
        return child

    def _select_by_ucb1(self, node: Node, seat: i64, actions: list[int]) -> i64:
        """UCB1, after each action has been tried once."""
        best: i64 = 0
        best_score = -1.0
        untried: i64 = 0
        for action in actions:
            child = node.child(seat, action)
            if child is None:
                untried += 1
                if self.rng.below(untried) == 0:
                    best = action
                continue
            child.available += 1.0
            if untried == 0:
                bonus = UCB_EXPLORATION * math.sqrt(math.log(child.available) / child.visits)
                if child.wins / child.visits + bonus > best_score:
                    best, best_score = action, child.wins / child.visits + bonus
        return best

    def _select_by_puct(self, node: Node, seat: i64, actions: list[int], priors: vec[float]) -> i64:
        """PUCT. An untried action counts as being as good as the tried ones are on average."""
        tried: list[Node] = []
        tried_at: list[int] = []
        total_prior, visits, wins = 0.0, 0.0, 0.0
        best: i64 = 0
        best_untried_prior, ties = -1.0, i64(0)
        for index, action in enumerate(actions):
            total_prior += priors[index]
            child = node.child(seat, action)
            if child is not None:
                tried.append(child)
                tried_at.append(index)
                visits += child.visits
                wins += child.wins
            elif priors[index] >= best_untried_prior:
                ties = ties + 1 if priors[index] == best_untried_prior else 1
                if ties == 1 or self.rng.below(ties) == 0:
                    best, best_untried_prior = action, priors[index]
        if visits == 0.0:
            return best
        scale = self.exploration * math.sqrt(visits) / total_prior
        best_score = wins / visits + scale * best_untried_prior if ties > 0 else -1.0
        for n, rival in enumerate(tried):
            score = rival.wins / rival.visits + scale * priors[tried_at[n]] / (1.0 + rival.visits)
            if score > best_score:
                best, best_score = rival.action, score
        return best
