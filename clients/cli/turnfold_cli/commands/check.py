"""`turnfold check`."""

import sys

from turnfold_cli.commands.shared_flags import (
    json_flag,
)
from turnfold_cli.commands.trial_flags import trial_flags
from turnfold_cli.flags import (
    command,
    flag,
)
from turnfold_cli.trials.plan import TrialFlags
from turnfold_common.parsers import number


@command("check")
@trial_flags("games for each number of players", 10)
@flag("--seconds", "N", "stop checking after this long", number(1, 10**6), 60)
@json_flag
def check(trial: TrialFlags, seconds: int, as_json: bool) -> int:
    """Check that a game's code is sound and leaks nothing."""
    from turnfold_ai.conformance.kit import count_trials, run_checks
    from turnfold_ai.conformance.speed import measure_speed
    from turnfold_cli.component_choice import chosen_set
    from turnfold_cli.output.check_report import print_check
    from turnfold_cli.output.progress import progress
    from turnfold_engine.rules.component_sets import with_set
    from turnfold_engine.rules.registry import installed_games

    game = installed_games().newest(trial.game)
    game = with_set(game, chosen_set(game, trial.components))
    if not as_json:
        print(f"Checking {game.name} for at most {seconds} seconds.", file=sys.stderr)
    with progress("Games", count_trials(game, trial.games)) as advance:
        report = run_checks(game, trial.games, trial.seed, advance, seconds)
    speed = None if report.failure else measure_speed(game, trial.seed)
    print_check(game, report, speed, as_json)
    return 1 if report.failure else 0
