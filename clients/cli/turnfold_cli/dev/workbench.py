"""What the designer's page can do: play, hand seats to the AI, step back, and reload the rules."""

import traceback
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from turnfold_ai.search.driver import Budget
from turnfold_ai.searcher import Searcher
from turnfold_cli.dev.match import DraftMatch, Played
from turnfold_cli.dev.saved_test import save_test
from turnfold_cli.dev.source import Source
from turnfold_engine import BadComponents, IllegalMove, Rng
from turnfold_engine.rules.errors import RequestError
from turnfold_engine.rules.game import AnyGame
from turnfold_engine.rules.registry import check_player_count, resolve_options
from turnfold_engine.views.packing import pack, state_from_view

AI_BUDGET = Budget(think_ms=250)


class Workbench:
    """Whatever the rules raise becomes `fault`, and the last sound match stays on show."""

    def __init__(self, source: Source, seed: int) -> None:
        self.source = source
        self.match: DraftMatch | None = None
        self.ai_seats: set[int] = set()
        self.is_paused = False
        """The AI waits after a step back or a fault, which it would otherwise only repeat."""
        self.fault = self.notice = ""
        self._seed = seed
        self._undone: list[Played] = []
        """The moves that were stepped back over, and can be made again."""
        self._lost: list[Played] = []
        """The moves that the last rules did not allow. The next ones may."""
        self._searcher: Searcher | None = None
        self._load_fault = ""

    @property
    def can_redo(self) -> bool:
        return bool(self._undone)

    def attempt(self, work: Callable[[], None]) -> None:
        self.fault = self.notice = ""
        try:
            work()
        except (IllegalMove, RequestError) as refusal:
            self.notice = str(refusal)
        except (Exception, SystemExit) as error:
            self.fail(error)
        self.fault = self.fault or self._load_fault

    def fail(self, error: BaseException) -> None:
        """Show the traceback from its first frame in the designer's files."""
        told = traceback.TracebackException.from_exception(error)
        own = [n for n, frame in enumerate(told.stack) if self.source.owns(Path(frame.filename))]
        if own or isinstance(error, SyntaxError):
            del told.stack[: own[0] if own else None]
        # The cause comes first, since a long traceback would push it out of sight.
        cause = list(told.format_exception_only())[-1]
        self.fault, self.is_paused = f"{cause}\n{''.join(told.format())}", True
        if isinstance(error, BadComponents):
            self.fault = f"The components are not right. {error}"

    def reload(self) -> None:
        old = self.match
        try:
            game = self.source.load()
            players = min(max(old.players if old else 0, game.min_players), game.max_players)
            choices = {option.name: option.choices for option in game.options}
            kept = {
                k: v for k, v in (old.options if old else {}).items() if v in choices.get(k, ())
            }
            history = [*old.history, *self._lost] if old else []
            self._open(game, players, kept, history[0].draws if history else ())
        except (Exception, SystemExit) as error:
            self.fail(error)
            self._load_fault = self.fault
            return
        self._load_fault, self._searcher, self.is_paused = "", None, bool(self._undone)
        self._lost = history[1:]
        while self._lost:
            try:
                self._playing.play(self._lost[0].move, self._lost[0].draws)
            except IllegalMove as rule:
                self.is_paused = True
                self.notice = f"Reloaded, up to move {len(self._playing.history)}: {rule}."
                return
            del self._lost[0]
        self.notice = "Reloaded, with every move so far." if old else ""

    def restart(self, players: int, options: Mapping[str, str]) -> None:
        check_player_count(self._playing.game, players)
        self._seed += 1
        self._open(self._playing.game, players, options, ())
        self._undone, self._lost, self.is_paused = [], [], False

    def play(self, moves: Sequence[str]) -> None:
        for move in moves:
            self._playing.play(move)
            self._undone, self._lost, self.is_paused = [], [], False

    def let_ai_move(self) -> None:
        """The AI gets only its seat's view, as it does in a real match."""
        game, state = self._playing.game, self._playing.state
        if (seat := state.to_move()) < 0:
            raise IllegalMove("the game is over")
        self._searcher = self._searcher or Searcher(game)
        seen = state_from_view(game, pack(game.observe(state, seat)))
        action = self._searcher.best_action(seen, AI_BUDGET, Rng(len(self._playing.history)))
        self.play([game.action_text(seen, action)])

    def hand_over(self, seats: Sequence[int]) -> None:
        self.ai_seats, self.is_paused = set(seats), False

    def step_back(self) -> None:
        old = self._playing
        if len(old.history) > 1:
            first, *kept, last = old.history
            self._open(old.game, old.players, old.options, first.draws)
            for played in kept:
                self._playing.play(played.move, played.draws)
            self._undone, self._lost, self.is_paused = [last, *self._undone], [], True

    def step_forward(self) -> None:
        if self._undone:
            self._playing.play(self._undone[0].move, self._undone[0].draws)
            del self._undone[0]

    def save(self) -> None:
        self.notice = f"Saved as {save_test(self.source, self._playing)}."

    @property
    def _playing(self) -> DraftMatch:
        if self.match is None:
            raise IllegalMove("the rules have not loaded yet")
        return self.match

    def _open(
        self, game: AnyGame, players: int, options: Mapping[str, str], draws: Sequence[str]
    ) -> None:
        self.match = DraftMatch(game, players, resolve_options(game, options), self._seed, draws)
