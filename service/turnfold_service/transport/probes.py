"""The operator's HTTP port: metrics, and the probes that an orchestrator asks."""

import asyncio
from contextlib import suppress

from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from turnfold_engine.rules.errors import RequestError
from turnfold_service.admin.status import Status
from turnfold_service.metrics import Metrics
from turnfold_service.transport.health import ANSWER_WITHIN_S, Health


def probe_app(health: Health, metrics: Metrics, status: Status) -> ASGIApp:
    async def respond(path: str) -> Response:
        if path == "/livez":
            return PlainTextResponse("alive\n")
        if path == "/readyz":
            trouble = "draining" if health.is_draining else health.trouble
            return PlainTextResponse(f"{trouble or 'ready'}\n", 503 if trouble else 200)
        if path != "/metrics":
            return PlainTextResponse("This port has /metrics, /readyz and /livez.\n", 404)
        pool = None
        with suppress(RequestError, TimeoutError):
            async with asyncio.timeout(ANSWER_WITHIN_S):
                pool = await status.figures()
        return Response(await metrics.exposition(pool), media_type="text/plain; version=0.0.4")

    async def app(scope: Scope, receive: Receive, send: Send) -> None:
        await (await respond(scope["path"]))(scope, receive, send)

    return app
