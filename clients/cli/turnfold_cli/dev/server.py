"""Serves the designer's page on loopback, and reloads the rules when a file is saved."""

import asyncio
import signal
import socket
import webbrowser
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

import msgspec
import uvicorn
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, RedirectResponse, Response
from starlette.routing import Mount, Route
from watchfiles import Change, DefaultFilter, awatch

from turnfold_cli.dev.snapshot import snapshot
from turnfold_cli.dev.source import Source
from turnfold_cli.dev.workbench import Workbench
from turnfold_cli.output.errors import CommandError, printable
from turnfold_service.transport.static_files import StaticFiles

LOOPBACK = "127.0.0.1"
LONGEST_WAIT_S = 20
# This is in the time of the CPU, so that a busy machine is not taken for a loop.
LONGEST_WORK_S = 4
WATCHED = (".py", ".toml", ".json", ".csv", ".txt")


class Call(msgspec.Struct, rename="camel", forbid_unknown_fields=True):
    """What the page asks for. Every answer is the workbench as it then stands."""

    do: Literal["wait", "play", "ai", "hand over", "back", "forward", "restart", "save"]
    version: int = -1
    seat: Annotated[int, msgspec.Meta(ge=0)] | None = None
    shows_all: bool = False
    moves: list[str] = []
    seats: list[int] = []
    players: int = 0
    options: dict[str, str] = {}


class DevServer:
    """The rules run on the event loop, so no two changes overlap."""

    def __init__(self, source: Source, seed: int) -> None:
        self._bench = Workbench(source, seed)
        self._version, self._changed = 0, asyncio.Event()
        self._bench.attempt(self._bench.reload)

    def app(self) -> Starlette:
        routes = [
            Route("/", lambda _: RedirectResponse("/dev.html")),
            Route("/dev", self._answer, methods=["POST"]),
            Mount("/", StaticFiles()),
        ]
        # Another site's name could be made to point here.
        hosts = Middleware(TrustedHostMiddleware, allowed_hosts=[LOOPBACK, "localhost"])
        return Starlette(routes=routes, middleware=[hosts])

    async def run(self, listener: socket.socket, on_ready: Callable[[], None]) -> None:
        config = uvicorn.Config(self.app(), log_level="critical", timeout_graceful_shutdown=0)
        watching = asyncio.create_task(self._watch(on_ready))
        try:
            await uvicorn.Server(config).serve([listener])
        finally:
            watching.cancel()

    async def _watch(self, on_ready: Callable[[], None]) -> None:
        usual, bench, is_ready = DefaultFilter(), self._bench, False

        def matters(change: Change, path: str) -> bool:
            is_test = Path(path).name.startswith("test_")
            return path.endswith(WATCHED) and not is_test and usual(change, path)

        # The first timeout shows that the watch has begun, so no save after `on_ready` is missed.
        async for changes in awatch(
            bench.source.folder, watch_filter=matters, rust_timeout=200, yield_on_timeout=True
        ):
            if not is_ready:
                on_ready()
                is_ready = True
            if changes:
                self._change(bench.reload)
                print(printable(bench.fault or bench.notice), flush=True)

    def _change(self, work: Callable[[], None]) -> None:
        signal.signal(signal.SIGVTALRM, _break_the_loop)
        signal.setitimer(signal.ITIMER_VIRTUAL, LONGEST_WORK_S)
        try:
            self._bench.attempt(work)
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        self._version += 1
        self._changed.set()
        self._changed = asyncio.Event()

    async def _answer(self, request: Request) -> Response:
        # A browser sends this type from another site only after a preflight, which gets no leave.
        if request.headers.get("content-type") != "application/json":
            return PlainTextResponse("Send application/json.\n", 415)
        try:
            call = msgspec.json.decode(await request.body(), type=Call)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            return PlainTextResponse(f"{error}\n", 400)
        bench = self._bench
        work: dict[str, Callable[[], None]] = {
            "play": partial(bench.play, call.moves),
            "ai": bench.let_ai_move,
            "hand over": partial(bench.hand_over, call.seats),
            "back": bench.step_back,
            "forward": bench.step_forward,
            "restart": partial(bench.restart, call.players, call.options),
            "save": bench.save,
        }
        is_current = call.version == self._version
        if call.do == "wait" and is_current:
            with suppress(TimeoutError):
                async with asyncio.timeout(LONGEST_WAIT_S):
                    await self._changed.wait()
        # A move is dropped if it was meant for a position that has gone.
        elif call.do != "wait" and (is_current or call.do not in ("play", "ai")):
            self._change(work[call.do])
        return JSONResponse(snapshot(bench, self._version, call.seat, call.shows_all))


def _break_the_loop(number: int, frame: object) -> None:
    raise TimeoutError(f"this ran for {LONGEST_WORK_S} seconds, and may loop for ever")


def serve(source: Source, port: int, seed: int, *, opens_browser: bool) -> None:
    try:
        listener = socket.create_server((LOOPBACK, port))
    except OSError as error:
        raise CommandError(f"cannot use port {port}: {error.strerror}; give --dev-port") from None
    address = f"http://{LOOPBACK}:{listener.getsockname()[1]}"

    def announce() -> None:
        print(printable(f"Watching {source.folder}. Play at {address}"), flush=True)
        if opens_browser:
            asyncio.get_running_loop().run_in_executor(None, webbrowser.open, address)

    asyncio.run(DevServer(source, seed).run(listener, announce))
