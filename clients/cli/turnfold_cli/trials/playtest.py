"""Runs a playtest, and writes its page, its JSON and its CSV."""

import json
from collections.abc import Iterator
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path

from turnfold_ai.agents.players import player_name
from turnfold_ai.arena.contest import Contest
from turnfold_ai.arena.duel import Deal, Duel
from turnfold_ai.arena.pools import Pool
from turnfold_ai.playtest.findings import Variant, play_variant
from turnfold_ai.playtest.measures import differences
from turnfold_ai.playtest.verdicts import caveat, comparison, names_of, verdicts
from turnfold_ai.reports.notes import note_lines
from turnfold_ai.reports.playtest_page import page, sweep_page
from turnfold_ai.reports.spreadsheet import spreadsheet
from turnfold_cli.output.errors import CommandError, printable
from turnfold_cli.trials.contests import duel_showing_progress, play_showing_progress, pool_for
from turnfold_cli.trials.plan import BudgetFlags, PlaytestFlags, TrialFlags
from turnfold_cli.trials.variants import settings_for
from turnfold_common.files import write_atomically
from turnfold_engine.rules.registry import installed_games

# In simulations, so that a report repeats exactly.
DEFAULT_SIMULATIONS = 100


def run_playtest(
    trial: TrialFlags,
    self_play: PlaytestFlags,
    budget: BudgetFlags,
    output: Path | None,
    as_json: bool,
) -> None:
    game, player = installed_games().newest(trial.game), player_name(self_play.player)
    settings, is_sweep = settings_for(game, self_play, trial.components), bool(self_play.sweep)
    files = _files(output or Path(f"{game.name}-playtest.html"))
    simulations = budget.simulations or (None if budget.think_ms else DEFAULT_SIMULATIONS)
    base = Contest(game.name, [], trial.games, trial.seed, {}, budget.think_ms, simulations, False)
    variants, opening_moves = list[Variant](), budget.opening_moves
    with pool_for(budget, trial.games) as pool:
        for number, (players, options, components, labels) in enumerate(settings, 1):
            seated = [player] * players
            contest = replace(
                base,
                players=seated,
                options=options,
                components=components,
                counts_words=not is_sweep,
                opening_moves=opening_moves,
                forfeit_after_s=budget.forfeit_after_s,
            )
            place = f" ({number} of {len(settings)})" * (len(settings) > 1)
            play = partial(play_showing_progress, pool=pool, what=f"Self-play{place}")
            duel = None if is_sweep and variants else partial(_duel, pool, place)
            variants.append(play_variant(contest, play, duel, components=labels))
            # Variants that opened in different ways would differ for that reason alone.
            opening_moves = variants[0].findings.notes.opening_moves
    findings = [variant.findings for variant in variants]
    fresh = min(found.notes.games_counted / found.notes.games_played for found in findings)
    compared = differences([variant.measures for variant in variants], fresh)
    names, doubt = names_of(findings), caveat(findings)
    effort = f"{simulations} simulations" if simulations else f"{budget.think_ms} ms"
    counts = " or ".join(map(str, sorted({setting.players for setting in settings})))
    method = (
        f"{trial.games} games of {player} against itself, with {counts} players and at most "
        f"{effort} a decision. Rules version {game.rules_version}, seed {trial.seed}."
    )
    report = {"game": game.name, "players": settings[0].players, "method": method}
    figures = {"variants": list(map(asdict, findings)), "differences": list(map(asdict, compared))}
    data = json.dumps(report | figures)
    html = (sweep_page if is_sweep else page)(f"{game.title}: playtest", method, findings, compared)
    for file, text in zip(files, (html, f"{data}\n", spreadsheet(variants)), strict=True):
        write_atomically(file, text.encode())
    if as_json:
        print(data)
        return
    for name, found in zip(names, findings, strict=True):
        lines = [name, *verdicts(found, doubt), *note_lines(found.notes)]
        print(printable("\n".join(lines).strip()), end="\n\n")
    for line in (*comparison(compared, names, doubt), "Wrote {}, {} and {}".format(*files)):
        print(printable(line))


def _files(html_file: Path) -> list[Path]:
    is_named_well = html_file.suffix.lower() not in (".json", ".csv")
    if not is_named_well or html_file.is_dir() or not html_file.parent.is_dir():
        raise CommandError(f"--output names an .html file in a folder that exists, not {html_file}")
    return [html_file, html_file.with_suffix(".json"), html_file.with_suffix(".csv")]


def _duel(pool: Pool, place: str, duel: Duel) -> Iterator[Deal]:
    return duel_showing_progress(duel, pool, f"Deals against {duel.second}{place}")
