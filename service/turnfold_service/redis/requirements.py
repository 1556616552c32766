"""What Turnfold needs of a Redis, and which of its settings can lose a move."""

from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from redis.exceptions import ReadOnlyError, RedisError, ResponseError

from turnfold_common.errors import SetupError
from turnfold_service.redis import MIN_REDIS_VERSION
from turnfold_service.redis.address import Node
from turnfold_service.redis.multiplexer import WRITE_WAIT_KEY, Ask, Command
from turnfold_service.redis.routing import Routes

SYNC_SETTINGS: Command = "CONFIG", "GET", "appendfsync", "no-appendfsync-on-rewrite"
SYNC_WAIT_MS = 50
# A replica reports to its primary every second.
MOST_LAG_S = 2
# With `everysec`, two writes in a row can each meet a sync by chance, but three cannot.
SYNCS_TO_PASS = 3
# A Redis that was frozen for a moment misses one.
MISSES_TO_FAIL = 2


class Risk(NamedTuple):
    """One way in which a Redis can lose moves."""

    cause: str
    """It follows the Redis's name."""
    remedy: str


class Condition(NamedTuple):
    """How one primary stands."""

    replicas: int
    """This counts those that are online, and so could be promoted."""
    can_wait: bool
    risks: list[Risk]


NO_SYNC = Risk(
    "lacks appendfsync always, so a power cut can lose moves", "set `appendfsync always`"
)
UNKNOWN_SYNC = Risk(
    "does not tell whether a power cut can lose moves",
    "let this user run CONFIG GET, or WAITAOF on Redis 7.2 or later",
)


async def check_version(routes: Routes) -> None:
    for multiplexer in routes.primaries().values():
        # A node that is down must not keep a server from serving what the others hold.
        with suppress(RedisError):
            version = fields_in(await multiplexer.send(("INFO",)))["redis_version"]
            if int(version.split(".")[0]) < MIN_REDIS_VERSION:
                message = f"Turnfold needs Redis {MIN_REDIS_VERSION} or later, not {version}"
                raise SetupError(message)


async def online_replicas(routes: Routes) -> dict[Node, int]:
    """Count those of each primary that answers."""
    return {node: replicas_in(info) for node, info in (await _info_of_each(routes)).items()}


async def memory_share(routes: Routes) -> float | None:
    """Return how full the fullest primary is, or None if none has a limit."""
    shares = [
        (int(info["used_memory"]) - int(info.get("mem_not_counted_for_evict", 0))) / limit
        for info in (await _info_of_each(routes)).values()
        if (limit := int(info.get("maxmemory", 0)))
    ]
    return max(shares, default=None)


async def _info_of_each(routes: Routes) -> dict[Node, dict[str, str]]:
    found = {}
    for node, multiplexer in routes.primaries().items():
        with suppress(RedisError):
            found[node] = fields_in(await multiplexer.send(("INFO",)))
    return found


async def condition_of(ask: Ask, probe_key: str) -> Condition:
    """Look at a primary. Where it blocks CONFIG, writes to the key, if any, show how it syncs."""
    text, settings, waited = await ask([("INFO",), SYNC_SETTINGS, ("WAIT", 0, 1)])
    if isinstance(text, ResponseError):
        raise text
    if (info := fields_in(text)).get("role") == "slave":
        raise ReadOnlyError("it is a Redis replica, and takes no moves")
    risks = []
    if (policy := info.get("maxmemory_policy", "")).startswith("allkeys"):
        cause = f"has maxmemory-policy {policy}, so it evicts whole matches when it is full"
        risks.append(Risk(cause, "set `maxmemory-policy noeviction`"))
    if info.get("aof_enabled") != "1":
        cause = "has no append-only file, so a restart of it loses moves"
        risks.append(Risk(cause, "set `appendonly yes` and `appendfsync always`"))
    elif isinstance(settings, ResponseError) or not settings:
        risks += await _probe_sync(ask, probe_key) if probe_key else [UNKNOWN_SYNC]
    elif (values := dict(zip(settings[::2], settings[1::2], strict=True)))[
        b"appendfsync"
    ] != b"always":
        risks.append(NO_SYNC)
    elif values.get(b"no-appendfsync-on-rewrite") == b"yes":
        cause = "does not sync while it rewrites its files, so a power cut can lose moves"
        risks.append(Risk(cause, "set `no-appendfsync-on-rewrite no`"))
    return Condition(replicas_in(info), not isinstance(waited, ResponseError), risks)


def fields_in(info: bytes) -> dict[str, str]:
    lines = info.decode(errors="replace").splitlines()
    return dict(line.split(":", 1) for line in lines if ":" in line)


def replicas_in(info: Mapping[str, str]) -> int:
    """Count the online replicas, but not a backup by `redis-cli --rdb`, which has port 0.

    A replica that has crashed stays listed beside its successor until its connection times out.
    The store would then wait for ever for one too many, so each address counts once, and a silent
    replica only if it is alone.
    """
    lags: dict[tuple[str, str], int] = {}
    for name, value in info.items():
        if name.startswith("slave") and "state=online" in value and ",port=0," not in value:
            fields = dict(field.split("=", 1) for field in value.split(","))
            address, lag = (fields["ip"], fields["port"]), int(fields.get("lag", 0))
            lags[address] = min(lag, lags.get(address, lag))
    return sum(lag <= MOST_LAG_S for lag in lags.values()) or min(len(lags), 1)


async def _probe_sync(ask: Ask, key: str) -> list[Risk]:
    """Find out whether every write is synced. WAITAOF causes no sync, so only then is it quick."""
    syncs = misses = 0
    while syncs < SYNCS_TO_PASS and misses < MISSES_TO_FAIL:
        written, synced = await ask(
            [("EVAL", WRITE_WAIT_KEY, 1, key), ("WAITAOF", 1, 0, SYNC_WAIT_MS)]
        )
        if isinstance(written, ResponseError):
            raise written
        if isinstance(synced, ResponseError):
            return [UNKNOWN_SYNC]
        syncs, misses = syncs + synced[0], misses + 1 - synced[0]
    return [] if syncs == SYNCS_TO_PASS else [NO_SYNC]
