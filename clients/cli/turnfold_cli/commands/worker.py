"""`turnfold worker`."""

import logging
import signal
from argparse import Namespace
from contextlib import suppress

from turnfold_ai.worker import Worker
from turnfold_cli.environment import secret
from turnfold_cli.reporting import CommandError, start_logging, warn_if_interpreted
from turnfold_engine.registry import installed_games


def run(arguments: Namespace) -> int:
    start_logging()
    warn_if_interpreted()
    token = secret("worker")
    if not token:
        raise CommandError("set TURNFOLD_WORKER_TOKEN to the service's worker token")
    games = installed_games()
    for failure in games.failures.values():
        logging.error("%s", failure)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        Worker(arguments.server, token, games, arguments.pace_ms).run(
            on_ready=lambda: print(f"The worker is ready, at {arguments.server}.", flush=True)
        )
    return 0
