"""The flags of `up` and `serve`."""

import re
from argparse import ArgumentTypeError
from pathlib import Path
from typing import Any

from turnfold_cli.flags import DEFAULT_PORT, Command, data_flag, number, pace_flag, signing_flag

USUAL_HTTP_PORT = 8080
OFF = -1
# For one client address, once others than this machine can connect.
PUBLIC_LIMITS = {"calls_per_s": 100, "creates_per_minute": 30, "watchers_per_client": 100}
ORIGIN = re.compile(r"\*|https?://[a-z0-9.:\[\]_-]+")


def up(commands: Any) -> None:
    command = Command(commands, "up", "run Redis, the service and workers, until Ctrl-C", "serve")
    command.flag("--workers", "N", "worker processes", number(0, 256), 1)
    pace_flag(command)
    _service_flags(command, f"{USUAL_HTTP_PORT}, or any that is free")


def serve(commands: Any) -> None:
    command = Command(commands, "serve", "run the service, without workers")
    command.parser.set_defaults(workers=None)
    _service_flags(command, "off")


def _service_flags(command: Command, usual_http_port: str) -> None:
    flag = command.flag
    flag("--host", "HOST", "the address to listen on", default="127.0.0.1")
    flag("--port", "N", "the gRPC port; 0 picks a free one", number(0, 65535), DEFAULT_PORT)
    description = f"for the browser table, Connect and gRPC-Web (default: {usual_http_port})"
    flag("--http-port", "N", description, _port_or_off)
    flag("--metrics-port", "N", "for /metrics, /readyz and /livez (default: off)", _port_or_off)
    flag("--cors-origins", "URL,...", "other sites whose pages may call the HTTP port", _origins)
    flag("--tls-cert", "FILE", "a certificate chain in PEM, for gRPC and HTTP", Path)
    flag("--tls-key", "FILE", "its private key", Path)
    flag("--redis", "URL", "a running Redis (default: start one on the data folder)")
    description = "acknowledge a move only once this many Redis replicas have it"
    flag("--replica-acks", "N", description, number(0, 16), 0)
    data_flag(command)
    signing_flag(command)
    flag("--retired-keys", "KEY", "public keys that once signed, as for audit --key")
    _limit_flags(command)
    description = "on SIGTERM, fail the probes and go on serving for this long"
    flag("--drain-s", "N", description, number(0, 3600), 0)
    flag("--fixed-seed", "TEXT", "deal every match alike, for tests; the audit fails them")
    command.switch("--log-json", "log in JSON Lines, the ready line too")
    command.switch("--json", "print the ready line as JSON")


def _limit_flags(command: Command) -> None:
    flag, count = command.flag, number(0, 10**9)
    for name, what in (
        ("calls_per_s", "calls a second"),
        ("creates_per_minute", "new matches a minute"),
        ("watchers_per_client", "open watches"),
    ):
        usual = f"{PUBLIC_LIMITS[name]}, but 0 on loopback"
        description = f"{what} from one address; 0 is no limit (default: {usual})"
        flag(f"--{name.replace('_', '-')}", "N", description, count)
    description = "behind a proxy, the header to which it adds the client's address"
    flag("--client-header", "NAME", description, lambda text: text.strip().lower(), "")
    flag("--max-watchers", "N", "open watches on this replica", number(1, 10**9), 20_000)
    flag("--max-matches", "N", "unfinished matches over all replicas", count, 1_000_000)
    description = "end a match with no clock running, after this long without an event"
    flag("--abandon-s", "N", description, number(1, 10**9), 7 * 24 * 3600)


def _port_or_off(text: str) -> int:
    return OFF if text.strip().lower() == "off" else number(0, 65535)(text)


def _origins(text: str) -> list[str]:
    origins = [word.rstrip("/") for word in text.lower().replace(",", " ").split()]
    for origin in origins:
        if not ORIGIN.fullmatch(origin):
            raise ArgumentTypeError(
                f"{origin!r} is not * or an origin, such as https://example.com"
            )
    return origins
