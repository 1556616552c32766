"""Plays one game under the checks, and remembers how it went."""

import math
import time
import traceback
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from turnfold_ai.conformance import hidden_information, positions
from turnfold_ai.conformance.coverage import Coverage
from turnfold_ai.conformance.hooks import check_hooks
from turnfold_ai.conformance.purity import forbidding_impure_calls
from turnfold_ai.conformance.recall import Shadow
from turnfold_ai.conformance.sealed_rounds import check_sealed_move, seats_of_round
from turnfold_ai.conformance.snapshots import SPECTATOR, Violation, require, require_same, whole
from turnfold_ai.search.config import has_hidden_information
from turnfold_ai.search.playout import MAX_ACTIONS
from turnfold_ai.searcher import evaluator_for
from turnfold_engine import CHANCE, OVER, Rng, State
from turnfold_engine.rules.game import AnyGame

Choose = Callable[[State], int | None]
"""Picks a legal action, or None to stop there."""

# So short a game is checked from every seat in several deals, and so alike each time it is played.
THOROUGH_STEPS = 16
THOROUGH_DEALS = 4
MOVES_TRIED_AGAIN = 4
# Stands for the last position, whatever its step.
END = MAX_ACTIONS + 1


class OutOfTime(BaseException):
    """The deadline has passed. It is no Exception, since those count as the game's faults."""


@dataclass
class Trial:
    game: AnyGame
    players: int
    options: Mapping[str, str]
    deadline: float = math.inf
    """This is by `time.monotonic`."""
    coverage: Coverage = field(default_factory=Coverage)
    actions: list[int] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)
    actors: list[int] = field(default_factory=list)
    violation: Violation | None = None
    end_reason: str = ""

    def again(self) -> "Trial":
        return Trial(self.game, self.players, self.options, self.deadline)

    def run(
        self, choose: Choose, is_examined: Callable[[int], bool] = lambda step: True
    ) -> "Trial":
        """Every step gets the cheap checks, and those that `is_examined` picks get them all."""
        try:
            self._play(choose, is_examined)
        except Violation as violation:
            self.violation = violation
        except Exception as error:
            where = traceback.format_tb(error.__traceback__)[-1].rstrip()
            self.violation = Violation("raises", f"{type(error).__name__}: {error}\n{where}")
        return self

    def _play(self, choose: Choose, is_examined: Callable[[int], bool]) -> None:
        game, state = self.game, self.game.start(self.players, self.options)
        pieces = dict(game.pieces(state))
        due: Sequence[int] = ()
        shadows: list[Shadow] = []
        while True:
            if time.monotonic() > self.deadline:
                raise OutOfTime
            legal, step = positions.check_turn(state, self.players), len(self.actions)
            examined = is_examined(step if legal else END)
            if examined or not legal:
                positions.check_pieces(game, state, pieces)
            if examined:
                self._examine_position(state, step)
            if not legal:
                positions.check_result(state, self.players)
                self.end_reason = state.end_reason()
                break
            require(step < MAX_ACTIONS, "ending", f"play goes on after {MAX_ACTIONS:,} actions")
            if (action := choose(state)) is None:
                break
            require(action in legal, "turns", "random_action() gave an illegal action")
            self.actions.append(action)
            self.texts.append(game.action_text(state, action))
            self.actors.append(state.to_move())
            due = due[1:] or seats_of_round(game, state)
            if due[1:]:
                check_sealed_move(game, state, action, due, self.players, Rng(step))
            if examined:
                self._examine_action(state, action, step)
            if state.to_move() != CHANCE:
                self.coverage.moves.add(self.texts[-1])
                if examined:
                    self.coverage.weigh_deals(game, state, action, Rng(step))
                    shadows += self._shadows_of(state, step)
            shadows = [shadow for shadow in shadows if shadow.follow(state, action)]
            state.apply(action)
            for shadow in shadows:
                shadow.compare(state)
        self._play_again(state, watched=bool(legal) or is_examined(0))

    def _seats_and_deals(self, step: int) -> list[tuple[int, int]]:
        seats = range(SPECTATOR, self.players)
        if step < THOROUGH_STEPS:
            return [(seat, deal) for seat in seats for deal in range(THOROUGH_DEALS)]
        return [(seats[Rng(step).below(len(seats))], step)]

    def _shadows_of(self, state: State, step: int) -> list[Shadow]:
        """The mover's twin always fits its move, and so finds what that move shows it."""
        if not has_hidden_information(state):
            return []
        seats = state.to_move(), Rng(step).below(self.players + 1) + SPECTATOR
        return [Shadow(self.game, state, seat, step) for seat in dict.fromkeys(seats)]

    def _examine_position(self, state: State, step: int) -> None:
        self.coverage.positions += 1
        game, rng = self.game, Rng(step)
        positions.check_clone(game, state, self.players, rng)
        if state.to_move() != OVER:
            positions.check_notation(game, state, rng)
        check_hooks(game, evaluator_for(game.name), state, self.options, Rng(step))
        earlier = [text for text, actor in zip(self.texts, self.actors, strict=True) if actor >= 0]
        tried = [*earlier[-MOVES_TRIED_AGAIN:], "no such move"]
        for seat, deal in self._seats_and_deals(step):
            if state.to_move() != CHANCE:
                hidden_information.check_view(game, state, seat, deal, tried)
                hidden_information.check_sampling(game, state, self.players, seat, deal)
            if state.to_move() != OVER:
                hidden_information.check_telling(game, state, self.players, seat, deal)

    def _examine_action(self, state: State, action: int, step: int) -> None:
        before = whole(self.game, state, self.players)
        self.game.effects(state, action, None)
        for seat, deal in self._seats_and_deals(step) if state.to_move() != CHANCE else ():
            hidden_information.check_silence(self.game, state, action, seat, deal)
            if seat == state.to_move():
                hidden_information.check_undoing(self.game, state, action, deal)
        detail = "merely describing an action changed {}"
        require_same(before, whole(self.game, state, self.players), "clones", detail)

    def _play_again(self, first: State, *, watched: bool) -> None:
        if watched:
            with forbidding_impure_calls():
                second = _replayed(
                    self.game, self.players, self.options, self.actions, looking=True
                )
        else:
            second = _replayed(self.game, self.players, self.options, self.actions, looking=False)
        looks = [whole(self.game, state, self.players) for state in (first, second)]
        require_same(looks[0], looks[1], "purity", "the same actions, played again, change {}")


def _replayed(
    game: AnyGame,
    players: int,
    options: Mapping[str, str],
    actions: Sequence[int],
    *,
    looking: bool,
) -> State:
    state: State = game.start(players, options)
    for action in actions:
        if looking:
            require(action in state.legal_actions(), "purity", "played again, an action is illegal")
            game.effects(state, action, None)
            if state.to_move() != CHANCE:
                game.observe(state, None)
                state.scores()
        state.apply(action)
    return state
