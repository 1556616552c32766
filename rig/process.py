"""A child process that can be killed, frozen and started again."""

import os
import secrets
import signal
import socket
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

import psutil
from redis.exceptions import RedisError

from rig.network import HOST, Host
from turnfold_local.die_with_parent import dying_with_parent

T = TypeVar("T")

TIMEOUT_S = 90
# Below the kernel's ephemeral range, or a connection could take the port of a killed server.
PORTS = range(15_000, 32_000)

_ports_given: set[int] = set()


def free_port() -> int:
    while True:
        port = secrets.choice(PORTS)
        with socket.socket() as probe, suppress(OSError):
            probe.bind((HOST, port))
            if port not in _ports_given:
                _ports_given.add(port)
                return port


def wait_for(what: str, condition: Callable[[], T | None], timeout_s: float = TIMEOUT_S) -> T:
    """The condition's first true value. A Redis that fails to answer counts as "not yet"."""
    deadline, failure = time.monotonic() + timeout_s, None
    while time.monotonic() < deadline:
        try:
            if value := condition():
                return value
        except RedisError as error:
            failure = error
        time.sleep(0.03)
    raise TimeoutError(f"waited {timeout_s} s for {what}") from failure


class Process:
    def __init__(
        self,
        command: Sequence[object],
        log: Path,
        variables: Mapping[str, str] = {},
        host: Host | None = None,
    ) -> None:
        self.host, self.name = host or Host(), log.stem
        self._command = [*self.host.enter, *map(str, command)]
        self.log = log
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("TURNFOLD_")}
        self._variables = {**inherited, **self.host.variables, **variables}
        self.start()

    def start(self) -> None:
        with self.log.open("ab") as log:
            self._log_start = log.tell()
            self._child = subprocess.Popen(
                dying_with_parent(*self._command),
                env=self._variables,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )

    @property
    def output(self) -> str:
        """Since it was last started."""
        return self.log.read_bytes()[self._log_start :].decode(errors="replace")

    @property
    def pid(self) -> int:
        return self._child.pid

    @property
    def exit_status(self) -> int | None:
        return self._child.poll()

    def check_alive(self) -> bool:
        if self.exit_status is not None:
            raise RuntimeError(f"{self.name} has exited:\n{self.output[-2000:]}")
        return True

    def wait_to_say(self, text: str) -> None:
        wait_for(f"{self.name} to say {text!r}", lambda: self.check_alive() and text in self.output)

    def kill(self) -> None:
        self._signal_family(signal.SIGKILL)
        self._child.wait()

    def ask_to_stop(self) -> None:
        self._child.terminate()

    def terminate(self) -> int:
        self.ask_to_stop()
        return self._child.wait(TIMEOUT_S)

    @contextmanager
    def frozen(self) -> Iterator[None]:
        self._signal_family(signal.SIGSTOP)
        try:
            os.waitpid(self._child.pid, os.WUNTRACED)
            yield
        finally:
            self._signal_family(signal.SIGCONT)

    def _signal_family(self, number: int) -> None:
        """A machine that dies or freezes takes a pool's workers with it."""
        if self._child.poll() is None:
            for child in psutil.Process(self._child.pid).children():
                with suppress(psutil.NoSuchProcess):
                    child.send_signal(number)
            self._child.send_signal(number)
