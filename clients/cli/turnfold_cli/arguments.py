"""Lists the commands, and reads a command line."""

from argparse import ArgumentParser, Namespace, RawDescriptionHelpFormatter
from collections.abc import Sequence
from typing import Any

from turnfold_cli import operator_arguments, play_arguments, record_arguments, trial_arguments
from turnfold_cli.flags import DEFAULT_PORT, Command
from turnfold_cli.flags import data_flag as _data_flag
from turnfold_cli.flags import number as _number
from turnfold_cli.flags import pace_flag as _pace_flag
from turnfold_cli.flags import signing_flag as _signing_flag


def parse_arguments(words: Sequence[str]) -> Namespace:
    parser = ArgumentParser(
        prog="turnfold",
        description="Turn-based board games with AI opponents, as a service.",
        epilog="For a command's flags: turnfold COMMAND --help",
        formatter_class=RawDescriptionHelpFormatter,
    )
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", dest="command")
    for declare in (
        play_arguments.play,
        _up,
        _serve,
        operator_arguments.worker,
        operator_arguments.status,
        operator_arguments.matches,
        operator_arguments.abort,
        operator_arguments.reissue,
        operator_arguments.delete,
        record_arguments.export,
        record_arguments.replay,
        record_arguments.audit,
        record_arguments.keys,
        record_arguments.archive,
        record_arguments.restore,
        record_arguments.rebuild,
        trial_arguments.check,
        trial_arguments.arena,
        trial_arguments.playtest,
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


def _up(commands: Any) -> None:
    command = Command(commands, "up", "run Redis, the service and workers, until Ctrl-C", "serve")
    command.flag("--workers", "N", "worker processes", _number(0, 256), 1)
    _pace_flag(command)
    _service_flags(command)


def _serve(commands: Any) -> None:
    command = Command(commands, "serve", "run the service, without workers")
    command.parser.set_defaults(workers=None)
    _service_flags(command)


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
