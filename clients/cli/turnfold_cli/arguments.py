"""Every command and flag. Each flag can also be given as a TURNFOLD_* variable."""

import os
from argparse import ArgumentParser, ArgumentTypeError, Namespace, RawDescriptionHelpFormatter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

DEFAULT_PORT = 50051
YES, NO = ("1", "true", "yes", "on"), ("", "0", "false", "no", "off")


class Command:
    def __init__(self, commands: Any, name: str, summary: str, module: str = "") -> None:
        self.parser: ArgumentParser = commands.add_parser(
            name,
            help=summary,
            description=summary[0].upper() + summary[1:] + ".",
            epilog="Each flag has a variable: --data is TURNFOLD_DATA, and so on.",
            allow_abbrev=False,
        )
        self.parser.set_defaults(module=module or name, flags=self)
        self.given: set[str] = set()
        """The flags that were typed, and not read from a variable."""
        self._readers: dict[str, tuple[Callable[[str], object], object]] = {}

    def flag(
        self,
        name: str,
        metavar: str,
        description: str,
        read: Callable[[str], object] = str.strip,
        default: object = None,
        short: str = "",
    ) -> None:
        shown = description if default in (None, "") else f"{description} (default: {default})"
        names = [short, name] if short else [name]
        action = self.parser.add_argument(*names, metavar=metavar, type=read, help=shown)
        self._readers[action.dest] = (read, default)

    def switch(self, name: str, description: str) -> None:
        action = self.parser.add_argument(name, action="store_true", default=None, help=description)
        self._readers[action.dest] = (_yes_or_no, False)

    def fill_from_environment(self, arguments: Namespace) -> None:
        self.given = {name for name in self._readers if getattr(arguments, name) is not None}
        for name, (read, default) in self._readers.items():
            if getattr(arguments, name) is None:
                variable = f"TURNFOLD_{name.upper()}"
                text = os.environ.get(variable, "").strip()
                try:
                    setattr(arguments, name, read(text) if text else default)
                except ArgumentTypeError as error:
                    self.parser.error(f"{variable}: {error}")


def parse_arguments(words: Sequence[str]) -> Namespace:
    parser = ArgumentParser(
        prog="turnfold",
        description="Turn-based board games with AI opponents, as a service.",
        epilog="For a command's flags: turnfold COMMAND --help",
        formatter_class=RawDescriptionHelpFormatter,
    )
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", dest="command")
    for declare in (
        _play,
        _up,
        _serve,
        _worker,
        _export,
        _replay,
        _audit,
        _keys,
        _archive,
        _import,
        _rebuild,
        _check,
        _arena,
        _playtest,
    ):
        declare(commands)
    if not words:
        parser.print_help()
        parser.exit(2)
    if command := commands.choices.get(words[0].lower()):
        # Intermixed, so that flags may stand between a command's other words.
        arguments: Namespace = command.parse_intermixed_args(words[1:])
    else:
        arguments = parser.parse_args(words)
    arguments.flags.fill_from_environment(arguments)
    return arguments


def _play(commands: Any) -> None:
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
    _options_flag(command)
    command.switch("--hints", "let every seat ask for hints, in a new match")
    command.switch("--new", "start a new match, without offering to resume one")
    command.switch("--watch", "take no seat, and only watch")
    command.flag("--match", "ID", "resume, join or watch this match")
    command.switch("--join", "with --match: take an open seat, even if you hold another")
    command.flag("--token", "TOKEN", "with --match: a seat's token, or the invitation", _token, "")
    _client_flags(command)


def _up(commands: Any) -> None:
    command = Command(commands, "up", "run Redis, the service and workers, until Ctrl-C", "serve")
    command.flag("--workers", "N", "worker processes", _number(0, 256), 1)
    _pace_flag(command)
    _service_flags(command)


def _serve(commands: Any) -> None:
    command = Command(commands, "serve", "run the service, without workers")
    command.parser.set_defaults(workers=None)
    _service_flags(command)


def _worker(commands: Any) -> None:
    command = Command(commands, "worker", "run an AI worker; it reads TURNFOLD_WORKER_TOKEN")
    command.flag("--server", "HOST:PORT", "the service", _address, f"127.0.0.1:{DEFAULT_PORT}")
    _pace_flag(command)


def _export(commands: Any) -> None:
    command = Command(commands, "export", "write a match's record, as JSON Lines")
    command.parser.add_argument("match", metavar="MATCH", help="the match's ID")
    command.flag(
        "--output", "FILE", "where to write it (default: standard output)", Path, short="-o"
    )
    command.flag("--token", "TOKEN", "a seat's token, or the operator's", _token, "")
    _client_flags(command)


def _replay(commands: Any) -> None:
    command = Command(commands, "replay", "step through a record, with no server")
    command.parser.add_argument("file", metavar="FILE", type=Path, help="a record")
    command.flag("--seat", "N", "show only what this seat saw; seats count from 0", _number(0, 99))
    command.switch("--json", "print the result as JSON")


def _audit(commands: Any) -> None:
    command = Command(
        commands, "audit", "check that matches were played by the rules, and fairly dealt"
    )
    _record_flags(command, "*")
    command.flag("--receipt", "PATH", "a player's receipt, or a folder of them", Path)
    command.flag(
        "--processes", "N", "records at once (default: one for each core)", _number(1, 1024)
    )
    _store_flags(command)


def _keys(commands: Any) -> None:
    command = Command(commands, "keys", "print a service's public keys, or make a signing key")
    command.flag("--generate", "FILE", "write a new signing key, and print its public key", Path)
    command.switch("--json", "print the keys as JSON")
    _client_flags(command)


def _archive(commands: Any) -> None:
    command = Command(commands, "archive", "move finished matches from Redis to record files")
    command.parser.add_argument("folder", metavar="FOLDER", type=Path, help="where the records go")
    description = "keep a match that ended more recently, for its players"
    command.flag("--min-age-s", "N", description, _number(0, 10**10), 600)
    _signing_flag(command)
    _store_flags(command)


def _import(commands: Any) -> None:
    command = Command(commands, "import", "bring records back into Redis", "restore")
    _record_flags(command, "+")
    command.switch("--unverified", "without --key, take records that no trusted key has signed")
    _store_flags(command)


def _rebuild(commands: Any) -> None:
    _store_flags(Command(commands, "rebuild", "restore all else in Redis from the streams"))


def _record_flags(command: Command, how_many: str) -> None:
    description = "a record, or a folder of them"
    command.parser.add_argument(
        "paths", nargs=how_many, type=Path, metavar="PATH", help=description
    )
    command.flag("--key", "KEY", "the trusted public keys: hex with commas between, or a file")


def _store_flags(command: Command) -> None:
    command.flag("--redis", "URL", "a running Redis, in place of the data folder's")
    _data_flag(command)
    command.switch("--json", "print the report as JSON")


def _signing_flag(command: Command) -> None:
    description = "an Ed25519 key in PEM (default: the data folder's, or with --redis none)"
    command.flag("--signing-key", "FILE", description, Path)


def _check(commands: Any) -> None:
    command = Command(commands, "check", "check that a game's code is sound and leaks nothing")
    _trial_flags(command, games=10, what="games for each number of players")


def _arena(commands: Any) -> None:
    command = Command(commands, "arena", "play AIs against each other, and report win rates")
    _trial_flags(command, games=100, what="games")
    command.parser.add_argument(
        "players",
        nargs="+",
        metavar="PLAYER",
        help="random, greedy, uct, easy, medium, hard, openspiel-mcts, openspiel-ismcts, or "
        "MODULE:FUNCTION",
    )
    _options_flag(command)
    _budget_flags(command)


def _playtest(commands: Any) -> None:
    command = Command(commands, "playtest", "play many games, and report on a game's balance")
    _trial_flags(command, games=200, what="games of self-play")
    command.flag("--players", "N", "seats (default: the fewest)", _number(1, 99))
    command.flag("--player", "PLAYER", "who plays, as in the arena", default="hard")
    _options_flag(command)
    command.flag("--versus", "NAME=VALUE,...", "a second set of options, to compare", _options)
    _budget_flags(command)
    description = "the page, with the JSON beside it (default: GAME-playtest.html)"
    command.flag("--output", "FILE", description, Path, short="-o")


def _trial_flags(command: Command, games: int, what: str) -> None:
    command.parser.add_argument("game", metavar="GAME", help="its name")
    command.flag("--games", "N", what, _number(1, 10**7), games)
    command.flag("--seed", "N", "picks the deals", _number(0, 2**63), 0)
    command.switch("--json", "print the report as JSON")


def _budget_flags(command: Command) -> None:
    command.flag("--think-ms", "N", "time for one decision", _number(1, 3_600_000))
    command.flag("--simulations", "N", "simulations for one decision", _number(1, 10**9))
    command.flag("--processes", "N", "games at once (default: one for each core)", _number(1, 1024))


def _pace_flag(command: Command) -> None:
    description = "least time for an AI's decision against people; 0 answers as soon as it can"
    command.flag("--pace-ms", "N", description, _number(0, 2000), 400)


def _options_flag(command: Command) -> None:
    command.flag("--options", "NAME=VALUE,...", "the game's own options", _options)


def _service_flags(command: Command) -> None:
    command.flag("--host", "HOST", "the address to listen on", default="127.0.0.1")
    command.flag(
        "--port", "N", "the gRPC port; 0 picks a free one", _number(0, 65535), DEFAULT_PORT
    )
    command.flag("--redis", "URL", "a running Redis (default: start one on the data folder)")
    _data_flag(command)
    _signing_flag(command)
    command.flag("--retired-keys", "KEY", "public keys that once signed, as for audit --key")
    command.switch("--json", "print the ready line as JSON")


def _client_flags(command: Command) -> None:
    description = "the service (default: that of the data folder, started if need be)"
    command.flag("--server", "HOST:PORT", description, _address)
    _data_flag(command)


def _data_flag(command: Command) -> None:
    command.flag("--data", "DIR", "the data folder (default: turnfold in your user data)", Path)


def _number(least: int, most: int) -> Callable[[str], int]:
    def read(text: str) -> int:
        if not (text.strip().isdecimal() and least <= int(text) <= most):
            raise ArgumentTypeError(f"{text!r} is not a whole number from {least} to {most}")
        return int(text)

    return read


def _address(text: str) -> str:
    host, _, port = text.strip().lower().rstrip("/").removeprefix("http://").rpartition(":")
    if not host or "/" in host or not (port.isdecimal() and 0 < int(port) < 65536):
        raise ArgumentTypeError(f"{text!r} is not HOST:PORT, such as 127.0.0.1:{DEFAULT_PORT}")
    return f"{host}:{port}"


def _token(text: str) -> str:
    if not (text.strip().isascii() and text.strip().isprintable()):
        raise ArgumentTypeError("a token holds only printable ASCII characters")
    return text.strip()


def _options(text: str) -> dict[str, str]:
    pairs = [part.partition("=") for part in text.split(",") if part.strip()]
    if not all(name.strip() and equals for name, equals, _ in pairs):
        raise ArgumentTypeError(f"{text!r} is not NAME=VALUE, or several with commas between")
    return {name.strip(): value.strip() for name, _, value in pairs}


def _yes_or_no(text: str) -> bool:
    if text.lower() not in YES + NO:
        raise ArgumentTypeError(f"{text!r} is neither yes nor no")
    return text.lower() in YES
