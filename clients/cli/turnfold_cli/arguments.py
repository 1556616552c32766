"""Lists the commands, and reads a command line."""

from argparse import ArgumentParser, Namespace, RawDescriptionHelpFormatter
from collections.abc import Sequence

from turnfold_cli import (
    operator_arguments,
    play_arguments,
    record_arguments,
    service_arguments,
    trial_arguments,
)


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
        service_arguments.up,
        service_arguments.serve,
        operator_arguments.worker,
        operator_arguments.bot_token,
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
