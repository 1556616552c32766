"""Search for a game without secrets.

Here a node is one position, so it keeps its state, its moves and their priors, and a result that
is certain can be proved and passed up the tree.
"""

import math
from typing import final

from librt.vecs import append, vec
from mypy_extensions import i64, mypyc_attr

from turnfold_ai.knowledge import Knowledge
from turnfold_ai.playout import win_shares
from turnfold_ai.search.tree import MAX_NODES, UCB_EXPLORATION, Search, Verdict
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
        self.fork: Fork | None = None
        """Made at the second visit, as most nodes never get one."""


@final
@mypyc_attr(acyclic=True)
class Fork:
    """A position and its choices. Children are made one by one, in the order of `actions`."""

    def __init__(self, state: State, knowledge: Knowledge, rng: Rng) -> None:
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
            self.priors = knowledge.priors(state, legal)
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
class ExactSearch(Search):
    def __init__(self, state: State, knowledge: Knowledge, rng: Rng, solves: bool) -> None:
        super().__init__(state, knowledge, rng)
        self.solves = solves
        self.root = Fork(state, knowledge, rng)

    def verdicts(self) -> list[Verdict]:
        tried = [
            Verdict(c.action, c.visits, c.proved[self.seat] if len(c.proved) else c.wins / c.visits)
            for c in self.root.children
        ]
        certain = {c.action for c in self.root.children if self.solves and len(c.proved) > 0}

        def rank(verdict: Verdict) -> tuple[float, float, float]:
            """A sure win first and a sure loss last. An estimate of 1 or 0 is not sure."""
            is_decisive = self.is_solved or verdict.chance_to_win in (0.0, 1.0)
            proved = verdict.chance_to_win if is_decisive and verdict.action in certain else 0.5
            return -proved, -verdict.visits, -verdict.chance_to_win

        return sorted(tried, key=rank)

    def simulate(self) -> None:
        self._descend(self.root)
        self.is_solved = self.solves and len(self._proof(self.root)) > 0

    def _descend(self, fork: Fork) -> vec[float]:
        if fork.seat == CHANCE:
            node = fork.outcome(fork.state.random_action(self.rng))
        elif len(fork.priors) > 0:
            node = self._most_urgent_by_prior(fork)
        else:
            node = self._most_urgent(fork)
        shares = node.proved if len(node.proved) > 0 else self._play_on(fork, node)
        node.visits += 1.0
        fork.visits += 1.0
        if fork.seat != CHANCE:
            node.wins += shares[fork.seat]
            fork.wins += shares[fork.seat]
        return shares

    def _play_on(self, parent: Fork, node: Node) -> vec[float]:
        fork = node.fork
        if fork is None:
            state = parent.state.clone()
            state.apply(node.action)
            if node.visits == 0.0 and state.to_move() == OVER:
                node.proved = win_shares(state, self.seats)
                return node.proved
            if node.visits == 0.0 or self.nodes >= MAX_NODES:
                self.nodes += 1
                return self.knowledge.estimate(state, self.seats, self.rng)
            fork = node.fork = Fork(state, self.knowledge, self.rng)
            # Its lists take about as much memory as this many nodes.
            self.nodes += len(fork.actions) // 8
        shares = self._descend(fork)
        if self.solves:
            node.proved = self._proof(fork)
        return shares

    def _proof(self, fork: Fork) -> vec[float]:
        """The result if the seat has a sure win or only sure results, and otherwise empty."""
        best = vec[float]()
        if fork.seat == CHANCE:
            return best
        is_complete = len(fork.children) == len(fork.actions)
        for child in fork.children:
            if len(child.proved) == 0:
                is_complete = False
            elif child.proved[fork.seat] == 1.0:
                return child.proved
            elif len(best) == 0 or child.proved[fork.seat] > best[fork.seat]:
                best = child.proved
        return best if is_complete else vec[float]()

    def _is_lost(self, node: Node, seat: i64) -> bool:
        return self.solves and len(node.proved) > 0 and node.proved[seat] == 0.0

    def _most_urgent(self, fork: Fork) -> Node:
        """UCB1, after each action has been tried once."""
        if len(fork.children) < len(fork.actions):
            return fork.add_child(self.rng)
        scale = UCB_EXPLORATION * math.sqrt(math.log(fork.visits))
        best, best_urgency = fork.children[0], -1.0
        for child in fork.children:
            urgency = child.wins / child.visits + scale / math.sqrt(child.visits)
            if urgency > best_urgency and not self._is_lost(child, fork.seat):
                best, best_urgency = child, urgency
        return best

    def _most_urgent_by_prior(self, fork: Fork) -> Node:
        """PUCT. An untried action counts as being as good as the tried ones are on average."""
        tried, scale = len(fork.children), self.exploration * math.sqrt(fork.visits)
        best: Node | None = None
        best_urgency = -1.0
        if 0 < tried < len(fork.actions):
            best_urgency = fork.wins / fork.visits + scale * fork.priors[tried]
        for child in fork.children:
            urgency = child.wins / child.visits + scale * child.prior / (1.0 + child.visits)
            if urgency > best_urgency and not self._is_lost(child, fork.seat):
                best, best_urgency = child, urgency
        return fork.add_child(self.rng) if best is None else best
