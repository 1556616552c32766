"""Runs the checks over many games, and words the result."""

import math
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from turnfold_ai.conformance.coverage import Coverage
from turnfold_ai.conformance.shrinker import shrink
from turnfold_ai.conformance.stored_match import fold_trial
from turnfold_ai.conformance.trial import END, OutOfTime, Trial
from turnfold_ai.search.driver import Budget, think
from turnfold_ai.searcher import searcher_for
from turnfold_engine import CHANCE, Rng, State
from turnfold_engine.rules.component_sets import set_from_file, shipped_files
from turnfold_engine.rules.errors import BadComponents, BadOption
from turnfold_engine.rules.game import AnyGame
from turnfold_engine.rules.registry import GAME_NAME, Registry, installed_games

DEFAULT_GAMES = 10
SEARCH_BUDGET = Budget(simulations=8)
# So many first steps all get the expensive checks. Later ones get them ever more seldom.
STEPS_ALL_EXAMINED = 40
ACTIONS_SHOWN = 60


@dataclass
class Report:
    """What the conformance kit played, and the game that failed, if one did."""

    games: int = 0
    actions: int = 0
    endings: Counter[str] = field(default_factory=Counter)
    failure: Trial | None = None
    coverage: Coverage = field(default_factory=Coverage)
    cut_short: list[int] = field(default_factory=list)
    """At these numbers of players, the time ran out before the last game."""


def check_game(game: AnyGame | str, *, games: int = DEFAULT_GAMES, seed: int = 0) -> None:
    """Check a game, given as an instance or by its installed name, at every number of players.

    Raises AssertionError, with the shortest failing sequence that was found.
    """
    __tracebackhide__ = True
    if isinstance(game, str):
        game = installed_games().newest(game)
    if failure := run_checks(game, games, seed).failure:
        raise AssertionError(describe(failure))


def run_checks(
    game: AnyGame,
    games: int,
    seed: int,
    on_game: Callable[[], None] = lambda: None,
    seconds: float = math.inf,
) -> Report:
    """Each number of players gets an equal share of the seconds that are left."""
    Registry([game])
    _check_option_names(game)
    _check_component_sets(game)
    report, deadline = Report(), time.monotonic() + seconds
    for trial in _trials(game, games, seed, deadline, report):
        if trial.violation:
            report.failure, trial.deadline = trial, deadline
            with suppress(OutOfTime):
                report.failure = shrink(trial)
            break
        report.games += 1
        report.actions += len(trial.actions)
        report.endings[trial.end_reason] += 1
        on_game()
    return report


def count_trials(game: AnyGame, games: int) -> int:
    return (game.max_players - game.min_players + 1) * (games + 1)


def _check_option_names(game: AnyGame) -> None:
    """The log sorts them by code point, and an auditor's RFC 8785 library by UTF-16."""
    names = sorted(option.name for option in game.options)
    if names != sorted(names, key=lambda name: name.encode("utf-16-be")):
        raise BadOption(f"RFC 8785 sorts the options {', '.join(names)} otherwise; rename one")


def _check_component_sets(game: AnyGame) -> None:
    for name, text in shipped_files(game).items():
        try:
            if not GAME_NAME.fullmatch(name):
                raise BadComponents("a name is 1 to 40 lower-case letters, digits and hyphens")
            set_from_file(game, text)
        except BadComponents as error:
            raise BadComponents(f"{game.name}'s set {name!r}: {error}") from None


def _trials(
    game: AnyGame, games: int, seed: int, deadline: float, report: Report
) -> Iterator[Trial]:
    rng = Rng(seed)

    def at_random(state: State) -> int:
        return state.random_action(rng)

    def with_purpose(state: State) -> int:
        """Random play seldom reaches the endings that real play does."""
        if state.to_move() == CHANCE or len(state.legal_actions()) == 1:
            return at_random(state)
        return think(state, searcher_for(game).config, SEARCH_BUDGET, rng)[0].action

    def is_examined(step: int) -> bool:
        return step == END or rng.below(step + 1) < STEPS_ALL_EXAMINED

    for players in range(game.min_players, game.max_players + 1):
        now = time.monotonic()
        share_ends = now + (deadline - now) / (game.max_players + 1 - players)
        for number in range(games):
            options = {
                option.name: option.choices[rng.below(len(option.choices))]
                if number
                else option.default
                for option in game.options
            }
            choose = with_purpose if number % 2 else at_random
            try:
                trial = Trial(game, players, options, share_ends, report.coverage)
                yield trial.run(choose, is_examined)
            except OutOfTime:
                report.cut_short.append(players)
                break
        defaults = {option.name: option.default for option in game.options}
        yield fold_trial(game, players, defaults, rng.below(2**30))


def describe(failed: Trial) -> str:
    assert failed.violation
    options = "".join(f", {name}={value}" for name, value in failed.options.items())
    steps = [
        f"  {number:>3}. {'draw' if actor == CHANCE else f'seat {actor}':<7} {text}"
        for number, (actor, text) in enumerate(zip(failed.actors, failed.texts, strict=True), 1)
    ]
    if failed.violation.check == "ending":
        steps[ACTIONS_SHOWN:] = ["       and so on"]
    return "\n".join(
        [
            f"{failed.game.name} fails the check of {failed.violation.check}: {failed.violation}",
            f"The shortest failing sequence found, with {failed.players} players{options}:",
            *(steps or ["  (the opening position)"]),
        ]
    )
