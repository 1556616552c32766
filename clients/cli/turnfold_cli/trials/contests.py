"""Plays a contest between AIs, and shows its progress."""

import os
import sys

from turnfold_ai.arena.games import Contest, Result, play_contest
from turnfold_ai.arena.players import BadPlayer
from turnfold_cli.output.errors import CommandError
from turnfold_cli.output.progress import progress
from turnfold_engine.rules.text import normalise


def player_name(word: str) -> str:
    """An import path keeps its letter case."""
    return word.strip() if ":" in word else normalise(word)


def play_showing_progress(contest: Contest, processes: int | None, what: str) -> list[Result]:
    # As with `python -m`, a player's module may lie in the current folder.
    if "" not in sys.path:
        sys.path.append("")
    results = []
    try:
        with progress(what, contest.games) as advance:
            for result in play_contest(
                contest, min(processes or os.cpu_count() or 1, contest.games)
            ):
                results.append(result)
                advance()
    except BadPlayer as error:
        raise CommandError(str(error)) from None
    return results
