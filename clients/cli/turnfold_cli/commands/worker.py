"""`turnfold worker`."""

import logging
import signal
import time
from argparse import Namespace
from contextlib import suppress

from turnfold_ai.levels import LEVELS
from turnfold_ai.worker import Worker
from turnfold_cli.connecting import credentials, same_tls_flags
from turnfold_cli.environment import secret
from turnfold_cli.output.errors import CommandError, warn_if_interpreted
from turnfold_cli.output.logs import start_logging
from turnfold_engine.rules.registry import Registry, installed_games
from turnfold_local.worker_pool import WorkerPool

CHECK_CHILDREN_S = 0.5
# A worker's status once it has named a fault that a new start would not mend, such as its token.
REFUSED = 1
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


def run(arguments: Namespace) -> int:
    start_logging(arguments.log_json)
    warn_if_interpreted()
    token = secret("worker")
    if not token:
        raise CommandError("set TURNFOLD_WORKER_TOKEN to the service's worker token")
    games, levels, trust = (
        _games(arguments.games),
        _levels(arguments.levels),
        credentials(arguments),
    )
    with suppress(KeyboardInterrupt):
        for number in STOP_SIGNALS:
            signal.signal(number, _interrupt_once)
        if arguments.processes > 1:
            _supervise(arguments, token)
        else:
            worker = Worker(arguments.server, token, games, arguments.pace_ms, levels, trust)
            worker.run(on_ready=lambda: _say_ready(arguments))
    return 0


def _say_ready(arguments: Namespace) -> None:
    line = f"The worker is ready, at {arguments.server}."
    if arguments.log_json:
        logging.info("%s", line)
    else:
        print(line, flush=True)


def _games(names: list[str] | None) -> Registry:
    installed = installed_games()
    if names:
        wanted = {installed.newest(name).name for name in names}
        return Registry(game for game in installed.every_version() if game.name in wanted)
    for failure in installed.failures.values():
        logging.error("%s", failure)
    return installed


def _levels(names: list[str] | None) -> list[str]:
    for name in names or ():
        if name not in LEVELS:
            raise CommandError(f"there is no level {name!r}; the levels are {', '.join(LEVELS)}")
    return names or list(LEVELS)


def _interrupt_once(number: int, frame: object) -> None:
    """A second signal must not cut short the return of a job."""
    for stop_signal in STOP_SIGNALS:
        signal.signal(stop_signal, signal.SIG_IGN)
    raise KeyboardInterrupt


def _supervise(arguments: Namespace, token: str) -> None:
    flags = ["--server", arguments.server, "--pace-ms", str(arguments.pace_ms)]
    flags += [*same_tls_flags(arguments), *["--log-json"] * arguments.log_json]
    for flag, names in (("--games", arguments.games), ("--levels", arguments.levels)):
        flags += [flag, ",".join(names)] if names else []
    pool = WorkerPool(arguments.processes, token, flags, quiet=False)
    try:
        while REFUSED not in pool.exit_statuses():
            pool.keep_running()
            time.sleep(CHECK_CHILDREN_S)
    finally:
        pool.stop()
    raise CommandError("a worker could not go on, for the reason above, so all have stopped")
