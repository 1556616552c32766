"""How to connect, and when to try again. Both clients and the worker share it."""

import random
import time
from collections.abc import Collection

import grpc

from turnfold_client.errors import TurnfoldError, from_grpc

DEFAULT_ADDRESS = "127.0.0.1:50051"
CALL_TIMEOUT_S = 30
MAX_PAUSE_S = 1.0

CHANNEL_OPTIONS = {
    # gRPC's own backoff grows to two minutes, and would keep us away long after a restart.
    "grpc.initial_reconnect_backoff_ms": 100,
    "grpc.max_reconnect_backoff_ms": 1_000,
    # Pings find a connection that died without a word, even under a quiet watch.
    "grpc.keepalive_time_ms": 10_000,
    "grpc.keepalive_timeout_ms": 10_000,
    "grpc.http2.ping_timeout_ms": 10_000,
    "grpc.http2.max_pings_without_data": 0,
}

# Each leaves the outcome unknown. A server that shuts down cancels its open calls.
WORTH_RETRYING = (
    grpc.StatusCode.UNAVAILABLE,
    grpc.StatusCode.DEADLINE_EXCEEDED,
    grpc.StatusCode.CANCELLED,
)


def open_channel(address: str, credentials: grpc.ChannelCredentials | None) -> grpc.Channel:
    options = list(CHANNEL_OPTIONS.items())
    if credentials is None:
        return grpc.insecure_channel(address.strip(), options)
    return grpc.secure_channel(address.strip(), credentials, options)


def open_async_channel(
    address: str, credentials: grpc.ChannelCredentials | None
) -> grpc.aio.Channel:
    options = list(CHANNEL_OPTIONS.items())
    if credentials is None:
        return grpc.aio.insecure_channel(address.strip(), options)
    return grpc.aio.secure_channel(address.strip(), credentials, options)


def backoff_s(failing_s: float) -> float:
    """Grows with the outage, up to a cap. The jitter keeps callers from returning all at once."""
    return min(0.05 + failing_s / 2, MAX_PAUSE_S) * random.uniform(0.5, 1)


def bearer(token: str) -> tuple[tuple[str, str], ...]:
    token = token.strip()
    if not (token.isascii() and token.isprintable()):
        raise ValueError("a token holds only printable ASCII characters")
    return (("authorization", f"Bearer {token}"),) if token else ()


class Patience:
    """How long a client waits for its server: briefly at first, as the address may be wrong."""

    def __init__(self, address: str, connect_s: float, retry_s: float) -> None:
        self.address = address
        self.limit_s = connect_s
        self._retry_s = retry_s

    def server_answered(self) -> None:
        self.limit_s = self._retry_s

    def run_out(self) -> None:
        self.limit_s = self._retry_s = 0


class Retries:
    """The failures in a row of one call or watch."""

    def __init__(
        self, patience: Patience, codes: Collection[grpc.StatusCode] = WORTH_RETRYING
    ) -> None:
        """`codes` are retried when they come from the network, with no reason."""
        self._patience = patience
        self._codes = codes
        self._failing_since: float | None = None

    def succeeded(self) -> None:
        self._failing_since = None
        self._patience.server_answered()

    def pause_after(self, error: grpc.RpcError | TurnfoldError) -> float:
        """Seconds to wait before the next try. Raises TurnfoldError if there is to be none."""
        address = self._patience.address
        refusal = error if isinstance(error, TurnfoldError) else from_grpc(error, address)
        if refusal.reason:
            self._patience.server_answered()
        codes = WORTH_RETRYING if refusal.reason else self._codes
        may_pass = refusal.code in codes or refusal.reason == "RATE_LIMITED"
        now = time.monotonic()
        if self._failing_since is None:
            self._failing_since = now
        failing_s = now - self._failing_since
        if not may_pass or failing_s >= self._patience.limit_s:
            raise refusal from None
        return backoff_s(failing_s)
