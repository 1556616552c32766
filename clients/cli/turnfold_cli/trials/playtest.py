"""Runs a playtest, and writes its page and its JSON."""

import json
from dataclasses import asdict, replace
from pathlib import Path

from turnfold_ai.agents.players import player_name
from turnfold_ai.arena.games import Contest, Result
from turnfold_ai.playtest.findings import find
from turnfold_ai.playtest.page import name_of, page, verdicts
from turnfold_cli.output.errors import CommandError, printable
from turnfold_cli.trials.contests import play_showing_progress, pool_for
from turnfold_cli.trials.plan import Budget, SelfPlay, Trial
from turnfold_common.files import write_atomically
from turnfold_engine.rules.registry import check_player_count, installed_games, resolve_options

# In simulations, so that a report repeats exactly.
DEFAULT_SIMULATIONS = 100


def run_playtest(
    trial: Trial, self_play: SelfPlay, budget: Budget, output: Path | None, as_json: bool
) -> None:
    game, player = installed_games().newest(trial.game), player_name(self_play.player)
    players = self_play.players or game.min_players
    check_player_count(game, players)
    options = [resolve_options(game, self_play.options or {})]
    if self_play.versus is not None:
        options.append(resolve_options(game, self_play.versus))
        if options[0] == options[1]:
            raise CommandError("--versus gives the same options as the first set")
    html_file = output or Path(f"{game.name}-playtest.html")
    if html_file.suffix.lower() == ".json" or html_file.is_dir() or not html_file.parent.is_dir():
        raise CommandError(f"--output names an .html file in a folder that exists, not {html_file}")
    simulations = budget.simulations or (None if budget.think_ms else DEFAULT_SIMULATIONS)
    contest = Contest(
        game.name,
        [player] * players,
        trial.games,
        trial.seed,
        think_ms=budget.think_ms,
        simulations=simulations,
        rotates=False,
    )

    def play(contest: Contest) -> list[Result]:
        what = f"Against {contest.players[-1]}" if contest.rotates else "Self-play"
        return play_showing_progress(contest, pool, what)

    with pool_for(budget, trial.games) as pool:
        variants = [find(replace(contest, options=chosen), play) for chosen in options]
    effort = f"{simulations} simulations" if simulations else f"{budget.think_ms} ms"
    method = (
        f"{contest.games} games of {player} against itself, with {players} players and at most "
        f"{effort} a decision. Rules version {game.rules_version}, seed {contest.seed}."
    )
    report = {"game": game.name, "players": players, "method": method}
    data = json.dumps(report | {"variants": [asdict(found) for found in variants]})
    write_atomically(html_file, page(f"{game.title}: playtest", method, players, variants).encode())
    write_atomically(html_file.with_suffix(".json"), f"{data}\n".encode())
    if as_json:
        print(data)
        return
    for found in variants:
        print(printable("\n".join([name_of(found), *verdicts(found, players)]).strip()))
    print(f"Wrote {html_file} and {html_file.with_suffix('.json')}")
