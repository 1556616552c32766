"""What an operator can set."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey


@dataclass(frozen=True)
class Settings:
    redis_url: str = field(repr=False)
    host: str = "127.0.0.1"
    port: int = 0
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


class ServiceError(Exception):
    """Something that the operator must put right. The message says what."""
