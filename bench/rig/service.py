"""Two `turnfold serve` servers and their workers."""

import secrets
import sys
from pathlib import Path
from typing import Self

from bench.rig.process import HOST, Process, free_port
from turnfold_engine.records.signatures import public_key_of
from turnfold_service.admin.key_files import make_signing_key

TURNFOLD = Path(sys.executable).with_name("turnfold")
SERVERS = 2


class Service:
    """Its processes run from entering it to leaving it."""

    def __init__(self, folder: Path, redis_url: str, replica_acks: int, workers: int) -> None:
        self.operator_token = secrets.token_hex(16)
        self.public_key = public_key_of(make_signing_key(folder / "signing.pem"))
        self.servers: list[Process] = []
        self.workers: list[Process] = []
        self._folder = folder
        self._worker_count = workers
        self._ports = [free_port() for _ in range(SERVERS)]
        self._variables = {
            "TURNFOLD_REDIS": redis_url,
            "TURNFOLD_REPLICA_ACKS": str(replica_acks),
            "TURNFOLD_SIGNING_KEY": str(folder / "signing.pem"),
            "TURNFOLD_WORKER_TOKEN": secrets.token_hex(16),
            "TURNFOLD_OPERATOR_TOKEN": self.operator_token,
        }

    def address(self, preferred: int) -> str:
        """A gRPC target that goes to one server, or to the other while that one is down."""
        ports = [self._ports[(preferred + n) % SERVERS] for n in range(SERVERS)]
        return "ipv4:" + ",".join(f"{HOST}:{port}" for port in ports)

    def __enter__(self) -> Self:
        try:
            for number, port in enumerate(self._ports):
                self.servers.append(self._run(f"server-{number}", "serve", "--port", port))
            for number in range(self._worker_count):
                flags = ("--server", self.address(number), "--levels", "easy")
                self.workers.append(self._run(f"worker-{number}", "worker", *flags))
            for process in self.servers + self.workers:
                process.wait_to_say("is ready")
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *exception: object) -> None:
        for process in self.workers + self.servers:
            process.kill()

    def _run(self, name: str, *arguments: object) -> Process:
        return Process([TURNFOLD, *arguments], self._folder / f"{name}.log", self._variables)
