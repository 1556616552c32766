"""The flags of the commands that try out games and AIs, with no service."""

from pathlib import Path
from typing import Any

from turnfold_cli.flags import (
    Command,
    number,
    options,
    options_flag,
)


def check(commands: Any) -> None:
    command = Command(commands, "check", "check that a game's code is sound and leaks nothing")
    _trial_flags(command, games=10, what="games for each number of players")


def arena(commands: Any) -> None:
    command = Command(commands, "arena", "play AIs against each other, and report win rates")
    _trial_flags(command, games=100, what="games")
    command.parser.add_argument(
        "players",
        nargs="+",
        metavar="PLAYER",
        help="random, greedy, uct, easy, medium, hard, openspiel-mcts, openspiel-ismcts, or "
        "MODULE:FUNCTION",
    )
    options_flag(command)
    _budget_flags(command)


def playtest(commands: Any) -> None:
    command = Command(commands, "playtest", "play many games, and report on a game's balance")
    _trial_flags(command, games=200, what="games of self-play")
    command.flag("--players", "N", "seats (default: the fewest)", number(1, 99))
    command.flag("--player", "PLAYER", "who plays, as in the arena", default="hard")
    options_flag(command)
    command.flag("--versus", "NAME=VALUE,...", "a second set of options, to compare", options)
    _budget_flags(command)
    description = "the page, with the JSON beside it (default: GAME-playtest.html)"
    command.flag("--output", "FILE", description, Path, short="-o")


def _trial_flags(command: Command, games: int, what: str) -> None:
    command.parser.add_argument("game", metavar="GAME", help="its name")
    command.flag("--games", "N", what, number(1, 10**7), games)
    command.flag("--seed", "N", "picks the deals", number(0, 2**63), 0)
    command.switch("--json", "print the report as JSON")


def _budget_flags(command: Command) -> None:
    command.flag("--think-ms", "N", "time for one decision", number(1, 3_600_000))
    command.flag("--simulations", "N", "simulations for one decision", number(1, 10**9))
    command.flag("--processes", "N", "games at once (default: one for each core)", number(1, 1024))
