"""The flags that `check`, `arena` and `playtest` share."""

from turnfold_cli.commands.games_variable import is_names
from turnfold_cli.commands.shared_flags import components_flag
from turnfold_cli.flags import Declaration, flag, flag_group, positional
from turnfold_cli.trials.plan import BudgetFlags, TrialFlags
from turnfold_common.parsers import number


def trial_flags(games_help: str, default_games: int) -> Declaration:
    return flag_group(
        "trial",
        TrialFlags,
        positional("game", "GAME", "its name"),
        flag("--games", "N", games_help, number(1, 10**7), default_games, ignoring=is_names),
        flag("--seed", "N", "picks the deals", number(0, 2**63), 0),
        components_flag,
    )


budget_flags = flag_group(
    "budget",
    BudgetFlags,
    flag("--think-ms", "N", "time for one decision", number(1, 3_600_000)),
    flag("--simulations", "N", "simulations for one decision", number(1, 10**9)),
    flag(
        "--forfeit-after-s",
        "N",
        "an agent loses if it overruns a decision by so long (default: ten minutes)",
        number(1, 10**7),
    ),
    flag("--processes", "N", "games at once (default: one for each core)", number(1, 1024)),
    flag("--dask", "ADDRESS", "play on this Dask scheduler's workers"),
    flag(
        "--opening-moves",
        "N",
        "random first moves (default: a few, where games would repeat)",
        number(0, 1000),
    ),
)
