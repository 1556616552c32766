"""The faults. Each returns once what it broke is running again."""

import random
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from typing import TypeAlias

from redis.crc import key_slot
from redis.exceptions import OutOfMemoryError

from bench.fault_run.workload import Workload
from bench.rig.cluster import Cluster
from bench.rig.node import Node
from bench.rig.process import wait_for
from bench.rig.service import Service
from bench.rig.store import FailingOver, Store
from turnfold_service.settings import Settings
from turnfold_service.store.keys import Keys
from turnfold_service.store.redis.pipe import REPLICATION_WAIT_MS
from turnfold_service.store.store import PARTITIONS_ON_A_CLUSTER

LEASE_S = (Settings.ai_turn_ms + Settings.lease_grace_ms) / 1000
HALF_MIGRATED_S = 0.5
BALLAST_BYTES = 2**20
MOVES_UNREPLICATED = 10
PARTITION_KEYS = [partition.touch for partition in Keys(PARTITIONS_ON_A_CLUSTER).partitions]


@dataclass(frozen=True)
class Scene:
    store: Store
    service: Service
    workload: Workload
    replica_acks: int
    chance: random.Random

    def any_primary(self) -> Node:
        return self.chance.choice(self.store.primaries())


Fault: TypeAlias = Callable[[Scene], None]


def kill_server(scene: Scene) -> None:
    server = scene.chance.choice(scene.service.servers)
    server.kill()
    server.start()
    server.wait_to_say("is ready")


def terminate_server(scene: Scene) -> None:
    server = scene.chance.choice(scene.service.servers)
    if status := server.terminate():
        raise RuntimeError(f"a server met SIGTERM with the status {status}:\n{server.output}")
    server.start()
    server.wait_to_say("is ready")


def kill_worker(scene: Scene) -> None:
    worker = scene.chance.choice(scene.service.workers)
    worker.kill()
    worker.start()
    worker.wait_to_say("is ready")


def freeze_worker(scene: Scene) -> None:
    """It wakes to answer jobs that the other worker has taken over."""
    with scene.chance.choice(scene.service.workers).frozen():
        time.sleep(LEASE_S)
        scene.workload.all_move_on()


def flush_scripts(scene: Scene) -> None:
    for primary in scene.store.primaries():
        primary.ask("SCRIPT", "FLUSH")


def fill_redis(scene: Scene) -> None:
    store, key = scene.store, scene.chance.choice(PARTITION_KEYS) + ":ballast"
    slot = key_slot(key.encode())
    primary = store.owner_of(slot) if isinstance(store, Cluster) else scene.any_primary()
    errors, limit = scene.workload.times_full, int(primary.info("memory")["used_memory"])

    def is_felt() -> bool:
        with suppress(OutOfMemoryError):
            primary.ask("APPEND", key, bytes(BALLAST_BYTES))
        return scene.workload.times_full >= errors + 5

    primary.ask("CONFIG", "SET", "maxmemory", limit + BALLAST_BYTES)
    wait_for("players to be rejected", is_felt)
    primary.ask("DEL", key)
    primary.ask("CONFIG", "SET", "maxmemory", 0)


def kill_redis(scene: Scene) -> None:
    """It is started again at once, from its append-only file."""
    primary = scene.any_primary()
    primary.kill()
    primary.start()


def kill_redis_replica(scene: Scene) -> None:
    replica = scene.chance.choice(scene.store.replicas_of(scene.any_primary()))
    replica.kill()
    replica.start()


def fail_over_dead(scene: Scene) -> None:
    assert isinstance(scene.store, FailingOver)
    primary = scene.any_primary()
    primary.kill()
    scene.store.wait_for_successor(primary)
    primary.start()


def fail_over_alive(scene: Scene) -> None:
    assert isinstance(scene.store, FailingOver)
    scene.store.hand_over(scene.any_primary())


def fail_over_lagging(scene: Scene) -> None:
    """The primary dies with writes that no replica has."""
    assert isinstance(scene.store, FailingOver)
    primary = scene.any_primary()
    with ExitStack() as stack:
        for replica in scene.store.replicas_of(primary):
            stack.enter_context(replica.cut_off_from(primary))
        if scene.replica_acks:
            time.sleep(1.2 * REPLICATION_WAIT_MS / 1000)
        else:
            # Each match may have had one move on its way before the cut.
            goal = scene.workload.acknowledged + len(scene.workload.matches) + MOVES_UNREPLICATED
            wait_for("moves that no replica has", lambda: scene.workload.acknowledged >= goal)
        primary.kill()
    scene.store.wait_for_successor(primary)
    primary.start()


def move_slot(scene: Scene) -> None:
    cluster = scene.store
    assert isinstance(cluster, Cluster)
    slot = key_slot(scene.chance.choice(PARTITION_KEYS).encode())
    others = [node for node in cluster.primaries() if node is not cluster.owner_of(slot)]
    with cluster.migrating(slot, scene.chance.choice(others)):
        time.sleep(HALF_MIGRATED_S)
