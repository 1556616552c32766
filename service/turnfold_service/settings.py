"""What an operator can set."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey


@dataclass(frozen=True)
class Tls:
    chain: Path
    key: Path


@dataclass(frozen=True)
class Settings:
    redis_url: str = field(repr=False)
    host: str = "127.0.0.1"
    port: int = 0
    http_port: int | None = None
    metrics_port: int | None = None
    tls: Tls | None = None
    has_local_clients: bool = False
    """Whether workers or commands on this machine need a way in that TLS would bar."""
    cors_origins: Sequence[str] = ()
    replica_acks: int = 0
    api_key: str = field(default="", repr=False)
    fixed_seed: str = ""
    calls_per_s: int = 0
    """For one client. Here and in the next two, 0 is no limit."""
    creates_per_minute: int = 0
    watchers_per_client: int = 0
    client_header: str = ""
    max_watchers: int = 20_000
    max_matches: int = 1_000_000
    abandon_ms: int = 7 * 24 * 3600 * 1000
    drain_s: float = 0
    worker_token: str = field(default="", repr=False)
    """If empty, no worker is let in."""
    operator_token: str = field(default="", repr=False)
    signing_key: Ed25519PrivateKey | None = field(default=None, repr=False)
    retired_keys: Sequence[str] = ()
    ai_turn_ms: int = 4_000
    """The time that a worker is given for one turn."""
    lease_grace_ms: int = 2_000
    """How long after that its job goes to another worker."""
    analysis_wait_ms: int = 10_000
    heartbeat_ms: int = 15_000
    poll_ms: int = 5_000
    """The longest that a watcher waits for an event whose notification was lost."""
    retry_window_ms: int = 600_000
    """How long a repeated CreateMatch or JoinMatch still yields the tokens."""
