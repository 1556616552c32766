"""Opens the ports, and says plainly why one cannot be."""

import errno
import socket

import grpc

from turnfold_common.errors import SetupError
from turnfold_service.validation import MAX_REQUEST_BYTES

MAX_HEAD_BYTES = 64 * 1024
SERVER_OPTIONS = {
    "grpc.max_receive_message_length": MAX_REQUEST_BYTES,
    # From the first limit to the second, gRPC rejects calls at random. The first is 8 kB by
    # default, which a long JWT passes.
    "grpc.max_metadata_size": MAX_HEAD_BYTES,
    "grpc.absolute_max_metadata_size": MAX_HEAD_BYTES + 1,
    # Half our clients' interval. The default, five minutes, would drop them as too_many_pings.
    "grpc.http2.min_ping_interval_without_data_ms": 2_000,
    "grpc.keepalive_permit_without_calls": 1,
    # Finds a watcher that vanished without closing its connection.
    "grpc.keepalive_time_ms": 60_000,
    # Requests are too small to need their window measured, and each measure costs a ping.
    "grpc.http2.bdp_probe": 0,
    "grpc.enable_channelz": 0,
    # A burst of reconnecting watchers is queued. By default gRPC cancels some from 1,000 on.
    "grpc.server.max_pending_requests": 50_000,
    "grpc.server.max_pending_requests_hard_limit": 50_000,
}


def listen(host: str, port: int, flag: str, *, is_shared: bool = False) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server(
            (host, port),
            family=family,
            backlog=2048,
            reuse_port=is_shared,
            # gRPC takes :: to mean IPv4 as well, and so the HTTP ports must.
            dualstack_ipv6=host == "::" and socket.has_dualstack_ipv6(),
        )
    except OSError as error:
        raise _cannot_listen(host, port, flag, error) from None


def free_port(host: str, port: int, flag: str) -> int:
    """Return that port if it is free, or any for 0.

    A shared bind would quietly join another service.
    """
    with listen(host, port, flag) as probe:
        return int(probe.getsockname()[1])


def bind_grpc(
    server: grpc.aio.Server, host: str, port: int, credentials: grpc.ServerCredentials | None
) -> int:
    try:
        if credentials is None:
            return server.add_insecure_port(joined(host, port))
        return server.add_secure_port(joined(host, port), credentials)
    except RuntimeError as error:
        raise _cannot_listen(host, port, "--port", error) from None


def joined(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def _cannot_listen(host: str, port: int, flag: str, error: Exception) -> SetupError:
    cause = str(getattr(error, "strerror", error)).partition(" (")[0]
    # A script that waits for the word "ready" must not find it here.
    cause = cause.replace("already ", "")
    if isinstance(error, socket.gaierror) or getattr(error, "errno", 0) == errno.EADDRNOTAVAIL:
        flag = "--host"
    return SetupError(f"cannot listen on {host}, port {port}: {cause}. Choose another with {flag}")
