"""MCTS-Solver (Winands, Björnsson and Saito, 2008), for a game of perfect information.

Here a node is one position, so it keeps its state, its moves and their priors, and a result that
is certain can be proved and passed up the tree.
"""

import math
from typing import final

from librt.vecs import append, vec
from mypy_extensions import i64, mypyc_attr

from turnfold_ai.search.evaluator import Evaluator
from turnfold_ai.search.playout import win_shares
from turnfold_ai.search.tree import MAX_NODES, UCB_EXPLORATION, MoveStats, Search
from turnfold_engine.rules.rng import Rng
from turnfold_engine.rules.state import CHANCE, OVER, State


@final
@mypyc_attr(acyclic=True)
class Node:
    def __init__(self, action: i64, prior: float) -> None:
        self.action = action
        self.prior = prior
        self.visits = 0.0
        self.wins = 0.0
        """For the seat that chose the action."""
        self.proved = vec[float]()
        """Each seat's share of the win under best play, once that is known."""
        self.expanded: ExpandedNode | None = None
        """Made at the second visit, as most nodes never get one."""


@final
@mypyc_attr(acyclic=True)
class ExpandedNode:
    """A position and its choices. Children are made one by one, in the order of `actions`."""

    def __init__(self, state: State, evaluator: Evaluator, rng: Rng) -> None:
        self.state = state
        self.seat = state.to_move()
        self.children = vec[Node]()
        self.visits = 0.0
        self.wins = 0.0
        self.actions = vec[i64]()
        self.priors = vec[float]()
        if self.seat != CHANCE:
            legal = state.legal_actions()
            self.actions = vec[i64](legal)
            self.priors = evaluator.priors(state, legal)
        total = 0.0
        for prior in self.priors:
            total += prior
        for index in range(len(self.priors)):
            self.priors[index] /= total
        self._bring_next_forward(rng)

    def add_child(self, rng: Rng) -> Node:
        index = len(self.children)
        child = Node(self.actions[index], self.priors[index] if len(self.priors) > 0 else 0.0)
        self.children = append(self.children, child)
        self._bring_next_forward(rng)
        return child

    def outcome(self, action: i64) -> Node:
        for child in self.children:
            if child.action == action:
                return child
        self.children = append(self.children, Node(action, 0.0))
        return self.children[-1]

    def _bring_next_forward(self, rng: Rng) -> None:
        """Put the untried action with the best prior next in line, or any of several."""
        first, actions, priors = len(self.children), self.actions, self.priors
        untried = len(actions) - first
        if untried < 2:
            return
        best = start = first + rng.below(untried)
        if len(priors) > 0:
            for step in range(untried):
                index = start + step if start + step < len(actions) else start + step - untried
                if priors[index] > priors[best]:
                    best = index
            priors[first], priors[best] = priors[best], priors[first]
        actions[first], actions[best] = actions[best], actions[first]


@final
class MctsSolver(Search):
    def __init__(self, state: State, evaluator: Evaluator, rng: Rng, solves: bool) -> None:
        super().__init__(state, evaluator, rng)
        self.solves = solves
        self.root = ExpandedNode(state, evaluator, rng)

    def move_stats(self) -> list[MoveStats]:
        tried = [
            MoveStats(
                c.action, c.visits, c.proved[self.seat] if len(c.proved) else c.wins / c.visits
            )
            for c in self.root.children
        ]
        certain = {c.action for c in self.root.children if self.solves and len(c.proved) > 0}

        def rank(stats: MoveStats) -> tuple[float, float, float]:
            """A sure win first and a sure loss last. An estimate of 1 or 0 is not sure."""
            is_decisive = self.is_solved or stats.chance_to_win in (0.0, 1.0)
            proved = stats.chance_to_win if is_decisive and stats.action in certain else 0.5
            return -proved, -stats.visits, -stats.chance_to_win

        return sorted(tried, key=rank)

    def simulate(self) -> None:
        self._descend(self.root)
        self.is_solved = self.solves and len(self._proof(self.root)) > 0

    def _descend(self, expanded: ExpandedNode) -> vec[float]:
        if expanded.seat == CHANCE:
            node = expanded.outcome(expanded.state.random_action(self.rng))
        elif len(expanded.priors) > 0:
            node = self._select_by_puct(expanded)
        else:
            node = self._select_by_ucb1(expanded)
        shares = node.proved if len(node.proved) > 0 else self._play_on(expanded, node)
        node.visits += 1.0
        expanded.visits += 1.0
        if expanded.seat != CHANCE:
            node.wins += shares[expanded.seat]
            expanded.wins += shares[expanded.seat]
        return shares

    def _play_on(self, parent: ExpandedNode, node: Node) -> vec[float]:
        expanded = node.expanded
        if expanded is None:
            state = parent.state.clone()
            state.apply(node.action)
            if node.visits == 0.0 and state.to_move() == OVER:
                node.proved = win_shares(state, self.seats)
                return node.proved
            if node.visits == 0.0 or self.nodes >= MAX_NODES:
                self.nodes += 1
                return self.evaluator.estimate(state, self.seats, self.rng)
            expanded = node.expanded = ExpandedNode(state, self.evaluator, self.rng)
            # Its lists take about as much memory as this many nodes.
            self.nodes += len(expanded.actions) // 8
        shares = self._descend(expanded)
        if self.solves:
            node.proved = self._proof(expanded)
        return shares

    def _proof(self, expanded: ExpandedNode) -> vec[float]:
        """The result if the seat has a sure win or only sure results, and otherwise empty."""
        best = vec[float]()
        if expanded.seat == CHANCE:
            return best
        is_complete = len(expanded.children) == len(expanded.actions)
        for child in expanded.children:
            if len(child.proved) == 0:
                is_complete = False
            elif child.proved[expanded.seat] == 1.0:
                return child.proved
            elif len(best) == 0 or child.proved[expanded.seat] > best[expanded.seat]:
                best = child.proved
        return best if is_complete else vec[float]()

    def _is_lost(self, node: Node, seat: i64) -> bool:
        return self.solves and len(node.proved) > 0 and node.proved[seat] == 0.0

    def _select_by_ucb1(self, expanded: ExpandedNode) -> Node:
        """UCB1, after each action has been tried once."""
        if len(expanded.children) < len(expanded.actions):
            return expanded.add_child(self.rng)
        scale = UCB_EXPLORATION * math.sqrt(math.log(expanded.visits))
        best, best_score = expanded.children[0], -1.0
        for child in expanded.children:
            score = child.wins / child.visits + scale / math.sqrt(child.visits)
            if score > best_score and not self._is_lost(child, expanded.seat):
                best, best_score = child, score
        return best

    def _select_by_puct(self, expanded: ExpandedNode) -> Node:
        """PUCT. An untried action counts as being as good as the tried ones are on average."""
        tried, scale = len(expanded.children), self.exploration * math.sqrt(expanded.visits)
        best: Node | None = None
        best_score = -1.0
        if 0 < tried < len(expanded.actions):
            best_score = expanded.wins / expanded.visits + scale * expanded.priors[tried]
        for child in expanded.children:
            score = child.wins / child.visits + scale * child.prior / (1.0 + child.visits)
            if score > best_score and not self._is_lost(child, expanded.seat):
                best, best_score = child, score
        return expanded.add_child(self.rng) if best is None else best
