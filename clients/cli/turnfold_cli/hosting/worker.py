"""Runs a worker in this process."""

import logging
from contextlib import suppress

from turnfold_ai.agents.players import allow_players_from_this_folder, player_name
from turnfold_ai.job_runner import JobRunner
from turnfold_ai.levels import LEVELS
from turnfold_ai.supervision import Supervision
from turnfold_ai.worker import Worker
from turnfold_cli.hosting.abilities import Abilities
from turnfold_cli.hosting.workers import stop_on_signals, worker_token
from turnfold_cli.output.errors import CommandError, warn_of_the_build
from turnfold_cli.service_access import credentials
from turnfold_cli.targets import Service
from turnfold_common.text import listed
from turnfold_common.tracing import start_tracing
from turnfold_engine.rules.registry import Registry, installed_games
from turnfold_engine.rules.text import as_ai_name


def run_worker(service: Service, plays: Abilities, *, pace_ms: int, log_json: bool) -> None:
    supervision = Supervision()
    warn_of_the_build()
    start_tracing("turnfold-worker")
    token, address = worker_token(), str(service.server)
    bots = {f"bot:{name}": player_name(player) for name, player in (plays.bot or {}).items()}
    if bots:
        allow_players_from_this_folder()
    levels = [] if bots and not plays.levels else _levels(plays.levels)
    runner = JobRunner(_games(plays.games), levels, bots, plays.model or ())
    with suppress(KeyboardInterrupt):
        stop_on_signals()
        worker = Worker(address, token, runner, supervision, pace_ms, credentials(service))
        worker.run(on_ready=lambda: _say_ready(address, log_json))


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
    levels = [as_ai_name(name) for name in names or LEVELS]
    for name in levels:
        if name not in LEVELS:
            raise CommandError(f"there is no level {name!r}; the levels are {listed(LEVELS)}")
    return levels
