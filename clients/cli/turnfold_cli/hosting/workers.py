"""Runs a worker in this process, or several as its children."""

import logging
import signal
from contextlib import suppress

from turnfold_ai.levels import LEVELS
from turnfold_ai.worker import Worker
from turnfold_cli.environment import secret
from turnfold_cli.output.errors import CommandError, warn_if_interpreted
from turnfold_cli.output.logs import start_logging
from turnfold_cli.service_access import credentials
from turnfold_cli.targets import Service
from turnfold_engine.rules.registry import Registry, installed_games
from turnfold_local.worker_pool import WorkerPool

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


def run_workers(
    service: Service,
    processes: int,
    *,
    games: list[str] | None,
    levels: list[str] | None,
    pace_ms: int,
    log_json: bool,
) -> None:
    start_logging(log_json)
    warn_if_interpreted()
    token, address = secret("worker"), str(service.server)
    if not token:
        raise CommandError("set TURNFOLD_WORKER_TOKEN to the service's worker token")
    registry, played_levels, trust = _games(games), _levels(levels), credentials(service)
    with suppress(KeyboardInterrupt):
        for number in STOP_SIGNALS:
            signal.signal(number, _interrupt_once)
        if processes == 1:
            worker = Worker(address, token, registry, pace_ms, played_levels, trust)
            worker.run(on_ready=lambda: _say_ready(address, log_json))
            return
        flags = [*service.flags(), "--pace-ms", str(pace_ms), *["--log-json"] * log_json]
        for flag, names in (("--games", games), ("--levels", levels)):
            flags += [flag, ",".join(names)] if names else []
        WorkerPool(processes, token, flags, quiet=False).run_until_one_gives_up()
        raise CommandError("a worker could not go on, for the reason above, so all have stopped")


def _say_ready(address: str, log_json: bool) -> None:
    line = f"The worker is ready, at {address}."
    if log_json:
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
