"""The flags of `turnfold play`."""

from typing import Any

from turnfold_cli.flags import Command, client_flags, number, options_flag, token


def play(commands: Any) -> None:
    command = Command(commands, "play", "play in the terminal")
    command.parser.add_argument("game", nargs="?", default="", metavar="GAME", help="its name")
    command.parser.add_argument(
        "seats",
        nargs="*",
        default=[],
        metavar="SEAT",
        help="in playing order: easy, medium, hard, bot:NAME, open (for somebody at another "
        "keyboard), me, or the name of a person at this one. With no person named, you sit first",
    )
    options_flag(command)
    command.switch("--hints", "let every seat ask for hints, in a new match")
    command.flag(
        "--turn-s", "N", "seconds for a person's turn, in a new match", number(1, 2_592_000)
    )
    command.switch("--hand-to-ai", "a seat that runs out of time goes to the AI, and may still win")
    command.switch("--new", "start a new match, without offering to resume one")
    command.switch("--watch", "take no seat, and only watch")
    command.flag("--match", "ID", "resume, join or watch this match")
    command.switch("--join", "with --match: take an open seat, even if you hold another")
    command.flag("--token", "TOKEN", "with --match: a seat's token, or the invitation", token, "")
    client_flags(command)
