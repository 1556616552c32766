"""The flags of the commands that work on records and keys."""

from pathlib import Path
from typing import Any

from turnfold_cli.flags import (
    Command,
    client_flags,
    data_flag,
    number,
    signing_flag,
    token,
)


def export(commands: Any) -> None:
    command = Command(commands, "export", "write a match's record, as JSON Lines")
    command.parser.add_argument("match", metavar="MATCH", help="the match's ID")
    command.flag(
        "--output", "FILE", "where to write it (default: standard output)", Path, short="-o"
    )
    command.flag("--token", "TOKEN", "a seat's token, or the operator's", token, "")
    client_flags(command)


def replay(commands: Any) -> None:
    command = Command(commands, "replay", "step through a record, with no server")
    command.parser.add_argument("file", metavar="FILE", type=Path, help="a record")
    command.flag("--seat", "N", "show only what this seat saw; seats count from 0", number(0, 99))
    command.switch("--json", "print the result as JSON")


def audit(commands: Any) -> None:
    command = Command(
        commands, "audit", "check that matches were played by the rules, and fairly dealt"
    )
    _record_flags(command, "*")
    command.flag("--receipt", "PATH", "a player's receipt, or a folder of them", Path)
    command.flag(
        "--processes", "N", "records at once (default: one for each core)", number(1, 1024)
    )
    _store_flags(command)


def keys(commands: Any) -> None:
    command = Command(commands, "keys", "print a service's public keys, or make a signing key")
    command.flag("--generate", "FILE", "write a new signing key, and print its public key", Path)
    command.switch("--json", "print the keys as JSON")
    client_flags(command)


def archive(commands: Any) -> None:
    command = Command(commands, "archive", "move finished matches from Redis to record files")
    command.parser.add_argument("folder", metavar="FOLDER", type=Path, help="where the records go")
    description = "keep a match that ended more recently, for its players"
    command.flag("--min-age-s", "N", description, number(0, 10**10), 600)
    signing_flag(command)
    _store_flags(command)


def restore(commands: Any) -> None:
    command = Command(commands, "import", "bring records back into Redis", "restore")
    _record_flags(command, "+")
    command.switch("--unverified", "without --key, take records that no trusted key has signed")
    _store_flags(command)


def rebuild(commands: Any) -> None:
    _store_flags(Command(commands, "rebuild", "restore all else in Redis from the streams"))


def _record_flags(command: Command, how_many: str) -> None:
    description = "a record, or a folder of them"
    command.parser.add_argument(
        "paths", nargs=how_many, type=Path, metavar="PATH", help=description
    )
    command.flag("--key", "KEY", "the trusted public keys: hex with commas between, or a file")


def _store_flags(command: Command) -> None:
    command.flag("--redis", "URL", "a running Redis, in place of the data folder's")
    data_flag(command)
    command.switch("--json", "print the report as JSON")
