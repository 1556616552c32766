"""Reads a Redis URL. redis-py knows its options; the list of hosts and Sentinel are ours."""

from dataclasses import dataclass, field
from typing import Any, TypeAlias
from urllib.parse import unquote

from redis.asyncio.connection import AbstractConnection, Connection, parse_url

from turnfold_service.settings import ServiceError

# A host and a port, or a socket's path and 0.
Node: TypeAlias = tuple[str, int]

TIMEOUT_S = 5
REDIS_PORT, SENTINEL_PORT = 6379, 26379
FORMS = "redis://HOST:PORT, rediss://HOST:PORT, unix:///PATH or redis+sentinel://HOST:PORT,.../NAME"


@dataclass(frozen=True)
class Address:
    seeds: list[Node]
    sentinel_name: str
    shown: str
    """With no password."""
    options: dict[str, Any] = field(repr=False)

    def connection(self, node: Node, *, is_sentinel: bool = False) -> AbstractConnection:
        options = dict(self.options)
        kind = options.pop("connection_class", Connection)
        sentinel = {
            name: options.pop(f"sentinel_{name}", None) for name in ("username", "password")
        }
        if is_sentinel:
            options |= sentinel | {"db": 0}
        if node[1]:
            options["host"], options["port"] = node
        # Its users set one time limit for a whole batch, which costs less than one for each reply.
        options |= {"protocol": 2, "socket_timeout": None, "socket_connect_timeout": TIMEOUT_S}
        made: AbstractConnection = kind(**options)
        return made


def read_address(url: str) -> Address:
    try:
        address = _read(url.replace("\ufeff", "").strip())
        address.connection(address.seeds[0])
    except ValueError:
        raise ServiceError(f"a Redis URL looks like {FORMS}") from None
    except TypeError as error:
        raise ServiceError(
            f"the Redis URL has an unknown option, {str(error).split()[-1]}"
        ) from None
    return address


def _read(url: str) -> Address:
    scheme, _, rest = url.partition("://")
    scheme, _, kind = scheme.lower().partition("+")
    if scheme == "unix":
        options: dict[str, Any] = dict(parse_url(url))
        if not options.get("path"):
            raise ValueError
        return Address([(options["path"], 0)], "", options["path"], options)
    location, _, query = rest.partition("?")
    login, _, location = location.rpartition("@")
    hosts, _, path = location.partition("/")
    name, _, database = path.partition("/") if kind else ("", "", path)
    if kind not in ("", "sentinel") or bool(kind) != bool(name):
        raise ValueError
    seeds = [_node(host, SENTINEL_PORT if kind else REDIS_PORT) for host in hosts.split(",")]
    options = dict(parse_url(f"{scheme}://{login}@host/{database}?{query}"))
    if login and "password" not in options and "username" not in options:
        raise ValueError
    return Address(seeds, unquote(name), location, options)


def _node(text: str, default_port: int) -> Node:
    parts = parse_url(f"redis://{text.strip()}")
    return parts.get("host", "localhost"), parts.get("port") or default_port
