"""The flags of the worker, and of the commands that look after a running service."""

from argparse import ArgumentTypeError
from typing import Any

from turnfold_cli.flags import (
    DEFAULT_PORT,
    Command,
    address,
    client_flags,
    data_flag,
    names,
    number,
    pace_flag,
    tls_flags,
)

STATUSES = ("open", "playing", "finished")


def worker(commands: Any) -> None:
    command = Command(commands, "worker", "run AI workers; they read TURNFOLD_WORKER_TOKEN")
    command.flag("--server", "HOST:PORT", "the service", address, f"127.0.0.1:{DEFAULT_PORT}")
    tls_flags(command)
    command.flag("--processes", "N", "workers, each of which can fill a core", number(1, 256), 1)
    command.flag("--games", "NAME,...", "play only these games", names)
    command.flag("--levels", "LEVEL,...", "play only these levels; hints go with hard", names)
    pace_flag(command)
    command.switch("--log-json", "log JSON lines")


def bot_token(commands: Any) -> None:
    summary = "print a worker's token that plays only one bot's seats"
    command = Command(commands, "bot-token", summary, "bot_token")
    command.parser.add_argument("name", metavar="NAME", type=_word, help="as in bot:NAME")
    data_flag(command)
    command.switch("--json", "print the result as JSON")


def status(commands: Any) -> None:
    _report_flags(Command(commands, "status", "show the workers, their queues and failed jobs"))


def matches(commands: Any) -> None:
    command = Command(commands, "matches", "list matches, newest first")
    command.flag("--game", "NAME", "only this game's", default="")
    command.flag("--status", "STATUS", f"only those that are {' or '.join(STATUSES)}", _status)
    command.flag("--limit", "N", "the most to list", number(1, 10**7), 20)
    _report_flags(command)


def abort(commands: Any) -> None:
    _match_flags(Command(commands, "abort", "end a match with no winner"))


def reissue(commands: Any) -> None:
    command = Command(commands, "reissue", "replace a seat's lost token, and print the new one")
    _match_flags(command)
    command.parser.add_argument("seat", metavar="SEAT", type=number(0, 99), help="from 0")


def delete(commands: Any) -> None:
    _match_flags(Command(commands, "delete", "remove a match and its players' names, for good"))


def _match_flags(command: Command) -> None:
    command.parser.add_argument("match", metavar="MATCH", type=_word, help="the match's ID")
    _report_flags(command)


def _report_flags(command: Command) -> None:
    client_flags(command)
    command.switch("--json", "print the result as JSON")


def _status(text: str) -> str:
    if _word(text) not in STATUSES:
        raise ArgumentTypeError(f"{text!r} is not one of {', '.join(STATUSES)}")
    return _word(text)


def _word(text: str) -> str:
    return text.replace("\ufeff", "").strip().lower()
