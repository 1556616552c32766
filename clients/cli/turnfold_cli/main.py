"""The entry point. It imports almost nothing, so that --help answers at once."""

import os
import sys
from importlib import import_module
from typing import NoReturn

from turnfold_cli.arguments import parse_arguments

INTERRUPTED = 130
BROKEN_PIPE = 141


def main() -> NoReturn:
    arguments = parse_arguments(sys.argv[1:])
    # gRPC's own log would repeat our errors in its own words, in the middle of the table.
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")
    try:
        from turnfold_cli.output.errors import run_reporting_errors

        command = import_module(f"turnfold_cli.commands.{arguments.module}")
        status = run_reporting_errors(command.run, arguments)
        sys.stdout.flush()
    except KeyboardInterrupt:
        status = INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = BROKEN_PIPE
    sys.exit(status)
