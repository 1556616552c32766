"""What Turnfold needs of a Redis, and which of its settings can lose a match."""

from contextlib import suppress

from redis.exceptions import RedisError

from turnfold_service.settings import MIN_REDIS_VERSION, ServiceError
from turnfold_service.store.pipe import Pipe
from turnfold_service.store.routing import Routes


async def check_version(routes: Routes) -> None:
    for pipe in routes.primaries().values():
        version = (await _info(pipe))["redis_version"]
        if int(version.split(".")[0]) < MIN_REDIS_VERSION:
            raise ServiceError(f"Turnfold needs Redis {MIN_REDIS_VERSION} or later, not {version}")


async def risks(routes: Routes, replica_acks: int) -> list[str]:
    found = []
    if routes.can_fail_over and not replica_acks:
        found.append("without --replica-acks, a failover can lose moves that were acknowledged")
    for (host, port), pipe in routes.primaries().items():
        # A managed Redis may refuse CONFIG, which comes last.
        with suppress(RedisError):
            name, info = f"Redis at {host}{f':{port}' if port else ''}", await _info(pipe)
            if (policy := info.get("maxmemory_policy", "")).startswith("allkeys"):
                found.append(f"{name} has maxmemory-policy {policy}, and will evict whole matches")
            if (replicas := int(info.get("connected_slaves", 0))) < replica_acks:
                found.append(
                    f"{name} has {replicas} replicas, so --replica-acks refuses every move"
                )
            if info.get("aof_enabled") == "0":
                found.append(f"{name} has no append-only file, so a restart of it loses moves")
            elif (await pipe.send(("CONFIG", "GET", "appendfsync")))[1:] != [b"always"]:
                found.append(f"{name} lacks appendfsync always, so a power cut can lose moves")
    return found


async def _info(pipe: Pipe) -> dict[str, str]:
    lines = (await pipe.send(("INFO",))).decode(errors="replace").splitlines()
    return dict(line.split(":", 1) for line in lines if ":" in line)
