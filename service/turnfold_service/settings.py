"""A server's settings. A field made with `flag` is also a flag of `serve` and `up`.

`turnfold --help` imports this file, so it must import nothing slow.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple, TypeVar

from turnfold_common import parsers
from turnfold_common.hosts import is_loopback
from turnfold_common.parsers import Parser, number

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

T = TypeVar("T")
COUNT = number(0, 10**9)
MAX_FEED_KEEP_S = 90 * 24 * 3600

Role = Literal["backend", "operator", "support", "worker", "bot", "key"]
SECRET_VARIABLES: Mapping[Role, str] = {
    "worker": "TURNFOLD_WORKER_TOKEN",
    "operator": "TURNFOLD_OPERATOR_TOKEN",
    "support": "TURNFOLD_SUPPORT_TOKEN",
    "backend": "TURNFOLD_BACKEND_TOKEN",
    "key": "TURNFOLD_API_KEY",
}


class Flag(NamedTuple):
    """How one setting is given on the command line."""

    default: object
    metavar: str
    help: str
    parse: Parser
    public_default: object
    """Unless it is None, this is the default once other machines can connect."""


def flag(
    default: T, metavar: str, description: str, parse: Parser, *, public_default: T | None = None
) -> T:
    """Declare a setting. The field `max_watchers` gets --max-watchers and TURNFOLD_MAX_WATCHERS."""
    declared = Flag(default, metavar, description, parse, public_default)
    return field(default=default, metadata={"flag": declared})


def switch(description: str) -> bool:
    """Declare a setting whose flag takes no value."""
    return flag(False, "", description, parsers.yes_or_no)


@dataclass(frozen=True)
class Tls:
    """The files of a certificate chain and of its private key."""

    chain: Path
    key: Path


@dataclass(frozen=True)
class Settings:
    """Everything that an operator can choose about one server."""

    redis_url: str = field(repr=False)

    host: str = flag("127.0.0.1", "HOST", "the address to listen on", parsers.host)
    port: int = flag(50051, "N", "the gRPC port; 0 picks a free one", number(0, 65535))
    http_port: int | None = flag(
        None,
        "N|off",
        "for the browser table, Connect, gRPC-Web and the socket",
        parsers.port_or_off,
    )
    metrics_port: int | None = flag(
        None, "N|off", "for /metrics, /readyz and /livez (default: off)", parsers.port_or_off
    )
    cors_origins: Sequence[str] = flag(
        (), "URL,...", "other sites whose pages may call the HTTP port", parsers.origins
    )
    tls_cert: Path | None = flag(
        None, "FILE", "a certificate chain in PEM, for gRPC and HTTP", Path
    )
    tls_key: Path | None = flag(None, "FILE", "its private key", Path)
    accept_plaintext: bool = switch("take calls from the internet with no TLS and no proxy")
    replica_acks: int | None = flag(
        None,
        "N",
        "how many Redis replicas must have a move before it is acknowledged (default: all)",
        number(0, 16),
    )
    accept_loss: bool = switch("take a Redis that can lose moves, such as one with no disk")
    partitions: int | None = flag(
        None, "N", "for a new store (default: 16, or 256 on a cluster)", number(1, 1024)
    )

    jwt_keys: str = flag(
        "", "FILE_OR_URL", "take players' JWTs, checked against this JWKS", str.strip
    )
    jwt_issuer: str = flag("", "TEXT", "the iss that such a JWT must have", str.strip)
    jwt_audience: str = flag("", "TEXT,...", "the aud that it must have, or several", str.strip)
    guests: bool | None = flag(
        None,
        "on|off",
        "let people play as guests (default: on, but off with JWTs)",
        parsers.yes_or_no,
    )
    rematches: bool | None = flag(
        None, "on|off", "let players ask for a rematch (default: on)", parsers.yes_or_no
    )
    component_sets: Path | None = flag(
        None, "FOLDER", "offer each GAME/NAME.toml in it as a set of components", Path
    )
    feed_keep_s: int = flag(
        3 * 24 * 3600, "N", "how long the feed keeps an event", number(1, MAX_FEED_KEEP_S)
    )
    archive: str = flag(
        "",
        "FOLDER_OR_URL",
        "move finished matches to this folder or s3://BUCKET, and serve them from it",
        str.strip,
    )
    archive_after_s: int = flag(600, "N", "how long after its end a match is moved", COUNT)

    calls_per_s: int = flag(
        0, "N", "calls a second from one address; 0 is no limit", COUNT, public_default=100
    )
    creates_per_minute: int = flag(
        0, "N", "new matches a minute from one address; 0 is no limit", COUNT, public_default=30
    )
    watchers_per_client: int = flag(
        0, "N", "open watches from one address; 0 is no limit", COUNT, public_default=100
    )
    client_header: str = flag(
        "", "NAME", "behind a proxy, the header to which it adds the client's address", parsers.word
    )
    proxies: int = flag(
        1, "N", "how many entries at the end of that header are your proxies'", number(1, 16)
    )
    max_watchers: int = flag(20_000, "N", "open watches on this server", number(1, 10**9))
    max_matches: int = flag(1_000_000, "N", "unfinished matches over all servers", COUNT)
    abandon_s: float = flag(
        7 * 24 * 3600,
        "N",
        "end a match with no clock running, after this long without an event",
        number(1, 10**9),
    )
    drain_s: float = flag(
        0, "N", "on SIGTERM, fail the probes and go on serving for this long", number(0, 3600)
    )
    slow_ms: int = flag(500, "N", "log a call that takes longer than this", number(1, 10**9))
    fixed_seed: str = flag(
        "", "TEXT", "deal every match alike, for tests; the audit fails them", str.strip
    )

    # These come from variables and key files. A secret has no flag, which `ps` would show.
    api_key: str = field(default="", repr=False)
    worker_token: str = field(default="", repr=False)
    """If empty, no worker is let in."""
    operator_token: str = field(default="", repr=False)
    support_token: str = field(default="", repr=False)
    backend_token: str = field(default="", repr=False)
    previous_secrets: Mapping[Role, str] = field(default_factory=dict, repr=False)
    """Each is still accepted, while those who send it are given the new one."""
    signing_key: "Ed25519PrivateKey | None" = field(default=None, repr=False)
    retired_keys: Sequence[str] = ()

    data_folder: Path | None = None
    """Where Redis keeps its files, if Turnfold runs that Redis itself."""
    has_local_clients: bool = False
    """Whether workers or commands on this machine need a way in that TLS would bar."""
    processes: int = 1
    """How many servers share the ports."""
    is_prefork_child: bool = False
    """Whether it joins ports that the first of them has opened."""
    ai_turn_ms: int = 4_000
    """The time that a worker is given for one turn."""
    lease_grace_ms: int = 2_000
    """How long after that its job goes to another worker."""
    analysis_wait_ms: int = 10_000
    connection_age_ms: int = 600_000
    """After this a gRPC client's new calls take a new connection, which may reach a new server."""
    heartbeat_ms: int = 15_000
    poll_ms: int = 5_000
    """The longest that a watcher waits for an event whose notification was lost."""
    retry_window_ms: int = 600_000
    """How long a repeated CreateMatch or JoinMatch still yields the tokens."""
    saved_game_ms: int = 365 * 24 * 3600 * 1000
    """How long a match with no clock waits for its only person."""
    reservation_ms: int = 60_000
    """How long FindMatch keeps a seat for a player who has not joined."""
    waiting_ms: int = 30_000
    """How long after their last call it takes a player with no watch to be still waiting."""

    @property
    def secrets(self) -> dict[Role, list[str]]:
        """Each role that has a secret, with that secret and then any previous one."""
        current: dict[Role, str] = {
            "worker": self.worker_token,
            "operator": self.operator_token,
            "support": self.support_token,
            "backend": self.backend_token,
            "key": self.api_key,
        }
        return {
            role: list(filter(None, (secret, self.previous_secrets.get(role))))
            for role, secret in current.items()
            if secret
        }

    @property
    def allows_guests(self) -> bool:
        return not self.jwt_keys if self.guests is None else self.guests

    @property
    def is_exposed(self) -> bool:
        """Whether other machines can reach the server, directly or through a proxy."""
        return bool(self.client_header) or not is_loopback(self.host)

    @property
    def origins(self) -> list[str]:
        """The CORS origins as a browser writes them, which is without a scheme's usual port."""
        return [
            origin.removesuffix(":443" if origin.startswith("https:") else ":80")
            for origin in self.cors_origins
        ]

    @property
    def jwt_audiences(self) -> frozenset[str]:
        return frozenset(filter(None, map(str.strip, self.jwt_audience.split(","))))

    @property
    def abandon_ms(self) -> int:
        return round(1000 * self.abandon_s)

    @property
    def tls(self) -> Tls | None:
        return Tls(self.tls_cert, self.tls_key) if self.tls_cert and self.tls_key else None


FLAGS: dict[str, Flag] = {
    setting.name: setting.metadata["flag"] for setting in fields(Settings) if setting.metadata
}
