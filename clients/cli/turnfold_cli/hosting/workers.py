"""Runs workers as this process's children. It loads no game and no model itself."""

import signal
from contextlib import suppress

from turnfold_cli.environment import secret
from turnfold_cli.output.errors import CommandError
from turnfold_local.pool.pool import FATAL_STATUS, WorkerPool
from turnfold_local.pool.probes import serve_probes

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


def run_workers(processes: int, flags: list[str], probes: str | None) -> None:
    token, listener = worker_token(), None
    if probes:
        from turnfold_service.transport.ports import listen

        host, _, port = probes.rpartition(":")
        listener = listen(host.strip("[]"), int(port), "--probes")
    with suppress(KeyboardInterrupt):
        stop_on_signals()
        pool = WorkerPool(processes, token, flags, quiet=False)
        if listener:
            serve_probes(listener, pool)
        pool.run_until_one_gives_up()
        # The worker has said why.
        raise SystemExit(FATAL_STATUS)


def worker_token() -> str:
    if not (token := secret("worker")):
        raise CommandError("set TURNFOLD_WORKER_TOKEN to the service's worker token")
    return token


def stop_on_signals() -> None:
    for number in STOP_SIGNALS:
        signal.signal(number, _interrupt_once)


def _interrupt_once(number: int, frame: object) -> None:
    """A second signal must not cut short the return of a job."""
    for stop_signal in STOP_SIGNALS:
        signal.signal(stop_signal, signal.SIG_IGN)
    raise KeyboardInterrupt
