"""The entry point: lists the commands, runs one, and turns its ending into an exit status."""

import gc
import io
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

import click

from turnfold_cli.commands.abort import abort
from turnfold_cli.commands.accept_store import accept_store
from turnfold_cli.commands.acts import acts
from turnfold_cli.commands.archive import archive
from turnfold_cli.commands.arena import arena
from turnfold_cli.commands.audit import audit
from turnfold_cli.commands.backup import backup, restore
from turnfold_cli.commands.bot_token import bot_token
from turnfold_cli.commands.check import check
from turnfold_cli.commands.compile import compile_game
from turnfold_cli.commands.components import components
from turnfold_cli.commands.delete import delete
from turnfold_cli.commands.dev import dev
from turnfold_cli.commands.erase import erase
from turnfold_cli.commands.events import events
from turnfold_cli.commands.export import export
from turnfold_cli.commands.export_all import export_all
from turnfold_cli.commands.export_player import export_player
from turnfold_cli.commands.import_records import import_records
from turnfold_cli.commands.keys import keys
from turnfold_cli.commands.matches import matches
from turnfold_cli.commands.new import new
from turnfold_cli.commands.play import play
from turnfold_cli.commands.playtest import playtest
from turnfold_cli.commands.rebuild import rebuild
from turnfold_cli.commands.referee import add_time, rule
from turnfold_cli.commands.rehearse import rehearse
from turnfold_cli.commands.reissue import reissue
from turnfold_cli.commands.replay import replay
from turnfold_cli.commands.revoke_key import revoke_key
from turnfold_cli.commands.rules import rules
from turnfold_cli.commands.serve import serve, up
from turnfold_cli.commands.status import status
from turnfold_cli.commands.train import train
from turnfold_cli.commands.worker import worker
from turnfold_cli.parser import Program

INTERRUPTED = 130
BROKEN_PIPE = 141
LOOPBACK = "localhost,127.0.0.1,::1"

TURNFOLD = Program(
    "turnfold",
    "Turn-based board games with AI opponents, as a service.",
    {
        "Play": [play],
        "Run the service": [up, serve, worker, bot_token],
        "Look after a running service": [status, matches, reissue, delete, events, rules, acts],
        "Answer a player's request": [export_player, erase],
        "Referee a match": [rule, add_time, abort],
        "Check a match": [export, replay, audit, keys],
        "Look after the store": [backup, restore, rehearse, rebuild, accept_store, revoke_key],
        "Move matches in and out": [export_all, archive, import_records],
        "Try out games and AIs": [
            new,
            dev,
            components,
            check,
            arena,
            playtest,
            train,
            compile_game,
        ],
    },
)


def main() -> NoReturn:
    """Click's own `main` would turn both Ctrl-C and a broken pipe into status 1."""
    # gRPC's own log would repeat our errors in its own words, in the middle of the table.
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")
    # For webhooks, key sets and buckets, whose libraries all go by this.
    exempt = os.environ.get("no_proxy") or os.environ.get("NO_PROXY", "")
    if exempt != "*":
        os.environ["no_proxy"] = os.environ["NO_PROXY"] = f"{LOOPBACK},{exempt}".rstrip(",")
    try:
        exit_status = _run(sys.argv[1:])
        sys.stdout.flush()
    except KeyboardInterrupt:
        exit_status = INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        exit_status = BROKEN_PIPE
    # Or Python would search every object for cycles on its way out, which a short command feels.
    gc.freeze()
    sys.exit(exit_status)


def _run(words: Sequence[str]) -> int:
    try:
        context = TURNFOLD.parse(words)
    except click.exceptions.Exit as after_help:
        return after_help.exit_code
    except click.UsageError as error:
        from turnfold_cli.output.errors import printable

        error.show(message := io.StringIO())
        print(printable(message.getvalue()), end="", file=sys.stderr)
        return error.exit_code

    from turnfold_cli.output.errors import run_reporting_errors

    with context:
        return run_reporting_errors(lambda: context.command.invoke(context) or 0)
