"""What Turnfold needs of a Redis, and which of its settings can lose a match."""

from contextlib import suppress

from redis.exceptions import RedisError

from turnfold_common.errors import SetupError
from turnfold_service.store.redis import MIN_REDIS_VERSION
from turnfold_service.store.redis.pipe import Pipe
from turnfold_service.store.redis.routing import Routes


async def check_version(routes: Routes) -> None:
    for pipe in routes.primaries().values():
        # A node that is down must not keep a server from serving what the others hold.
        with suppress(RedisError):
            version = (await _info(pipe))["redis_version"]
            if int(version.split(".")[0]) < MIN_REDIS_VERSION:
                message = f"Turnfold needs Redis {MIN_REDIS_VERSION} or later, not {version}"
                raise SetupError(message)


async def risks(routes: Routes, replica_acks: int, *, with_doubts: bool = False) -> list[str]:
    """A doubt is a setting that Redis would not tell, as a managed one may reject CONFIG."""
    found = []
    if routes.can_fail_over and not replica_acks:
        found.append("without --replica-acks, a failover can lose moves that were acknowledged")
    for (host, port), pipe in routes.primaries().items():
        name = f"Redis at {host}{f':{port}' if port else ''}"
        try:
            info = await _info(pipe)
            if (policy := info.get("maxmemory_policy", "")).startswith("allkeys"):
                found.append(f"{name} has maxmemory-policy {policy}, and will evict whole matches")
            if risk := _replication_risk(info, replica_acks):
                found.append(f"{name} {risk}")
            if info.get("aof_enabled") == "0":
                found.append(f"{name} has no append-only file, so a restart of it loses moves")
            elif (await pipe.send(("CONFIG", "GET", "appendfsync")))[1:] != [b"always"]:
                found.append(f"{name} lacks appendfsync always, so a power cut can lose moves")
        except RedisError:
            found += [f"{name} does not tell whether a power cut can lose moves"] * with_doubts
    return found


def _replication_risk(info: dict[str, str], replica_acks: int) -> str:
    replicas = int(info.get("connected_slaves", 0))
    if info.get("role") == "slave":
        return "is a Redis replica, and rejects every move"
    if replicas < replica_acks:
        return f"has {replicas} replicas, so --replica-acks rejects every move"
    if replicas > replica_acks > 0:
        return (
            f"has {replicas} replicas and only {replica_acks} must confirm, "
            "so a failover to one that has not can lose moves"
        )
    return ""


async def _info(pipe: Pipe) -> dict[str, str]:
    lines = (await pipe.send(("INFO",))).decode(errors="replace").splitlines()
    return dict(line.split(":", 1) for line in lines if ":" in line)
