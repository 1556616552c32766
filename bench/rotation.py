"""Changes every secret and the certificate under load: `python -m bench rotation [no-previous]`.

With `no-previous` the servers get no previous values, which shows that the count can rise.
"""

import asyncio
import secrets
import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from rig.balancer import start_balancer
from rig.certificate import make_certificate
from rig.network import HOST
from rig.process import Process, free_port
from rig.service import SERVERS, TODAYS
from rig.store import Store
from turnfold.v1.event_pb2 import CHOOSER_FALLBACK
from turnfold.v1.match_pb2 import Seat
from turnfold_client import AsyncClient, TurnfoldError
from turnfold_service.auth.key_files import make_signing_key

T = TypeVar("T")

SENT = ("WORKER_TOKEN", "OPERATOR_TOKEN", "SUPPORT_TOKEN", "BACKEND_TOKEN", "API_KEY")
MATCHES_AT_ONCE = 10
STEP_S = 4
STAFF_PAUSE_S = 0.05


class Secrets:
    """One value of each."""

    def __init__(self, folder: Path, name: str) -> None:
        self.sent = {variable: secrets.token_hex(16) for variable in SENT}
        self.redis_password = secrets.token_hex(16)
        self.certificate = make_certificate(folder, name)
        make_signing_key(signing_key := folder / f"{name}.pem")
        self.signing_key = signing_key


class Fleet:
    """Two servers and two workers, each of which can be replaced."""

    def __init__(self, folder: Path, store: Store, authorities: Path) -> None:
        self.ports = [free_port() for _ in range(SERVERS)]
        self.certificate = make_certificate(folder, "served")
        self.processes: dict[str, Process] = {}
        self._folder = folder
        self._store = store
        self._authorities = authorities

    def replace_servers(self, current: Secrets, previous: Secrets | None = None) -> None:
        url = self._store.url.replace("//", f"//turnfold:{current.redis_password}@")
        variables = current.sent | {"REDIS": url, "SIGNING_KEY": str(current.signing_key)}
        variables |= {f"{name}_PREVIOUS": previous.sent[name] for name in SENT if previous}
        tls = "--tls-cert", self.certificate.chain, "--tls-key", self.certificate.key
        for port in self.ports:
            self._replace(f"server-{port}", variables, "serve", "--port", port, *tls)

    def replace_workers(self, address: str, current: Secrets) -> None:
        variables = {"WORKER_TOKEN": current.sent["WORKER_TOKEN"]}
        flags = "--server", address, "--tls-ca", self._authorities, "--levels", "easy"
        for number in range(2):
            self._replace(f"worker-{number}", variables, "worker", *flags)

    def install_certificate(self, current: Secrets) -> None:
        shutil.copy(current.certificate.chain, self.certificate.chain)
        shutil.copy(current.certificate.key, self.certificate.key)

    def _replace(self, name: str, variables: dict[str, str], *words: object) -> None:
        if name in self.processes:
            self.processes[name].terminate()
        named = {f"TURNFOLD_{key}": value for key, value in variables.items()}
        process = Process([*TODAYS.command, *words], self._folder / f"{name}.log", named)
        self.processes[name] = process
        process.wait_to_say("is ready")


@dataclass
class Callers:
    """Sends every secret all the time, through the ready client."""

    address: str
    authorities: Path
    secrets: Secrets
    calls: Counter[str] = field(default_factory=Counter)
    failures: Counter[str] = field(default_factory=Counter)
    longest_s: float = 0

    async def run(self) -> None:
        loops = [self._play, self._watch_the_ai] * MATCHES_AT_ONCE + [
            self._ask_as_staff,
            self._follow,
        ]
        await asyncio.gather(*map(self._repeat, loops))

    async def _repeat(self, act: Callable[[AsyncClient], Awaitable[None]]) -> None:
        async with AsyncClient(self.address, tls_ca=self.authorities) as client:
            while True:
                try:
                    await act(client)
                except TurnfoldError as error:
                    self.failures[error.reason] += 1

    async def _counted(self, sender: str, call: Awaitable[T]) -> T:
        clock = asyncio.get_running_loop().time
        began, answer = clock(), await call
        self.calls[sender] += 1
        self.longest_s = max(self.longest_s, clock() - began)
        return answer

    async def _play(self, client: AsyncClient) -> None:
        key = self.secrets.sent["API_KEY"]
        creating = client.create_match("oregon", [Seat(), Seat()], api_key=key)
        created = await self._counted("the API key", creating)
        view, tokens = created.view, created.seat_tokens
        while view.HasField("to_move"):
            token = tokens[view.to_move]
            view = await self._counted("a seat's token", client.get_match(view.match_id, token))
            moving = client.submit_move(view, secrets.choice(view.legal_moves), token)
            view = await self._counted("a seat's token", moving)

    async def _watch_the_ai(self, client: AsyncClient) -> None:
        creating = client.create_match("overland-route", ["easy", "easy"], token=self._backends)
        match_id = (await self._counted("the backend's token", creating)).view.match_id
        async for update in client.watch_match(match_id, self._backends):
            if update.event.moved.by == CHOOSER_FALLBACK:
                self.failures["a fallback move"] += 1
            self.calls["the workers' token"] += update.event.HasField("moved")

    async def _ask_as_staff(self, client: AsyncClient) -> None:
        for role in ("operator", "support"):
            token = self.secrets.sent[f"{role.upper()}_TOKEN"]
            await self._counted(f"the {role} token", client.get_status(token))
            await asyncio.sleep(STAFF_PAUSE_S)

    async def _follow(self, client: AsyncClient) -> None:
        async for _ in client.watch_events(self._backends):
            self.calls["events to the backend"] += 1

    def _backends(self) -> str:
        return self.secrets.sent["BACKEND_TOKEN"]


def main(variant: str = "") -> None:
    with tempfile.TemporaryDirectory() as scratch, Store(Path(scratch)) as store:
        callers = asyncio.run(_rotate(Path(scratch), store, keeps_previous=not variant))
    for sender, count in callers.calls.most_common():
        print(f"{count:8,} {sender}")
    print(f"the longest call took {callers.longest_s:.1f} s")
    print(f"failed calls: {callers.failures.total():,}", *callers.failures)
    sys.exit(bool(callers.failures))


async def _rotate(folder: Path, store: Store, keeps_previous: bool) -> Callers:
    old, new, authorities = Secrets(folder, "old"), Secrets(folder, "new"), folder / "trusted.pem"
    authorities.write_bytes(b"".join(one.certificate.chain.read_bytes() for one in (old, new)))
    fleet = Fleet(folder, store, authorities)
    balancer = await start_balancer(fleet.ports)
    address = f"{HOST}:{balancer.sockets[0].getsockname()[1]}"
    callers = Callers(address, authorities, old)

    def set_redis_user(*rules: str) -> None:
        store.nodes[0].ask("ACL", "SETUSER", "turnfold", *rules)

    def set_up() -> None:
        set_redis_user("on", f">{old.redis_password}", "~tf:*", "&tf:*", "+@all")
        fleet.install_certificate(old)
        fleet.replace_servers(old)
        fleet.replace_workers(address, old)

    steps: list[Callable[[], object]] = [
        lambda: set_redis_user(f">{new.redis_password}"),
        lambda: fleet.install_certificate(new),
        lambda: fleet.replace_servers(new, old if keeps_previous else None),
        lambda: setattr(callers, "secrets", new),
        lambda: fleet.replace_workers(address, new),
        lambda: set_redis_user(f"<{old.redis_password}"),
        lambda: fleet.replace_servers(new),
    ]
    try:
        await asyncio.to_thread(set_up)
        calling = asyncio.create_task(callers.run())
        for step in steps:
            await asyncio.sleep(STEP_S)
            await asyncio.to_thread(step)
        with suppress(TimeoutError):
            async with asyncio.timeout(STEP_S):
                await calling
        async with AsyncClient(address, tls_ca=new.certificate.chain) as trusting_the_new:
            assert len(await trusting_the_new.list_keys()) == 2
    finally:
        for process in fleet.processes.values():
            process.kill()
        balancer.close()
    return callers
