"""Starts the servers that the load benchmarks measure, and reads their CPU clocks."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import psutil
import redis

from turnfold_local.data_folder import DataFolder
from turnfold_local.redis_process import running_redis

ROOT = Path(__file__).parents[1]
TURNFOLD = str(Path(sys.executable).with_name("turnfold"))


@dataclass(frozen=True)
class Server:
    address: str
    process: psutil.Process
    redis_url: str = ""
    store: psutil.Process | None = None

    def cpu_seconds(self) -> tuple[float, float]:
        """User and system time of every thread: the server's, and its Redis's."""
        return sum(self.process.cpu_times()[:2]), sum(
            self.store.cpu_times()[:2]
        ) if self.store else 0

    def redis(self) -> redis.Redis:
        return redis.Redis.from_url(self.redis_url)


@contextmanager
def started(command: Sequence[str], **variables: str) -> Iterator[Server]:
    """For a command that prints its address in JSON."""
    environment = os.environ | variables
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment) as process:
        assert process.stdout
        try:
            line = next(line for line in process.stdout if line.startswith(b"{"))
            yield Server(json.loads(line)["address"], psutil.Process(process.pid))
        finally:
            process.terminate()


@contextmanager
def turnfold_server(*flags: str, turnfold: str = TURNFOLD) -> Iterator[Server]:
    """One server with the example connect four installed, on a new Redis that writes to disk."""
    with tempfile.TemporaryDirectory() as name:
        folder = DataFolder(Path(name))
        plug_in = folder.path / "connect_four-1.dist-info"
        plug_in.mkdir()
        (plug_in / "METADATA").write_text("Name: connect-four\nVersion: 1\n")
        entry = "[turnfold.games]\nconnect-four = connect_four:ConnectFour\n"
        (plug_in / "entry_points.txt").write_text(entry)
        path = os.pathsep.join([name, str(ROOT / "examples/connect-four")])
        with folder.locked() as lock, running_redis(folder.path, lock) as store:
            with redis.Redis.from_url(store.url) as client:
                client.config_set("appendfsync", "everysec")
                store_process = psutil.Process(client.info("server")["process_id"])
            command = [turnfold, "serve", "--redis", store.url, "--port", "0", "--json", *flags]
            with started(command, PYTHONPATH=path) as server:
                yield Server(server.address, server.process, store.url, store_process)
