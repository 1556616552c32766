"""Keeps /metrics from the internet. The probes stay open, as a load balancer may be out there."""

from starlette.requests import Request
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from turnfold_common.hosts import is_loopback
from turnfold_service.auth import tokens
from turnfold_service.settings import Settings
from turnfold_service.transport.addresses import is_local_name, is_on_the_internet

ADVICE = "The metrics are for a private network. From elsewhere, send the operator's token.\n"


def with_private_metrics(probes: ASGIApp, settings: Settings) -> ASGIApp:
    accepted = [*settings.secrets.get("operator", ()), *settings.secrets.get("support", ())]

    def may_read(request: Request) -> bool:
        token = request.headers.get("authorization", "").partition(" ")[2].strip()
        if any(tokens.is_same_token(token, one) for one in accepted):
            return True
        if is_loopback(settings.host):
            return is_local_name(request.headers.get("host", "localhost"))
        return request.client is not None and not is_on_the_internet(request.client.host)

    async def app(scope: Scope, receive: Receive, send: Send) -> None:
        is_barred = scope["path"] == "/metrics" and not may_read(Request(scope))
        await (PlainTextResponse(ADVICE, 403) if is_barred else probes)(scope, receive, send)

    return app
