"""`turnfold worker`."""

from pathlib import Path

from turnfold_cli.commands.games_variable import is_count
from turnfold_cli.commands.shared_flags import (
    pace_flag,
    tls_flags,
)
from turnfold_cli.flags import (
    command,
    flag,
    flag_group,
    switch,
)
from turnfold_cli.hosting.abilities import Abilities, bots, files
from turnfold_cli.targets import Service
from turnfold_common import parsers
from turnfold_common.parsers import number
from turnfold_service.settings import Settings


@command("worker")
@flag("--server", "HOST:PORT", "the service", parsers.address, f"{Settings.host}:{Settings.port}")
@tls_flags
@flag(
    "--processes",
    "N",
    "workers, each of which can fill a core; 0 runs one unsupervised, as for a debugger",
    number(0, 256),
    1,
)
@flag("--probes", "HOST:PORT", "where to serve /metrics, /readyz and /livez", parsers.address)
@flag_group(
    "plays",
    Abilities,
    flag("--games", "NAME,...", "play only these games", parsers.names, ignoring=is_count),
    flag(
        "--levels",
        "LEVEL,...",
        "play only these, of easy, medium, hard and level-1 to level-10; hints go with hard",
        parsers.names,
    ),
    flag("--bot", "NAME=PLAYER,...", "play bot:NAME as that arena player, and no level", bots),
    flag("--model", "FILE,...", "models from train, in place of those games' own", files),
)
@pace_flag
@switch("--log-json", "log in JSON Lines")
def worker(
    server: str,
    tls: bool,
    tls_ca: Path | None,
    processes: int,
    probes: str | None,
    plays: Abilities,
    pace_ms: int,
    log_json: bool,
) -> None:
    """Run AI workers; they read TURNFOLD_WORKER_TOKEN."""
    from turnfold_cli.hosting.workers import run_workers
    from turnfold_cli.output.logs import start_logging
    from turnfold_common.processes import outlive_hang_ups

    outlive_hang_ups()
    service = Service(server, None, tls, tls_ca)
    start_logging(log_json)
    if processes:
        flags = [*service.flags(), "--pace-ms", str(pace_ms), *["--log-json"] * log_json]
        run_workers(processes, flags + plays.flags(), probes)
    else:
        from turnfold_cli.hosting.worker import run_worker

        run_worker(service, plays, pace_ms=pace_ms, log_json=log_json)
