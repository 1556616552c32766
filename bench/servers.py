"""Starts the servers that the load benchmarks measure, and reads their CPU clocks."""

import json
import os
import secrets
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import psutil
import redis

from rig.cluster import Cluster
from rig.example_games import EXAMPLES, example_games
from rig.store import Store
from turnfold_service.auth.key_files import make_signing_key

TURNFOLD = str(Path(sys.executable).with_name("turnfold"))
BACKEND_TOKEN, OPERATOR_TOKEN = secrets.token_hex(16), secrets.token_hex(16)
AS_BACKEND = (("authorization", f"Bearer {BACKEND_TOKEN}"),)
# Behind a proxy, a server has the default limits for each address.
WITH_LIMITS = ("--client-header", "x-forwarded-for")


@dataclass(frozen=True)
class Server:
    address: str
    http: str
    process: psutil.Process


@dataclass(frozen=True)
class Deployment:
    servers: Sequence[Server]
    redis_url: str = ""
    redis_processes: Sequence[psutil.Process] = ()

    @property
    def address(self) -> str:
        return self.servers[0].address

    def cpu_seconds(self) -> tuple[float, float]:
        """The servers', and Redis's."""
        servers = [server.process for server in self.servers]
        return sum(map(cpu_seconds, servers)), sum(map(cpu_seconds, self.redis_processes))

    def redis(self) -> redis.Redis:
        return redis.Redis.from_url(self.redis_url)


def cpu_seconds(process: psutil.Process) -> float:
    """User and system time, of every thread."""
    return sum(process.cpu_times()[:2])


@contextmanager
def started(command: Sequence[str], **variables: str) -> Iterator[Server]:
    """For a command that prints its address in JSON."""
    environment = os.environ | variables
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment) as process:
        assert process.stdout
        try:
            ready = json.loads(next(line for line in process.stdout if line.startswith(b"{")))
            yield Server(ready["address"], ready.get("http", ""), psutil.Process(process.pid))
        finally:
            process.terminate()


@contextmanager
def running_store(primaries: int = 1, *, is_durable: bool = False) -> Iterator[Store]:
    """A new Redis that writes to disk, and syncs each write or else once a second."""
    with (
        tempfile.TemporaryDirectory() as folder,
        Store(Path(folder))
        if primaries == 1
        else Cluster(Path(folder), primaries=primaries, node_timeout_ms=15_000) as store,
    ):
        for node in [] if is_durable else store.nodes:
            node.ask("CONFIG", "SET", "appendfsync", "everysec")
        yield store


@contextmanager
def deployed(
    *flags: str,
    servers: int = 1,
    primaries: int = 1,
    turnfold: str = TURNFOLD,
    store: Store | None = None,
    database: int = 0,
) -> Iterator[Deployment]:
    """Servers with the example games installed, on that store or on a new one."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        store = store or stack.enter_context(running_store(primaries))
        url = f"{store.url}{database or ''}"
        make_signing_key(folder / "signing.pem")
        command = [turnfold, "serve", "--redis", url, "--port", "0", "--http-port", "0"]
        command += ["--signing-key", str(folder / "signing.pem"), "--json", *flags]
        is_durable = store.nodes[0].ask("CONFIG", "GET", "appendfsync")[1] == "always"
        variables = {
            "PYTHONPATH": example_games(EXAMPLES, folder)["PYTHONPATH"],
            "TURNFOLD_BACKEND_TOKEN": BACKEND_TOKEN,
            "TURNFOLD_OPERATOR_TOKEN": OPERATOR_TOKEN,
            "TURNFOLD_WORKER_TOKEN": secrets.token_hex(16),
            # It is no flag, since an older build passes over a variable that it does not know.
            "TURNFOLD_ACCEPT_LOSS": "no" if is_durable else "yes",
        }
        yield Deployment(
            [stack.enter_context(started(command, **variables)) for _ in range(servers)],
            url,
            [psutil.Process(int(node.info("server")["process_id"])) for node in store.nodes],
        )
