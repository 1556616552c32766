"""`turnfold arena`."""

from collections.abc import Mapping, Sequence

from turnfold_cli.commands.shared_flags import (
    json_flag,
    options_flag,
)
from turnfold_cli.commands.trial_flags import budget_flags, trial_flags
from turnfold_cli.flags import (
    command,
    positional,
)
from turnfold_cli.trials.plan import Budget, Trial


@command("arena")
@trial_flags("games", 100)
@positional(
    "players",
    "PLAYER",
    "random, greedy, uct, easy, medium, hard, openspiel-mcts, openspiel-ismcts, or MODULE:FUNCTION",
    count="some",
)
@options_flag
@budget_flags
@json_flag
def arena(
    trial: Trial,
    players: Sequence[str],
    options: Mapping[str, str] | None,
    budget: Budget,
    as_json: bool,
) -> None:
    """Play AIs against each other, and report win rates."""
    from turnfold_ai.arena.games import Contest
    from turnfold_cli.output.arena_report import print_standings
    from turnfold_cli.output.errors import warn_if_interpreted
    from turnfold_cli.trials.contests import play_showing_progress, player_name
    from turnfold_engine.rules.registry import installed_games

    warn_if_interpreted()
    contest = Contest(
        game=installed_games().newest(trial.game).name,
        players=[player_name(word) for word in players],
        games=trial.games,
        seed=trial.seed,
        options=options or {},
        think_ms=budget.think_ms,
        simulations=budget.simulations,
    )
    print_standings(contest, play_showing_progress(contest, budget.processes, "Games"), as_json)
