"""`turnfold arena`."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from turnfold_cli.commands.shared_flags import (
    json_flag,
    options_flag,
)
from turnfold_cli.commands.trial_flags import budget_flags, trial_flags
from turnfold_cli.flags import command, flag, flag_group, is_given, positional, switch
from turnfold_cli.trials.plan import BudgetFlags, Format, TrialFlags
from turnfold_common import parsers

MOST_GAMES_IN_A_TEST = 20_000


@command("arena")
@trial_flags("games; in a round robin, for each pair", 100)
@positional(
    "players",
    "PLAYER",
    "random, greedy, uct, easy, medium, hard, level-1 to level-10, untrained, FILE.npz, "
    "openspiel-mcts, openspiel-ismcts or MODULE:FUNCTION; with a budget of its own, as hard@100 "
    "or hard@25ms",
    count="some",
)
@options_flag
@budget_flags
@flag_group(
    "form",
    Format,
    switch("--round-robin", "play each pair in turn, and rate them all"),
    flag(
        "--sprt",
        "ELO,ELO",
        "stop once it is clear which of the two the first player's lead is nearer",
        parsers.elo_bounds,
    ),
    flag("--save", "FILE", "add each game to this file, as a line of JSON", Path),
)
@json_flag
def arena(
    trial: TrialFlags,
    players: Sequence[str],
    options: Mapping[str, str] | None,
    budget: BudgetFlags,
    form: Format,
    as_json: bool,
) -> None:
    """Play AIs against each other, and report win rates."""
    from turnfold_ai.agents.players import player_name
    from turnfold_ai.arena.contest import Contest
    from turnfold_cli.component_choice import chosen_set
    from turnfold_cli.output.errors import warn_of_the_build
    from turnfold_cli.trials.arena import run_arena
    from turnfold_engine.rules.registry import installed_games

    warn_of_the_build()
    game = installed_games().newest(trial.game)
    contest = Contest(
        game=game.name,
        players=[player_name(word) for word in players],
        games=MOST_GAMES_IN_A_TEST if form.sprt and not is_given("games") else trial.games,
        seed=trial.seed,
        options=options or {},
        think_ms=budget.think_ms,
        simulations=budget.simulations,
        keeps_actions=form.save is not None,
        components=chosen_set(game, trial.components),
        opening_moves=budget.opening_moves,
        forfeit_after_s=budget.forfeit_after_s,
    )
    run_arena(contest, form, budget, as_json)
