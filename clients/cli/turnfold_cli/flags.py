"""What the commands declare their flags with. Each flag is also a TURNFOLD_* variable."""

import os
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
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


def client_flags(command: Command) -> None:
    description = "the service (default: that of the data folder, started if need be)"
    command.flag("--server", "HOST:PORT", description, address)
    data_flag(command)
    tls_flags(command)


def tls_flags(command: Command) -> None:
    command.switch("--tls", "connect with TLS, and trust the system's certificate authorities")
    command.flag("--tls-ca", "FILE", "connect with TLS, and trust only these certificates", Path)


def data_flag(command: Command) -> None:
    command.flag("--data", "DIR", "the data folder (default: turnfold in your user data)", Path)


def signing_flag(command: Command) -> None:
    description = "an Ed25519 key in PEM (default: the data folder's, or with --redis none)"
    command.flag("--signing-key", "FILE", description, Path)


def pace_flag(command: Command) -> None:
    description = "least time for an AI's decision against people; 0 answers as soon as it can"
    command.flag("--pace-ms", "N", description, number(0, 2000), 400)


def options_flag(command: Command) -> None:
    command.flag("--options", "NAME=VALUE,...", "the game's own options", options)


def number(least: int, most: int) -> Callable[[str], int]:
    def read(text: str) -> int:
        if not (text.strip().isdecimal() and least <= int(text) <= most):
            raise ArgumentTypeError(f"{text!r} is not a whole number from {least} to {most}")
        return int(text)

    return read


def address(text: str) -> str:
    host, _, port = text.strip().lower().rstrip("/").removeprefix("http://").rpartition(":")
    if not host or "/" in host or not (port.isdecimal() and 0 < int(port) < 65536):
        raise ArgumentTypeError(f"{text!r} is not HOST:PORT, such as 127.0.0.1:{DEFAULT_PORT}")
    return f"{host}:{port}"


def token(text: str) -> str:
    if not (text.strip().isascii() and text.strip().isprintable()):
        raise ArgumentTypeError("a token holds only printable ASCII characters")
    return text.strip()


def options(text: str) -> dict[str, str]:
    pairs = [part.partition("=") for part in text.split(",") if part.strip()]
    if not all(name.strip() and equals for name, equals, _ in pairs):
        raise ArgumentTypeError(f"{text!r} is not NAME=VALUE, or several with commas between")
    return {name.strip(): value.strip() for name, _, value in pairs}


def names(text: str) -> list[str]:
    listed = [" ".join(part.lower().split()) for part in text.split(",") if part.strip()]
    if not listed:
        raise ArgumentTypeError("give a name, or several with commas between")
    return list(dict.fromkeys(listed))


def _yes_or_no(text: str) -> bool:
    if text.lower() not in YES + NO:
        raise ArgumentTypeError(f"{text!r} is neither yes nor no")
    return text.lower() in YES
