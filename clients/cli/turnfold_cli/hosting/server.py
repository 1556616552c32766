"""Starts a server from its flags, and says when it is ready."""

import json
import shlex
import sys
from collections.abc import Sequence
from functools import partial

from turnfold_cli.hosting.server_flags import ServerFlags
from turnfold_cli.hosting.settings import settings_from
from turnfold_cli.output.errors import warn_of_the_build
from turnfold_cli.output.logs import start_logging
from turnfold_common.processes import outlive_hang_ups
from turnfold_local.data_folder import DataFolder, data_folder
from turnfold_local.supervisor import Supervisor
from turnfold_service.server import Server


def run_server(flags: ServerFlags, workers: int = 0, worker_flags: Sequence[str] = ()) -> None:
    outlive_hang_ups()
    start_logging(flags.log_json)
    warn_of_the_build()
    folder = None if flags.store.redis else data_folder(flags.store.data)
    worker_flags = [*worker_flags, *["--log-json"] * flags.log_json]
    with Supervisor(workers, worker_flags, partial(start_logging, flags.log_json)) as supervisor:
        redis_url = supervisor.start_redis(folder) if folder else str(flags.store.redis)
        settings = settings_from(flags, redis_url, folder, workers)
        supervisor.serve(settings, on_ready=partial(_say_ready, flags, folder, workers))


def _say_ready(flags: ServerFlags, folder: DataFolder | None, workers: int, server: Server) -> None:
    if flags.as_json or flags.log_json:
        urls = {"http": server.http_url, "metrics": server.metrics_url}
        fields = {"status": "ready", "address": server.address}
        print(json.dumps(fields | {name: url for name, url in urls.items() if url}), flush=True)
        return
    lines = [f"Turnfold is ready on {server.address}. Ctrl-C stops it."]
    if server.http_url:
        lines.append(f"Play in your browser at {server.http_url}")
        lines.append(f"The console is at {server.http_url}/console")
    if server.metrics_url:
        lines.append(f"Metrics are at {server.metrics_url}/metrics")
    if folder:
        lines.append(f"Matches are kept in {folder.path}")
    if workers:
        where = ["--data", str(flags.store.data)] if flags.store.data else []
        command = [sys.argv[0], "play", *(where if folder else ["--server", server.local_address])]
        lines.append(f"To play in another terminal: {shlex.join(command)}")
    print("\n".join(lines), flush=True)
